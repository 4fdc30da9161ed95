//! Whatever is in front of the panes and takes the keys.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::KeyEvent;
use tui_input::Input;

use super::list::List;
use super::pager::Pager;
use super::review::Version;
use crate::catalog::Entry;
use crate::catalog::search::Hit;
use crate::decide::Choices;
use crate::review::change::Change;
use crate::review::{Fact, Listing};
use crate::scan::Finding;
use crate::snapshot::Digest;
use crate::store::records::Action;
use crate::txn::Plan;

pub enum Modal {
    /// Something to read: help, a rule, a result or an error.
    Page {
        title: String,
        pager: Pager,
    },
    Prompt(Prompt),
    Hits {
        query: String,
        list: List<Hit>,
    },
    /// A dialog is being prepared or applied. Keys are held, so that they cannot act as commands.
    Waiting(Vec<KeyEvent>),
    Dialog(Box<Dialog>),
}

pub struct Prompt {
    pub purpose: Purpose,
    pub input: Input,
    /// Answers that the arrow keys step through.
    pub choices: Vec<String>,
}

pub enum Purpose {
    Filter,
    Search,
    SearchEverywhere,
    Root(Box<Entry>, Choices),
    StatePath(Box<Entry>),
    MoveTo(Box<Entry>),
    NameRole,
    ChooseRole,
}

/// A decision that the reviewer has asked for.
#[derive(Clone)]
pub enum Request {
    Approve(Box<Entry>, Choices),
    Reject(Box<Entry>),
    ApproveAll(Vec<(Choices, Entry)>),
    RejectAll(Vec<Entry>),
    Note(Box<Entry>),
    Baseline(Batch),
    Adopt(Batch),
    AdoptLock(Batch),
    Accept(Box<Entry>, Box<Finding>),
    State(Box<Entry>, String),
    Fix(Box<Entry>),
    Disable(Box<Entry>),
    Enable(Box<Entry>),
    Move(Box<Entry>, PathBuf),
    SaveRole(String, Vec<String>),
    /// To a role, or to none.
    SwitchRole(Option<String>),
    Undo(Option<i64>),
    Restore(Box<Action>, Digest),
}

/// The items for a decision that can trust only whole ones.
#[derive(Clone)]
pub struct Batch {
    pub whole: Vec<Entry>,
    /// These have parts left out.
    pub in_part: Vec<Entry>,
}

impl Request {
    pub fn into_root(entry: Box<Entry>, choices: Choices, root: &str) -> Request {
        Request::Approve(
            entry,
            Choices {
                into: Some(PathBuf::from(root)),
                ..choices
            },
        )
    }

    /// The one item whose version is being decided on.
    pub fn entry(&self) -> Option<&Entry> {
        match self {
            Request::Approve(entry, _)
            | Request::Reject(entry)
            | Request::Note(entry)
            | Request::Fix(entry) => Some(entry),
            _ => None,
        }
    }
}

/// A request with its plans worked out.
pub struct Prepared {
    pub request: Request,
    pub plans: Vec<Plan>,
    /// The queue item that each plan decides on, if the plans are about such.
    pub items: Vec<Entry>,
    /// Names that are left out, with the reason.
    pub skipped: Vec<(String, String)>,
    /// What each approval would trust.
    pub changes: Vec<Arc<Change>>,
    /// For a new skill.
    pub admission: Vec<Fact>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Consent {
    Yes,
    Reason {
        is_required: bool,
    },
    Confirmation(String),
    /// What the dialog was about has changed, and it can only be closed.
    Withdrawn,
}

pub struct Dialog {
    pub title: String,
    pub prepared: Prepared,
    pub consent: Consent,
    pub input: Input,
    pub pager: Pager,
    /// Keys that come before the dialog has been on screen cannot agree to it.
    pub was_drawn: bool,
}

impl Dialog {
    /// The one item that it is about, if that has changed since.
    pub fn outdated_item(&self, listing: &Listing) -> Option<&Entry> {
        let entry = self.prepared.request.entry()?;
        let now = listing.entry(&entry.id).map(Version::of);
        (now != Some(Version::of(entry))).then_some(entry)
    }
}
