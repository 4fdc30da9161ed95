//! `Plan`: a decision that is not applied yet, with its description and its steps.

use std::path::PathBuf;
use std::sync::Arc;

use crate::catalog::{Entry, Installation, ReviewFingerprint, Workspace};
use crate::error::{Code, Result};
use crate::intake::proposals::Draft;
use crate::snapshot::{Digest, Snapshot};
use crate::store::Ledger;
use crate::store::records::{Action, Effect, Identity, Kind, RoleChange};
use crate::tree::Link;

#[derive(Debug, Clone)]
pub struct Plan {
    pub kind: Kind,
    /// Such as "Approve pdf".
    pub title: String,
    pub consequences: Vec<String>,
    /// Lines of a diff, each with the index of the consequence that it spells out.
    pub patch: Vec<(usize, String)>,
    pub warnings: Vec<String>,
    /// Names that are left out, with the reason.
    pub skipped: Vec<(String, String)>,
    /// What a person must type, because the plan would trust something dangerous.
    pub confirmation: Option<String>,
    pub steps: Vec<Step>,
    pub undoes: Option<i64>,
    /// The id of the last decision in the ledger when the plan was made.
    pub seen: i64,
    /// Proposals to queue instead, when the decision would overwrite later work.
    pub proposals: Vec<Draft>,
    pub note: Option<(PathBuf, String)>,
    pub role: Option<RoleChange>,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub action: Action,
    /// Whether the disk must still be at `action.before`.
    pub needs_same_disk: bool,
    /// For a skill with state, a match with this is accepted too.
    pub fingerprint: Option<Arc<ReviewFingerprint>>,
    /// A version that is neither on disk nor in the store yet.
    pub fresh: Option<Arc<Snapshot>>,
    pub write: Option<Write>,
}

#[derive(Debug, Clone, Default)]
pub struct Write {
    pub content: Content,
    /// Where the folder is now, if it moves here. Its content changes before it does.
    pub from: Option<PathBuf>,
    pub unlink: Vec<Link>,
    pub link: Vec<Link>,
    /// State paths, which are left as they are on disk.
    pub state: Vec<String>,
    /// State files to remove anyway, because they have a new high finding.
    pub discard: Vec<String>,
}

/// What a write does to the skill's folder.
#[derive(Debug, Clone, Default)]
pub enum Content {
    #[default]
    Unchanged,
    /// The whole folder is moved into the store.
    Removed,
    /// A whole kept folder is moved back.
    Returned(KeptFiles),
    /// The files that differ from this stored version are replaced.
    Version(Digest),
    /// Like `Version`, but using the original files that an earlier decision kept.
    Reverted(Digest, KeptFiles),
}

/// Files that an earlier decision moved out of a root, kept so that it can be undone.
#[derive(Debug, Clone)]
pub struct KeptFiles {
    pub name: String,
    pub folder: PathBuf,
    pub is_partial: bool,
}

impl Plan {
    pub fn new(kind: Kind, title: String, ledger: &Ledger) -> Plan {
        Plan {
            kind,
            title,
            consequences: Vec::new(),
            warnings: Vec::new(),
            skipped: Vec::new(),
            confirmation: None,
            steps: Vec::new(),
            undoes: None,
            seen: ledger.last_id(),
            proposals: Vec::new(),
            note: None,
            role: None,
            patch: Vec::new(),
        }
    }

    /// Adds a sentence to the description.
    pub fn say(&mut self, consequence: impl Into<String>) {
        self.consequences.push(consequence.into());
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Takes in the steps and warnings of the plan for one part of a group.
    pub fn add_part(&mut self, part: Plan) {
        self.steps.extend(part.steps);
        self.confirmation = self.confirmation.take().or(part.confirmation);
        for warning in part.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// Takes in the plan for a renamed item's old name.
    pub fn add_old_name(&mut self, mut old: Plan) {
        old.steps
            .iter_mut()
            .for_each(|step| step.action.is_old_name = true);
        self.add_part(old);
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
            && self.proposals.is_empty()
            && self.role.is_none()
            && self.undoes.is_none()
    }

    /// Refuses writes under `--since`, whose temporary store could not keep the replaced files.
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
        let location = entry.location().clone();
        let action = Action {
            before: entry.on_disk(),
            after: entry.on_disk(),
            origin: entry.origin.clone(),
            ..Action::new(entry.name(), identity, location, effects)
        };
        Step {
            needs_same_disk: true,
            fingerprint: entry.disk_fingerprint().cloned(),
            ..Step::recording(action)
        }
    }

    /// A step that only records, whatever is on disk.
    pub fn recording(action: Action) -> Step {
        Step {
            action,
            needs_same_disk: false,
            fingerprint: None,
            fresh: None,
            write: None,
        }
    }

    /// Makes the step require the folder's present content, for when no catalog entry describes it.
    pub fn on_disk_now(mut self, workspace: &Workspace, state: &[String]) -> Step {
        let installation = Installation::at(workspace, self.action.location.clone());
        let live = workspace.read_if_present(&installation.location);
        self.action.before = live.as_ref().map(Snapshot::digest);
        self.fingerprint = live.and_then(|live| workspace.fingerprint(&live, &installation, state));
        self.needs_same_disk = true;
        self
    }

    pub fn writing(self, write: Write) -> Step {
        Step {
            write: Some(write),
            ..self
        }
    }

    pub fn ignoring_disk(self) -> Step {
        Step {
            needs_same_disk: false,
            ..self
        }
    }
}
