//! The records in the store. These types are the stored format: add fields with defaults, and never
//! rename or remove one.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::item::ItemKind;
use crate::item::origin::Origin;
use crate::snapshot::{Digest, Snapshot};
use crate::sys::names::lossless;
use crate::tree::{Link, Location};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Approve,
    Reject,
    Baseline,
    Adopt,
    Note,
    Restore,
    Accept,
    State,
    Undo,
    Create,
    Fix,
    Disable,
    Enable,
    Move,
    Role,
    Forget,
    Revise,
    Pair,
}

impl Kind {
    pub fn past_tense(self) -> &'static str {
        match self {
            Kind::Approve => "approved",
            Kind::Reject => "rejected",
            Kind::Baseline => "baselined",
            Kind::Adopt => "adopted",
            Kind::Note => "noted",
            Kind::Restore => "restored",
            Kind::Accept => "accepted",
            Kind::State => "marked",
            Kind::Undo => "undid",
            Kind::Create => "created",
            Kind::Fix => "fixed",
            Kind::Disable => "disabled",
            Kind::Enable => "enabled",
            Kind::Move => "moved",
            Kind::Role => "switched",
            Kind::Forget => "forgot",
            Kind::Revise => "sent back",
            Kind::Pair => "opened",
        }
    }
}

/// How a decision was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    Tui,
    /// Confirmed at a command's prompt.
    Prompt,
    /// With `--yes`.
    Script,
}

impl Via {
    pub fn phrase(self) -> &'static str {
        match self {
            Via::Tui => "in the TUI",
            Via::Prompt => "at a prompt",
            Via::Script => "from a script",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    #[serde(skip)]
    pub id: i64,
    pub kind: Kind,
    pub at: i64,
    pub by: String,
    pub via: Via,
    #[serde(with = "lossless")]
    pub cwd: PathBuf,
    pub reason: String,
    pub undoes: Option<i64>,
    pub actions: Vec<Action>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<RoleChange>,
    /// False if it was made by a release that reviewed only skills.
    #[serde(default)]
    pub knows_all_kinds: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum RoleChange {
    Save {
        name: String,
        patterns: Vec<String>,
    },
    Delete {
        name: String,
    },
    /// Applies the role, or with no name, switches the active one off.
    Switch {
        name: Option<String>,
    },
}

impl Decision {
    /// A baseline has an action for every skill, and deserialising leaves spare room in each.
    pub(super) fn shrink_to_fit(&mut self) {
        self.actions.shrink_to_fit();
        for action in &mut self.actions {
            action.effects.shrink_to_fit();
            action.identity.anchors.shrink_to_fit();
        }
    }

    pub fn rejects(&self) -> bool {
        let is_rejection = |effect: &Effect| matches!(effect, Effect::Reject { .. });
        self.effects().any(is_rejection)
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.actions.iter().flat_map(|action| &action.effects)
    }
}

/// What a decision did to one item.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Action {
    pub name: String,
    pub identity: Identity,
    #[serde(rename = "place")]
    pub location: Location,
    /// The digest on disk before and after; `None` when nothing was there.
    pub before: Option<Digest>,
    pub after: Option<Digest>,
    pub effects: Vec<Effect>,
    pub written: Option<Box<Written>>,
    /// What `HEAD` named when a skill in a checkout was trusted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Some of what it approved had never been on screen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unread: bool,
    /// It is about the old name of an item that another action of the decision has.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_old_name: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Arc<Origin>>,
}

impl Action {
    /// An action that leaves the disk as it is.
    pub fn new(name: &str, identity: Identity, location: Location, effects: Vec<Effect>) -> Action {
        Action {
            name: name.into(),
            identity,
            location,
            before: None,
            after: None,
            effects,
            written: None,
            branch: None,
            is_unread: false,
            is_old_name: false,
            origin: None,
        }
    }

    /// The name under `kept/` of the files that it took out of the root.
    pub fn kept(&self) -> Option<&str> {
        self.written.as_ref()?.kept.as_deref()
    }

    pub fn trusts(&self) -> Option<Digest> {
        self.effects.iter().find_map(|effect| match effect {
            Effect::Trust { digest, .. } => Some(*digest),
            _ => None,
        })
    }

    /// The reviewer's comments, if it sent a proposal back.
    pub fn comments(&self) -> &[Comment] {
        let sent = self.effects.iter().find_map(|effect| match effect {
            Effect::SendBack { comments, .. } => Some(comments.as_slice()),
            _ => None,
        });
        sent.unwrap_or_default()
    }

    /// The version that the decision was about.
    pub fn subject(&self) -> Option<Digest> {
        let named = self.effects.iter().find_map(|effect| match effect {
            Effect::Trust { digest, .. }
            | Effect::Reject { digest }
            | Effect::SendBack { digest, .. } => Some(*digest),
            _ => None,
        });
        named.or(self.after).or(self.before)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// An opaque id that stays the same through a skill's edits and moves.
    pub lineage: String,
    /// Keys by which the skill is recognised, most stable first: `plugin:…` or `git:…`, then
    /// `path:…`.
    pub anchors: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// Trusted without being read.
    Baseline,
    Approved,
}

/// What an action changes in the ledger. Trust is never stored: it is derived by replaying the
/// effects of the decisions that are not undone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "effect", rename_all = "kebab-case")]
pub enum Effect {
    /// Trusts a version, and expects the skill at the action's location from now on.
    Trust {
        digest: Digest,
        level: Level,
    },
    /// Rejects a version, and revokes it if it was trusted.
    Reject {
        digest: Digest,
    },
    /// The skill is no longer expected at the action's location.
    Vacate,
    /// Like `Vacate`, and if that was its last location, its trust ends.
    Forget,
    /// Like `Vacate`, and the action says how to bring the skill back.
    Disable {
        by_role: bool,
    },
    /// The skill is expected at the action's location again, with whatever trust it had.
    Expect,
    /// The rejection could not be carried out on disk.
    StillLive,
    /// Approved with some of the changes left out.
    InPart,
    Close {
        proposal: i64,
    },
    /// Asks the proposer for changes to this version.
    SendBack {
        digest: Digest,
        comments: Vec<Comment>,
    },
    /// The skill may be edited freely until then, or until it is trusted or rejected.
    Pair {
        until: i64,
    },
    /// What an open proposal asks for is now on disk and trusted.
    Fulfil {
        proposal: i64,
    },
    Accept {
        finding: String,
        rule: String,
    },
    MarkState {
        path: String,
    },
    UnmarkState {
        path: String,
    },
    Note {
        #[serde(with = "lossless")]
        file: PathBuf,
    },
}

/// A reviewer's remark on a file, or on some of its lines.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    pub file: String,
    /// Counted from 1. `None` for the whole file.
    pub lines: Option<RangeInclusive<usize>>,
    /// What those lines say. It is the item's text, and so is kept apart from the reviewer's.
    pub quote: String,
    pub text: String,
}

impl Comment {
    /// `file:3`, `file:3-5` or the file alone.
    pub fn place(&self) -> String {
        match &self.lines {
            None => self.file.clone(),
            Some(lines) if lines.start() == lines.end() => {
                format!("{}:{}", self.file, lines.start())
            }
            Some(lines) => format!("{}:{}-{}", self.file, lines.start(), lines.end()),
        }
    }
}

/// What a decision changed on disk, which is what undoing it needs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Written {
    pub changed_folder: bool,
    /// The name under `kept/` of the files that were taken out of the root.
    pub kept: Option<String>,
    /// The folder stayed, and `kept` has only the files that differed.
    pub is_partial: bool,
    /// The name under `kept/` of the files that were put back.
    pub returned: Option<String>,
    /// Where the folder was, if it was moved here.
    #[serde(with = "lossless::optional")]
    pub moved_from: Option<PathBuf>,
    pub unlinked: Vec<Link>,
    pub linked: Vec<Link>,
    #[serde(rename = "landmark")]
    pub project: Option<ProjectFolder>,
}

/// The project or home folder that holds a skill, recorded so that it can be found after a rename.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectFolder {
    #[serde(with = "lossless")]
    pub path: PathBuf,
    /// From `platform::folder_id`.
    pub id: Option<String>,
    /// The home folder at the time. One that is restored to another disk has other folder ids.
    #[serde(with = "lossless")]
    pub home: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proposal {
    #[serde(skip)]
    pub id: i64,
    pub name: String,
    /// Where it would be installed.
    #[serde(rename = "place")]
    pub location: Location,
    pub digest: Digest,
    /// What was on disk there when it was made.
    pub base: Option<Digest>,
    pub at: i64,
    /// As the proposer gave it; nothing verifies it.
    pub by: String,
    pub reason: String,
    pub source: String,
    /// The reviewer made it, by editing the proposal before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_edit: bool,
    /// Where it was fetched from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Arc<Origin>>,
    /// `base` is upstream's earlier version, and what is on disk may have local edits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_update: bool,
    /// Its submodules and Git LFS files, whose content it lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_fetched: Vec<String>,
    /// For a plugin's update, the installed skills that it no longer has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drops: Vec<Location>,
}

impl Proposal {
    /// A skill's removal is proposed as a version with no files.
    pub fn is_removal(&self) -> bool {
        self.digest == Snapshot::default().digest() && self.location.kind != ItemKind::Plugin
    }
}

/// The record of a decision in progress, from which it is reverted or finished after a crash.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    #[serde(skip)]
    pub id: i64,
    pub stages: Vec<Stage>,
    pub moves: Vec<Move>,
    /// The indexes of the moves that copy a folder, and so may be half done.
    pub copying: Vec<usize>,
    /// The decision is recorded, and only the clearing up is left.
    pub is_committed: bool,
    /// The decision was reverted, and its stages may hold someone's edits, which must be kept.
    pub must_salvage: bool,
    /// Where the store was.
    #[serde(with = "lossless::optional")]
    pub store: Option<PathBuf>,
    #[serde(rename = "landmarks")]
    pub projects: Vec<ProjectFolder>,
}

/// A staging folder, whose `new` subfolder holds the files to be moved into a root. In format 1 it
/// lay beside the root, and its `old` held the files taken out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stage {
    #[serde(with = "lossless")]
    pub folder: PathBuf,
    /// The name under `kept/` for what comes out.
    pub name: String,
}

/// One file operation of a decision. Recovery looks at its paths to tell whether it happened.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "move", rename_all = "kebab-case")]
pub enum Move {
    /// The aliases are the names used in store format 1.
    #[serde(alias = "out")]
    Rename {
        #[serde(with = "lossless", alias = "live")]
        from: PathBuf,
        #[serde(with = "lossless", alias = "staged")]
        to: PathBuf,
    },
    /// Format 1's rename into a root.
    In {
        #[serde(with = "lossless", rename = "staged")]
        from: PathBuf,
        #[serde(with = "lossless", rename = "live")]
        to: PathBuf,
    },
    Unlink(Link),
    Link(Link),
}
