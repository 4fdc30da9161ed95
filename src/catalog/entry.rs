//! One row of the catalog or the queue. It is small: file contents are loaded when they are needed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Installation;
use super::review_fingerprint::ReviewFingerprint;
use super::similarity::Features;
use crate::item::examples::{Example, Trial};
use crate::item::origin::Origin;
use crate::item::prompt::Prompt;
use crate::item::quirks::Quirk;
use crate::item::{Cost, ItemKind, marketplace};
use crate::scan::{Report, Severity};
use crate::snapshot::{Digest, Hash, Snapshot};
use crate::store::records::{Identity, Level, Proposal};
use crate::store::{Rejection, Round, Thread};
use crate::sys::names;
use crate::tree::{Location, Plugin};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Changed,
    New,
    Proposed,
    Missing,
    /// A root with trusted skills in it, which cannot be read now.
    Unavailable,
    /// Trusted without being read.
    Baseline,
    Approved,
    /// Taken out of its root by `disable` or by a role.
    Disabled,
    /// Found, and not yet read.
    Reading,
    /// Only in the `configs` list of the JSON output, which has each MCP config as a whole file.
    Config,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Changed => "changed",
            Status::New => "new",
            Status::Proposed => "proposed",
            Status::Missing => "missing",
            Status::Unavailable => "unavailable",
            Status::Baseline => "baseline",
            Status::Approved => "approved",
            Status::Disabled => "disabled",
            Status::Reading => "reading",
            Status::Config => "config",
        }
    }

    pub fn awaits_decision(self) -> bool {
        self <= Status::Missing
    }

    pub fn is_on_disk(self) -> bool {
        matches!(
            self,
            Status::Changed | Status::New | Status::Baseline | Status::Approved
        )
    }
}

/// How much work to do when reading a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Only hash the files, which is enough for the status.
    Digest,
    Findings,
}

/// The result of parsing and scanning one snapshot.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ScanResult {
    pub summary: Arc<Summary>,
    pub report: Arc<Report>,
}

impl From<Summary> for ScanResult {
    /// A result with no findings, for something that was not scanned.
    fn from(summary: Summary) -> ScanResult {
        ScanResult {
            summary: Arc::new(summary),
            report: Arc::default(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub description: String,
    pub when_to_use: String,
    pub quirks: Vec<Quirk>,
    /// For a command or an agent, itself. For a plugin, those that it has.
    pub prompts: Vec<Prompt>,
    /// The files of its plugin that a skill refers to.
    pub plugin_files: Vec<String>,
    pub features: Features,
    pub examples: Vec<Example>,
    /// From a record inside it.
    pub claimed_origin: Option<Arc<Origin>>,
    /// The swap and lock files of an editor that has one of its files open. They count as state.
    #[serde(skip)]
    pub editor_files: Vec<String>,
    pub project_hint: Option<String>,
    /// `None` until the skill has been read, and for a root that cannot be.
    pub digest: Option<Digest>,
    pub cost: Cost,
    /// The lines of text in all its files. It is counted only by a scan.
    pub lines: usize,
    pub modified: i64,
    /// Why the digest does not cover the whole folder.
    pub why_incomplete: Option<String>,
    /// Where links out of the folder lead.
    #[serde(skip)]
    pub destinations: Vec<PathBuf>,
    /// Whether the folder has a `.git` of its own.
    pub is_repository: bool,
    /// The trusted version that it equals if state files are ignored.
    pub same_but_for_state: Option<Digest>,
    /// State files with a new high finding, which are reviewed like any other file.
    pub alarming_state: Vec<String>,
    /// Only for a skill on disk that has state files.
    #[serde(skip)]
    pub fingerprint: Option<Arc<ReviewFingerprint>>,
}

impl Summary {
    /// Copies in the facts about the folder that are not part of its content.
    pub(super) fn note_disk_details(&mut self, snapshot: &Snapshot) {
        let disk = &snapshot.disk;
        self.modified = disk.modified;
        self.editor_files.clone_from(&disk.editor_files);
        self.why_incomplete = snapshot.why_incomplete();
        self.destinations = disk.destinations.values().cloned().collect();
        self.is_repository = disk.by_products.iter().any(|path| path == ".git");
    }
}

/// A proposal as it applies to the disk now.
#[derive(Debug, Clone)]
pub struct OpenProposal {
    pub proposal: Proposal,
    /// What approving would install: for a stale proposal, the merged result.
    pub result: Arc<Snapshot>,
    pub on_disk: Option<Digest>,
    pub disk_fingerprint: Option<Arc<ReviewFingerprint>>,
    /// Whether what is on disk is trusted.
    pub is_disk_trusted: bool,
    pub is_merged: bool,
    /// A note for each choice that the merge made by itself, where conflict markers cannot be used.
    pub choices: Vec<String>,
    pub conflicts: Vec<String>,
    /// The reviewer edited an earlier version, and `result` has those edits too.
    pub has_carried_edits: bool,
    pub thread: Thread,
}

/// An item, a proposal or a group, with its status. It is cheap to clone, since every change on
/// disk makes a new listing.
#[derive(Debug, Clone)]
pub struct Entry {
    pub id: String,
    pub status: Status,
    pub installation: Arc<Installation>,
    pub identity: Arc<Identity>,
    pub summary: Arc<Summary>,
    /// The findings, with accepted ones marked and cross-skill ones added.
    pub report: Arc<Report>,
    /// The trusted version that it equals, or else the one that it is compared with.
    pub trusted: Option<Digest>,
    /// Where the same bytes are trusted under another lineage.
    pub same_as: Option<(PathBuf, Level)>,
    pub rejection: Option<Rejection>,
    /// The paths marked as state: files that the skill writes into itself.
    pub state: Vec<String>,
    pub proposed: Option<Box<OpenProposal>>,
    /// The version of its plugin with which it was last trusted.
    pub trusted_version: Option<String>,
    /// It is new only because an earlier release did not review its kind.
    pub is_newly_covered: bool,
    /// The clients that load another skill of its name instead.
    pub shadowed_for: Vec<&'static str>,
    /// For a group, the items of a plugin that wait together.
    pub parts: Arc<[Entry]>,
    /// Another trusted item that a new one is read against. If that is missing, this is its rename.
    pub compared_with: Option<Arc<Entry>>,
    /// It is missing, and waits as part of the item that has its text now.
    pub was_renamed: bool,
    pub origin: Option<Arc<Origin>>,
    /// The origin with which it was last trusted, if that is another place.
    pub former_origin: Option<Arc<Origin>>,
    /// When the pairing on it ends, if one is under way.
    pub paired_until: Option<i64>,
    /// How its author's example requests come out.
    pub trials: Arc<[Trial]>,
    /// Known only for what waits, once the listing is `weighed`.
    pub lines_to_read: Option<usize>,
}

impl Entry {
    pub const ID_DIGITS: usize = 8;

    pub fn new(
        installation: impl Into<Arc<Installation>>,
        status: Status,
        scanned: impl Into<ScanResult>,
    ) -> Entry {
        let (installation, ScanResult { summary, report }) = (installation.into(), scanned.into());
        Entry {
            id: Entry::id_of(&installation.location.path),
            status,
            installation,
            identity: Arc::default(),
            report,
            summary,
            trusted: None,
            same_as: None,
            rejection: None,
            state: Vec::new(),
            proposed: None,
            trusted_version: None,
            is_newly_covered: false,
            shadowed_for: Vec::new(),
            parts: Arc::default(),
            compared_with: None,
            was_renamed: false,
            lines_to_read: None,
            paired_until: None,
            origin: None,
            former_origin: None,
            trials: Arc::default(),
        }
    }

    pub(super) fn unread(installation: Arc<Installation>) -> Entry {
        let summary = Summary {
            name: installation.location.default_name(),
            ..Summary::default()
        };
        Entry::new(installation, Status::Reading, summary)
    }

    /// The short id of the skill at `path`. It is stable as long as the skill is not moved.
    pub fn id_of(path: &Path) -> String {
        Entry::long_id_of(path)[..Entry::ID_DIGITS].into()
    }

    pub(super) fn long_id_of(path: &Path) -> String {
        Hash::of(names::to_text(path).as_bytes()).short(2 * Entry::ID_DIGITS)
    }

    pub fn scan_result(&self) -> ScanResult {
        ScanResult {
            summary: self.summary.clone(),
            report: self.report.clone(),
        }
    }

    pub fn name(&self) -> &str {
        &self.summary.name
    }

    pub fn kind(&self) -> ItemKind {
        self.installation.location.kind
    }

    pub fn plugin(&self) -> Option<&Plugin> {
        self.installation.location.plugin.as_deref()
    }

    pub fn location(&self) -> &Location {
        &self.installation.location
    }

    pub fn path(&self) -> &Path {
        &self.installation.location.path
    }

    /// Where one of its files is, or would be.
    pub fn file_path(&self, file: &str) -> PathBuf {
        let listed = self.plugin().and_then(|plugin| plugin.entries.first());
        match listed {
            Some(listed) if file == marketplace::ENTRY_FILE => listed.file.clone(),
            _ if self.kind().is_file() => self.path().into(),
            _ => self.path().join(names::to_path(file)),
        }
    }

    pub fn digest(&self) -> Option<Digest> {
        self.summary.digest
    }

    /// Like `digest`, but it ignores state files unless they have a new high finding.
    pub fn digest_without_state(&self) -> Option<Digest> {
        match &self.summary.fingerprint {
            Some(fingerprint) if self.summary.alarming_state.is_empty() => Some(fingerprint.digest),
            _ => self.digest(),
        }
    }

    /// The digest of what is on disk at its location.
    pub fn on_disk(&self) -> Option<Digest> {
        match &self.proposed {
            Some(proposed) => proposed.on_disk,
            None => self.digest().filter(|_| self.status.is_on_disk()),
        }
    }

    /// For a skill with state, what the disk must still match if its digest is no longer `on_disk`.
    pub fn disk_fingerprint(&self) -> Option<&Arc<ReviewFingerprint>> {
        match &self.proposed {
            Some(proposed) => proposed.disk_fingerprint.as_ref(),
            None => self.summary.fingerprint.as_ref(),
        }
    }

    /// When it entered the queue, if that is known.
    pub fn since(&self) -> Option<i64> {
        let changed = Some(self.summary.modified).filter(|at| *at > 0);
        self.proposed
            .as_ref()
            .map(|proposed| proposed.proposal.at)
            .or(changed)
    }

    /// The version of a proposal that was last sent back.
    pub fn last_round(&self) -> Option<&Round> {
        self.proposed.as_ref()?.thread.rounds.last()
    }

    pub fn renamed_from(&self) -> Option<&Entry> {
        self.compared_with
            .as_deref()
            .filter(|other| other.status == Status::Missing)
    }

    /// Whether approving it would trust a high finding for the first time.
    pub fn is_dangerous(&self) -> bool {
        self.status != Status::Missing && self.report.new_threats(Severity::High).next().is_some()
    }

    /// Whether it was rejected, and skillvet could not take it away.
    pub fn is_rejected_in_place(&self) -> bool {
        let rejection = self.rejection.as_ref();
        self.status.is_on_disk() && rejection.is_some_and(|rejection| rejection.is_still_live)
    }

    pub fn is_rejected_but_live(&self) -> bool {
        self.is_rejected_in_place()
            && !self.installation.is_turned_off(|_| true)
            && !self.installation.clients.is_empty()
    }

    /// Whether agents can load it although nobody has trusted it, or opened it for editing.
    pub fn is_live_unreviewed(&self) -> bool {
        let is_live = |item: &Entry| {
            item.is_waiting()
                && item.status.is_on_disk()
                && item.paired_until.is_none()
                && item.loaded_by().is_ok()
        };
        self.items().iter().any(is_live)
    }

    /// Whether it is in the queue. A plugin that the user has turned off is not.
    pub fn is_waiting(&self) -> bool {
        let is_off = self.installation.is_turned_off(|off| off.is_users_choice);
        self.status.awaits_decision() && !is_off && !self.was_renamed
    }
}
