//! A decision before it is made: what it would do, in words and in steps.

use std::path::PathBuf;
use std::sync::Arc;

use super::proposals::Draft;
use crate::catalog::discover::Site;
use crate::catalog::{Entry, Reviewed, Workspace, read_if_present};
use crate::error::{Code, Result};
use crate::snapshot::{Digest, Snapshot};
use crate::store::Ledger;
use crate::store::records::{Action, Effect, Identity, Kind, Link, RoleChange};

#[derive(Debug, Clone)]
pub struct Plan {
    pub kind: Kind,
    /// "Approve pdf".
    pub title: String,
    pub consequences: Vec<String>,
    /// Lines of a diff, each with the index of the consequence that it spells out.
    pub patch: Vec<(usize, String)>,
    pub warnings: Vec<String>,
    /// Names that are left out, with the reason.
    pub skipped: Vec<(String, String)>,
    /// What a person must type, because the plan would trust something dangerous.
    pub password: Option<String>,
    pub(super) steps: Vec<Step>,
    pub(super) undoes: Option<i64>,
    /// The last decision that the plan knew of.
    pub(super) seen: i64,
    /// Staged in place of a decision that would overwrite later work.
    pub(super) offers: Vec<Draft>,
    pub(super) note: Option<(PathBuf, String)>,
    pub(super) role: Option<RoleChange>,
}

#[derive(Debug, Clone)]
pub(super) struct Step {
    pub action: Action,
    /// Whether the disk must still be at `action.before`.
    pub needs_same_disk: bool,
    /// What is enough in place of that, for a skill that writes state.
    pub reviewed: Option<Arc<Reviewed>>,
    /// A version that is neither on disk nor in the store yet.
    pub fresh: Option<Arc<Snapshot>>,
    pub write: Option<Write>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Write {
    pub content: Content,
    /// Where the folder is now, if it moves here. Its content changes before it does.
    pub from: Option<PathBuf>,
    pub unlink: Vec<Link>,
    pub link: Vec<Link>,
    /// Paths that keep what is on disk, and files among them that do not.
    pub state: Vec<String>,
    pub discard: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub(super) enum Content {
    #[default]
    Unchanged,
    /// The whole folder leaves, and is kept.
    Removed,
    /// A whole folder comes back.
    Returned(Kept),
    /// What differs from a stored version gives way to that version's files.
    Version(Digest),
    /// The same, with the very files that an earlier decision took out.
    Reverted(Digest, Kept),
}

/// What an earlier decision took out.
#[derive(Debug, Clone)]
pub(super) struct Kept {
    pub name: String,
    pub folder: PathBuf,
    pub is_partial: bool,
}

impl Plan {
    pub(super) fn new(kind: Kind, title: String, ledger: &Ledger) -> Plan {
        Plan {
            kind,
            title,
            consequences: Vec::new(),
            warnings: Vec::new(),
            skipped: Vec::new(),
            password: None,
            steps: Vec::new(),
            undoes: None,
            seen: ledger.last_id(),
            offers: Vec::new(),
            note: None,
            role: None,
            patch: Vec::new(),
        }
    }

    pub(super) fn say(&mut self, consequence: impl Into<String>) {
        self.consequences.push(consequence.into());
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
            && self.offers.is_empty()
            && self.role.is_none()
            && self.undoes.is_none()
    }

    /// A throwaway store could not keep what a write displaces.
    pub fn check_is_possible_in(&self, workspace: &Workspace) -> Result<()> {
        let writes = self.steps.iter().any(|step| step.write.is_some());
        match workspace.since.is_some() && (writes || self.note.is_some()) {
            true => Err(Code::Refused.because(
                "a review with --since changes no file; use git, or start skillvet without it",
            )),
            false => Ok(()),
        }
    }

    pub fn patch_under(&self, consequence: usize) -> impl Iterator<Item = &str> {
        let own = self
            .patch
            .iter()
            .filter(move |(index, _)| *index == consequence);
        own.map(|(_, line)| line.as_str())
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.steps.iter().map(|step| &step.action)
    }
}

impl Step {
    /// A step about `entry` that leaves the disk as it is.
    pub fn on(entry: &Entry, effects: Vec<Effect>) -> Step {
        let identity = Identity::clone(&entry.identity);
        let action = Action {
            before: entry.on_disk(),
            after: entry.on_disk(),
            ..Action::new(entry.name(), identity, entry.site.place.clone(), effects)
        };
        Step {
            needs_same_disk: true,
            reviewed: entry.reviewed_on_disk().cloned(),
            ..Step::recording(action)
        }
    }

    /// A step that only records, whatever is on disk.
    pub fn recording(action: Action) -> Step {
        Step {
            action,
            needs_same_disk: false,
            reviewed: None,
            fresh: None,
            write: None,
        }
    }

    /// Ties the step to what is at its place now, which no entry may stand for.
    pub fn on_disk_now(mut self, workspace: &Workspace, state: &[String]) -> Step {
        let site = Site::at(workspace, self.action.place.clone());
        let live = read_if_present(&site.place.path);
        self.action.before = live.as_ref().map(Snapshot::digest);
        self.reviewed = live.and_then(|live| workspace.reviewed(&live, &site, state));
        self.needs_same_disk = true;
        self
    }

    pub fn writing(self, write: Write) -> Step {
        Step {
            write: Some(write),
            ..self
        }
    }

    pub fn whatever_the_disk(self) -> Step {
        Step {
            needs_same_disk: false,
            ..self
        }
    }
}
