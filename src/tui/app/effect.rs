//! What `update` asks for. The event loop and the workers carry it out.

use std::path::PathBuf;
use std::sync::Arc;

use regex::Regex;

use crate::catalog::Entry;
use crate::intake::offer::Offer;
use crate::intake::updates::Upstream;
use crate::review::Listing;
use crate::review::progress::ReadMarks;
use crate::snapshot::Hash;
use crate::store::records::Comment;
use crate::tui::dialogs::decision::Request;
use crate::tui::screens::catalog::PreviewKey;
use crate::tui::screens::diff_pane::DiffKey;
use crate::tui::theme::Theme;
use crate::txn::Plan;

pub enum Effect {
    Load(Box<Load>),
    Run(Task),
    /// With the number of the save whose lines are highlighted.
    EndFlashLater(usize),
    AskModel(Box<Entry>),
    Edit {
        entry: Box<Entry>,
        file: Option<String>,
        line: Option<usize>,
    },
    /// Puts the number of waiting items in the terminal's title.
    SetTitle(usize),
    Bell,
    Copy(String),
    /// With the hosts that the user allows although only a claim names them.
    Update(Vec<Upstream>, Vec<String>),
    /// Asks the model which of these skills it would choose for a request.
    AskChoice(String, Vec<Entry>),
    Suspend,
    End(Ending),
}

/// Content for the screen. Only the newest load matters, so older ones are cancelled.
pub enum Load {
    Preview(PreviewKey, Box<Entry>, Theme),
    Diff(DiffKey, Arc<Listing>, Theme),
    Budget(Arc<Listing>),
}

/// Work that runs in order and is never cancelled.
pub enum Task {
    Search(String, Regex, Arc<Listing>),
    Prepare(Request, Arc<Listing>, ReadMarks),
    SaveReadMarks(Vec<Hash>),
    SaveComments(Box<Entry>, Vec<Comment>, Arc<Listing>),
    Rank(String, Arc<Listing>),
    /// The indexes of the picked choices, and the root for the skills among them.
    Propose(Arc<Offer>, Vec<usize>, PathBuf),
    Apply {
        plan: Box<Plan>,
        skipped: Vec<(String, String)>,
        reason: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Quit,
    /// The user wants the demo next.
    Demo,
    Signal(i32),
}
