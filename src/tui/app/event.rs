//! What `update` is told, and the messages that bring it to the UI thread.

use std::sync::Arc;

use crate::advisor::Answer;
use crate::catalog::Entry;
use crate::catalog::budget::Budget;
use crate::catalog::ranking::Match;
use crate::catalog::saves::Save;
use crate::catalog::search::Hit;
use crate::error::{Error, Result};
use crate::intake::proposals::Receipt;
use crate::intake::updates::Outcome;
use crate::review::Listing;
use crate::tui::dialogs::decision::Prepared;
use crate::tui::document::Doc;
use crate::tui::screens::catalog::{Preview, PreviewKey};
use crate::tui::screens::diff_pane::{DiffKey, LoadedDiff};
use crate::tui::workers::ScanResult;
use crate::txn::Applied;

pub enum Event {
    Input(crossterm::event::Event),
    /// The terminal has said what its background is.
    Background {
        is_light: bool,
    },
    Scanned(Result<ScanResult>),
    /// Skills that were just saved, ahead of the scan that checks them against all the others.
    Reread(Vec<Entry>),
    /// How many items wait in roots that are not in view.
    WaitingElsewhere(usize),
    /// A decision is waiting for another process to leave the store.
    StoreLocked(String),
    ModelAnswered(Answer),
    Saved {
        save: Box<Save>,
        /// True for the skills found at startup, which nobody has just saved.
        is_initial: bool,
    },
    /// With the number of the save whose lines were highlighted.
    FlashEnded(usize),
    PreviewLoaded(PreviewKey, Result<(Box<Preview>, Arc<Doc>)>),
    DiffLoaded(DiffKey, Result<Box<LoadedDiff>>),
    BudgetLoaded(Arc<Listing>, Vec<Budget>),
    Searched(String, Vec<Hit>),
    Ranked(String, Vec<Match>),
    /// The request, and the model's choice for it.
    Chosen(String, Result<Option<String>>),
    SaveFailed(Error),
    Proposed(Result<Vec<Receipt>>),
    /// How many sources are done, and of how many.
    Fetched(usize, usize),
    Updated(Result<Vec<Outcome>>),
    Prepared(Result<Prepared>),
    /// With what was skipped.
    Applied(Result<Applied>, Vec<(String, String)>),
    /// With the id of the item that holds the edit.
    Edited(Result<String>),
}

pub enum Message {
    Input(crossterm::event::Event),
    Background {
        is_light: bool,
    },
    Signal(i32),
    /// With the number of the run that started the worker, which may outlive it.
    FromWorker(usize, Box<Event>),
}
