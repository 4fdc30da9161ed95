//! What `update` is told, and what it asks for in return.

use std::sync::Arc;

use regex::Regex;

use super::doc::Doc;
use super::state::Survey;
use super::state::browser::{FileKey, Preview};
use super::state::modal::{Prepared, Request};
use super::state::review::{Compared, ReviewKey};
use super::theme::Theme;
use crate::advisor::Answer;
use crate::catalog::Entry;
use crate::catalog::budget::Budget;
use crate::catalog::saves::Save;
use crate::catalog::search::Hit;
use crate::error::Result;
use crate::review::Listing;
use crate::txn::{Applied, Plan};

pub enum Event {
    Input(crossterm::event::Event),
    /// The terminal has said what its background is.
    Background {
        is_light: bool,
    },
    Surveyed(Result<Survey>),
    /// Skills that were just saved, ahead of the survey that weighs them against all the others.
    Reread(Vec<Entry>),
    Elsewhere(usize),
    /// A decision is waiting for another process to leave the store.
    StoreLocked(String),
    Advised(Answer),
    /// The latest of some saves, and whether it is only what was there at the start.
    Saved(Box<Save>, bool),
    /// With the number of the save whose lines were lit.
    FlashEnded(usize),
    Measured(Arc<Listing>, Vec<Budget>),
    Opened(FileKey, Result<(Box<Preview>, Arc<Doc>)>),
    Compared(ReviewKey, Result<Box<Compared>>),
    Searched(String, Vec<Hit>),
    Prepared(Result<Prepared>),
    /// The result of each plan by its title, and what was left out.
    Applied(Vec<(String, Result<Applied>)>, Vec<(String, String)>),
    /// With the id of the item that holds the edit.
    Edited(Result<String>),
}

pub enum Effect {
    Open(FileKey, Box<Entry>, Theme),
    Compare(ReviewKey, Arc<Listing>, Theme),
    Measure(Arc<Listing>),
    EndFlash(usize),
    Advise(Box<Entry>),
    Search(String, Regex, Arc<Listing>),
    Prepare(Request, Arc<Listing>),
    Apply {
        plans: Vec<Plan>,
        skipped: Vec<(String, String)>,
        reason: String,
    },
    Edit {
        entry: Box<Entry>,
        file: Option<String>,
        line: Option<usize>,
    },
    /// Puts the number of waiting items in the terminal's title.
    Title(usize),
    Bell,
    Suspend,
    End(super::Ending),
}
