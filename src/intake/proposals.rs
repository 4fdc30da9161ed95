//! Submits proposals to the store, and turns open ones into queue entries. A new proposal
//! supersedes the last for the same skill, and is merged with any later change on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Candidate, Source, Wanted};
use crate::catalog::{
    Depth, Entry, Installation, OpenProposal, Status, Workspace, discover, lineage, name_of,
};
use crate::diff::merge;
use crate::error::{Code, Result};
use crate::item::{self, ItemKind, Skill};
use crate::snapshot::{Digest, Snapshot};
use crate::store::records::Proposal;
use crate::store::{Ledger, Writer};
use crate::sys::{self, fs, names};
use crate::tree::{Location, read_if_present};

/// A proposal that is not in the store yet.
#[derive(Debug, Clone)]
pub struct Draft {
    pub proposal: Proposal,
    pub snapshot: Snapshot,
    /// What was on disk, which a later merge starts from.
    pub base: Option<Snapshot>,
    pub left_out: Vec<String>,
    /// An open proposal for another location that this one also supersedes.
    pub also_supersedes: Option<i64>,
}

/// Who proposes, why, and from where.
pub struct Proposer {
    pub by: String,
    pub reason: String,
    pub source: String,
}

/// The result of submitting a proposal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Receipt {
    /// With its id, unless this was a dry run, and the ids it supersedes.
    Staged(Option<i64>, Vec<i64>),
    AlreadyQueued(i64),
    /// This exact version is on disk already.
    Unchanged,
}

impl Receipt {
    pub fn id(&self) -> Option<i64> {
        match self {
            Receipt::Staged(id, _) => *id,
            Receipt::AlreadyQueued(id) => Some(*id),
            Receipt::Unchanged => None,
        }
    }
}

impl Draft {
    pub fn new(location: Location, snapshot: Snapshot, proposer: &Proposer) -> Draft {
        let base = read_if_present(&location).filter(|live| !live.entries().is_empty());
        let proposal = Proposal {
            id: 0,
            name: name_of(&location, &Skill::parse(&snapshot)),
            digest: snapshot.digest(),
            base: base.as_ref().map(Snapshot::digest),
            at: sys::now(),
            by: proposer.by.clone(),
            reason: proposer.reason.clone(),
            source: proposer.source.clone(),
            is_edit: false,
            origin: None,
            is_update: false,
            not_fetched: lfs_pointers(&snapshot),
            drops: Vec::new(),
            location,
        };
        Draft {
            proposal,
            snapshot,
            base,
            left_out: Vec::new(),
            also_supersedes: None,
        }
    }

    /// With what is known of the candidate's source.
    pub fn of(location: Location, candidate: Candidate, proposer: &Proposer) -> Draft {
        let mut draft = Draft::new(location, candidate.snapshot, proposer);
        draft.left_out = candidate.left_out;
        draft.proposal.origin = candidate.origin.map(Arc::new);
        draft.proposal.not_fetched.extend(candidate.submodules);
        draft
    }

    /// What submitting this would do.
    pub fn preview_receipt(&self, ledger: &Ledger) -> Receipt {
        let same_skill: Vec<&Proposal> = ledger
            .open_proposals()
            .filter(|open| open.location.path == self.proposal.location.path)
            .collect();
        let (digest, base) = (self.proposal.digest, self.proposal.base);
        let is_same = |open: &&&Proposal| (open.digest, open.base) == (digest, base);
        let older = same_skill
            .iter()
            .map(|open| open.id)
            .chain(self.also_supersedes);
        match same_skill.iter().find(is_same) {
            Some(same) => Receipt::AlreadyQueued(same.id),
            None if base == Some(digest) && same_skill.is_empty() => Receipt::Unchanged,
            None => Receipt::Staged(None, older.collect()),
        }
    }
}

/// The files that only stand for content which Git LFS keeps elsewhere.
fn lfs_pointers(snapshot: &Snapshot) -> Vec<String> {
    let is_pointer =
        |bytes: &[u8]| bytes.len() < 1024 && bytes.starts_with(b"version https://git-lfs");
    let pointers = snapshot
        .files()
        .filter(|(_, file)| file.scannable().is_some_and(is_pointer));
    pointers.map(|(path, _)| path.into()).collect()
}

/// Works out where in `root` each skill of a source belongs.
pub fn drafts(
    workspace: &Workspace,
    source: &Source,
    root: &Path,
    proposer: &Proposer,
) -> Result<Vec<Draft>> {
    drafts_of(workspace, || source.read(Wanted::Skills), root, proposer)
}

/// `read` is not called for a root that takes no skills, which spares a fetch.
pub(super) fn drafts_of(
    workspace: &Workspace,
    read: impl FnOnce() -> Result<Vec<Candidate>>,
    root: &Path,
    proposer: &Proposer,
) -> Result<Vec<Draft>> {
    let root = workspace.root_at(workspace.env.absolute(root));
    let mut installations = discover::search(workspace, std::slice::from_ref(&root)).installations;
    installations.retain(|found| found.location.kind == ItemKind::Skill);
    let is_a_skill = (installations.iter()).any(|found| found.location.path == root.real);
    if root.path.is_file() || (root.clients.is_empty() && is_a_skill) {
        return Err(Code::Usage.because(format!(
            "--into takes the folder that holds skills, such as .claude/skills, and {} is not one",
            root.path.display()
        )));
    }
    let ledger = workspace.store.ledger()?;
    let mut drafts: BTreeMap<PathBuf, Draft> = BTreeMap::new();
    for mut candidate in read()? {
        let location = location_for(&root.path, &installations, &candidate)?;
        let live = read_if_present(&location);
        let identity = lineage::identify(workspace, &ledger, &location);
        let state = &ledger.lineage(&identity.lineage).state;
        let rest = live.as_ref().map(|live| live.without(state));
        check_is_a_skill(workspace, &location, rest.as_ref())?;
        if let Some(live) = live.filter(|_| candidate.is_lone_file) {
            candidate.snapshot = with_main_file(&live, &candidate.snapshot);
        }
        let draft = Draft::of(location, candidate, proposer);
        let (name, digest) = (draft.proposal.name.clone(), draft.proposal.digest);
        if drafts
            .insert(draft.proposal.location.path.clone(), draft)
            .is_some_and(|other| other.proposal.digest != digest)
        {
            return Err(Code::BadSource.because(format!(
                "{} holds two different skills named {name}; name a subfolder",
                proposer.source
            )));
        }
    }
    Ok(drafts.into_values().collect())
}

/// A lone `SKILL.md` replaces that file and keeps the rest.
fn with_main_file(live: &Snapshot, lone: &Snapshot) -> Snapshot {
    let mut entries = live.without_link_targets().entries().clone();
    entries.retain(|path, _| !item::is_main_file(path));
    entries.extend(lone.entries().clone());
    Snapshot::new(entries)
}

/// Whether a folder of this name would lie outside its root, or be hidden there.
pub(super) fn is_unsafe_name(name: &str) -> bool {
    name.contains(['/', '\\'])
        || name.starts_with('.')
        || name.len() > 200
        || crate::text::visible::line(name) != name
}

fn location_for(
    root: &Path,
    installations: &[Arc<Installation>],
    candidate: &Candidate,
) -> Result<Location> {
    let declared = Some(Skill::parse(&candidate.snapshot).name("")).filter(|name| !name.is_empty());

    if let Some(name) = declared
        .as_ref()
        .or(candidate.folder_name.as_ref())
        .filter(|name| is_unsafe_name(name))
    {
        return Err(Code::BadSource.because(format!(
            "the name {name:?} would land outside the root or be hidden there; use \
             letters, digits and hyphens"
        )));
    }
    // If the name is a title such as "PDF Helper", the name of the skill's folder is used.
    let is_title = declared
        .as_ref()
        .is_some_and(|name| name.contains(char::is_whitespace));
    let source_folder = candidate
        .folder_name
        .clone()
        .filter(|name| !is_unsafe_name(name));
    let name = if is_title {
        source_folder.clone().or(declared.clone())
    } else {
        declared.clone().or(source_folder.clone())
    };
    let name = name.ok_or_else(|| {
        Code::BadSource.because("the skill has no name; add `name:` to its frontmatter")
    })?;

    let in_folder = |folder: &String| {
        installations
            .iter()
            .find(|installation| installation.folder_names().contains(folder))
    };
    let declares_the_same = |installation: &&Arc<Installation>| {
        read_if_present(&installation.location).map(|live| Skill::parse(&live).name("")) == declared
    };
    crate::sys::windows_rules::check_name(&name)
        .map_err(|problem| Code::BadSource.because(problem))?;
    let route = root.join(names::to_path(&name));
    let existing = installations
        .iter()
        .find(|installation| installation.location.route == route)
        .or(in_folder(&name))
        .or(source_folder
            .as_ref()
            .and_then(in_folder)
            .filter(declares_the_same));
    Ok(match existing {
        Some(installation) => installation.location.clone(),
        None => Location::new(root.into(), route),
    })
}

pub fn submit(workspace: &Workspace, drafts: &[Draft]) -> Result<Vec<Receipt>> {
    submit_with(&workspace.store.writer()?, drafts)
}

pub fn submit_with(writer: &Writer, drafts: &[Draft]) -> Result<Vec<Receipt>> {
    let ledger = writer.ledger()?;
    let stage = |draft: &Draft| match draft.preview_receipt(&ledger) {
        Receipt::Staged(_, older) => {
            for snapshot in draft.base.iter().chain([&draft.snapshot]) {
                writer.save(snapshot)?;
            }
            let id = writer.add_proposal(&draft.proposal, &older)?;
            Ok(Receipt::Staged(Some(id), older))
        }
        other => Ok(other),
    };
    writer.atomically(|| drafts.iter().map(stage).collect())
}

/// The queue item for an open proposal; none if what it asks for is on disk and trusted already.
pub fn entry(
    workspace: &Workspace,
    ledger: &Ledger,
    proposal: &Proposal,
    depth: Depth,
) -> Result<Option<Entry>> {
    let lineage = ledger.lineage(&lineage::identify(workspace, ledger, &proposal.location).lineage);
    let stored = |digest: Digest| {
        workspace
            .store
            .snapshot(digest)
            .map(|snapshot| snapshot.without(&lineage.state))
    };
    let live = read_if_present(&proposal.location);
    let on_disk = live.as_ref().map(Snapshot::digest);
    let installation = Installation::at(workspace, proposal.location.clone());
    let disk_fingerprint =
        (live.as_ref()).and_then(|live| workspace.fingerprint(live, &installation, &lineage.state));
    let live = live
        .map(|live| live.without(&lineage.state))
        .filter(|live| !live.entries().is_empty());
    let base = proposal.base.map(stored).transpose()?.unwrap_or_default();
    let mut proposed = stored(proposal.digest)?;
    let is_removal = proposal.is_removal();
    let thread = ledger.thread_before(proposal);
    let (mut choices, mut has_carried_edits) = (Vec::new(), false);
    if let Some([original, edited]) = thread.edit.filter(|_| !proposal.is_edit && !is_removal) {
        let carried = merge::with_edits(&stored(original)?, &stored(edited)?, &proposed);
        has_carried_edits = carried.snapshot.digest() != proposed.digest();
        (proposed, choices) = (carried.snapshot, carried.choices);
    }
    if is_removal && live.is_none() {
        return Ok(None);
    }
    let changed_since =
        (live.as_ref()).filter(|live| !is_removal && live.digest() != base.digest());
    let merged = match changed_since {
        Some(live) => merge::three_way(
            &base.without_link_targets(),
            &live.without_link_targets(),
            &proposed,
        ),
        None => merge::Merged {
            snapshot: proposed,
            choices: Vec::new(),
        },
    };
    let equals_live = |digest: &Digest| {
        !lineage.state.is_empty()
            && stored(*digest).ok().map(|trusted| trusted.digest())
                == live.as_ref().map(Snapshot::digest)
    };
    let is_disk_trusted = lineage
        .trusted
        .iter()
        .any(|(digest, _)| Some(*digest) == on_disk || equals_live(digest));
    if is_disk_trusted
        && live
            .as_ref()
            .is_some_and(|live| live.without_link_targets().digest() == merged.snapshot.digest())
    {
        return Ok(None);
    }
    let depth = if is_removal { Depth::Digest } else { depth };
    let scanned = workspace.summarise(&merged.snapshot, &installation, depth);
    let mut entry =
        Entry::new(installation, Status::Proposed, scanned).with_ledger(workspace, ledger);
    entry.id = format!("p{}", proposal.id);
    if proposal.origin.is_some() {
        entry.set_origin(proposal.origin.clone(), lineage.origin.as_ref());
    }
    if on_disk.is_some() && !is_disk_trusted {
        entry.compare_with_checkout(workspace, ledger);
    }
    entry.rejection = entry
        .rejection
        .or(ledger.rejection(proposal.digest).cloned())
        // Every removal has the same digest, so one's rejection says nothing of another.
        .filter(|_| !is_removal);
    entry.proposed = Some(Box::new(OpenProposal {
        proposal: proposal.clone(),
        conflicts: merge::conflicts(&merged.snapshot),
        result: Arc::new(merged.snapshot),
        on_disk,
        disk_fingerprint,
        is_disk_trusted,
        is_merged: changed_since.is_some(),
        choices: [choices, merged.choices].concat(),
        has_carried_edits,
        thread,
    }));
    Ok(Some(entry))
}

/// Refuses a proposal whose path is taken by something that is not a skill.
pub fn check_is_a_skill(
    workspace: &Workspace,
    location: &Location,
    live: Option<&Snapshot>,
) -> Result<()> {
    let folder = &location.path;
    let is_other = match live {
        Some(live) => !live.entries().is_empty() && !location.can_hold(live),
        None => fs::is_present(folder),
    };
    match is_other {
        true => Err(Code::Refused.because(format!(
            "{} is in the way and is not a skill; move it, or rename the skill",
            workspace.env.shorten(folder)
        ))),
        false => Ok(()),
    }
}
