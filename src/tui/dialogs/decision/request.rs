//! A decision that the reviewer has asked for.

use std::path::PathBuf;

use crate::catalog::Entry;
use crate::decide::Choices;
use crate::scan::Finding;
use crate::snapshot::Digest;
use crate::store::records::{Action, Comment};

#[derive(Clone)]
pub enum Request {
    Approve(Box<Entry>, Choices),
    Reject(Box<Entry>),
    ApproveAll(Vec<(Choices, Entry)>),
    RejectAll(Vec<Entry>),
    Revise(Box<Entry>, Vec<Comment>),
    Note(Box<Entry>),
    TogglePairing(Box<Entry>),
    RenameFolder(Box<Entry>),
    DisableAll(Vec<Entry>),
    Baseline(Batch),
    Adopt(Batch),
    AdoptLock(Batch),
    Accept(Box<Entry>, Box<Finding>),
    ToggleState(Box<Entry>, String),
    Fix(Box<Entry>),
    Disable(Box<Entry>),
    Enable(Box<Entry>),
    Move(Box<Entry>, PathBuf),
    SaveRole(String, Vec<String>),
    /// To a role, or to none.
    SwitchRole(Option<String>),
    /// A decision by its id, or else the last one.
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
    /// The one item whose version is being decided on.
    pub fn entry(&self) -> Option<&Entry> {
        match self {
            Request::Approve(entry, _)
            | Request::Reject(entry)
            | Request::Revise(entry, _)
            | Request::Note(entry)
            | Request::Fix(entry) => Some(entry),
            _ => None,
        }
    }

    pub fn is_bulk(&self) -> bool {
        matches!(self, Request::ApproveAll(_) | Request::RejectAll(_))
    }
}
