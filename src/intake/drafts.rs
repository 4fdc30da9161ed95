//! Draft folders. When the hook blocks an agent from writing a skill into a root, the agent writes
//! to a draft folder instead, and each change there becomes a new proposal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::proposals::{self, Draft, Proposer, Receipt};
use crate::catalog::{Entry, Workspace};
use crate::error::{Code, Context, Result};
use crate::snapshot::{Hash, Snapshot};
use crate::store::records::Proposal;
use crate::store::{Ledger, Outcome, Round, Writer};
use crate::sys::{fs, names};
use crate::tree::{self, Links, Location, read_if_present};

/// What became of a change to a draft.
pub struct Revision {
    pub folder: PathBuf,
    pub snapshot: Snapshot,
    pub status: DraftStatus,
    /// What the reviewer last sent back, which the agent may not have read yet.
    pub last_round: Option<Round>,
}

pub enum DraftStatus {
    Queued(i64),
    /// This exact version was rejected, for this reason.
    Rejected(String),
    /// This exact version was sent back.
    SentBack,
    /// This exact version is installed already.
    Unchanged,
}

fn folder_for(workspace: &Workspace, location: &Location) -> PathBuf {
    let name = names::to_path(location.kind.item_name(&location.file_name()));
    (workspace.store.drafts())
        .join(Entry::id_of(&location.path))
        .join(name)
}

fn read(folder: &Path) -> Result<Snapshot> {
    if fs::resolve(folder) != folder {
        let problem = format!("the draft folder {} is a link", folder.display());
        return Err(Code::Refused.because(problem + "; remove it"));
    }
    if !folder.is_dir() {
        return Ok(Snapshot::default());
    }
    let snapshot = tree::read(folder, Links::NeverFollow);
    match snapshot.why_incomplete() {
        Some(cause) => Err(Code::BadSource.because(format!("in {}, {cause}", folder.display()))),
        None => Ok(snapshot),
    }
}

fn is_installed(ledger: &Ledger, proposal: &Proposal) -> bool {
    ledger.outcome(proposal.id).is_approval()
}

/// Applies `change` to the draft for `location`, and proposes the result. `call` identifies the
/// tool call, since clients that share a hook deliver each call twice.
pub fn revise(
    workspace: &Workspace,
    location: &Location,
    by: &str,
    call: Hash,
    change: impl FnOnce(&Snapshot) -> Result<Snapshot>,
) -> Result<Revision> {
    let folder = folder_for(workspace, location);
    if workspace.is_in_client_root(&folder) {
        let problem = "the store lies inside a skill root, where clients would load its drafts";
        return Err(Code::Config.because(format!("{problem}; change SKILLVET_HOME")));
    }
    // The store's lock also puts parallel calls in order.
    let writer = workspace.store.writer()?;
    let drafts = workspace.store.drafts();
    fs::create_private_folder(&drafts).context("create", &drafts)?;
    let mut found = read(&folder)?;
    let source = names::to_text(&folder);
    let ledger = writer.ledger()?;
    match ledger.proposals.iter().rfind(|one| one.source == source) {
        // A newer proposal is about to overwrite the draft, so its unproposed edits are moved
        // aside.
        Some(last) if is_outdated(&ledger, last) && is_edited(last, &found) => {
            let aside = folder.with_file_name(format!(".overtaken-p{}", last.id));
            fs::rename_new(&folder, &aside).context("move", &folder)?;
            found = Snapshot::default();
        }
        Some(last) => propose_if_edited(&writer, &ledger, last, &found)?,
        None => {}
    }

    let ledger = writer.ledger()?;
    let (mut start, continued) = starting_point(workspace, &ledger, location)?;
    let category = parent_without_skill(workspace, &ledger, location)?;
    if let Some((_, part)) = category.as_ref().filter(|_| continued.is_none()) {
        start = part.clone();
    }
    let last_call_file = folder.with_file_name(".last-call");
    let stamp = |result: &Snapshot| format!("{call} {}", result.digest());
    let is_repeat =
        fs::read_start(&last_call_file, 256).is_ok_and(|last| last == stamp(&start).as_bytes());
    let snapshot = if is_repeat { start } else { change(&start)? };
    snapshot.write_over(&folder, &found)?;
    fs::replace_file(&last_call_file, stamp(&snapshot).as_bytes())
        .context("write", &last_call_file)?;

    let proposer = Proposer {
        by: by.into(),
        reason: continued
            .map(|open| open.reason.clone())
            .unwrap_or_default(),
        source,
    };
    let last_round = continued.and_then(|one| {
        let own = ledger.outcome(one.id).round();
        let is_open = matches!(ledger.outcome(one.id), Outcome::Open);
        own.or_else(|| ledger.thread_before(one).rounds.pop().filter(|_| is_open))
    });
    let status = match rejection_of(&ledger, location, &snapshot) {
        Some(_)
            if last_round.is_some()
                && continued.is_some_and(|one| ledger.outcome(one.id).round().is_some()) =>
        {
            DraftStatus::SentBack
        }
        Some(reason) => DraftStatus::Rejected(reason),
        None => {
            let draft = Draft {
                also_supersedes: category.map(|(id, _)| id),
                ..Draft::new(location.clone(), snapshot.clone(), &proposer)
            };
            submit(&writer, &ledger, draft, continued)?
        }
    };
    Ok(Revision {
        folder,
        snapshot,
        status,
        last_round,
    })
}

/// The version that a change applies to, and the proposal that it continues, if any.
fn starting_point<'l>(
    workspace: &Workspace,
    ledger: &'l Ledger,
    location: &Location,
) -> Result<(Snapshot, Option<&'l Proposal>)> {
    let live = read_if_present(location).unwrap_or_default();
    let latest = ledger.latest_proposal_at(&location.path);
    // After a rejection an agent rewrites one file and assumes that the others are still there.
    let continued = latest.filter(|latest| match ledger.outcome(latest.id) {
        _ if latest.is_removal() => false,
        Outcome::Open => true,
        outcome if outcome.round().is_some() => true,
        outcome => live.entries().is_empty() && !outcome.is_approval(),
    });
    match continued {
        Some(continued) => Ok((workspace.store.snapshot(continued.digest)?, Some(continued))),
        None => Ok((live.without_link_targets(), None)),
    }
}

/// Finds an open proposal for a parent folder that has no `SKILL.md`, and so was a category and not
/// a skill. Returns its id, and those of its files that lie in `location`.
fn parent_without_skill(
    workspace: &Workspace,
    ledger: &Ledger,
    location: &Location,
) -> Result<Option<(i64, Snapshot)>> {
    let is_above = |open: &&Proposal| {
        open.location.path != location.path && location.path.starts_with(&open.location.path)
    };
    let Some(outer) = ledger.open_proposals().find(is_above) else {
        return Ok(None);
    };
    let whole = workspace.store.snapshot(outer.digest)?;
    let below = location.path.strip_prefix(&outer.location.path);
    let prefix = names::to_text(below.unwrap_or(&location.path)) + "/";
    let inside = (whole.entries().iter())
        .filter_map(|(path, entry)| Some((path.strip_prefix(&prefix)?.to_owned(), entry.clone())));
    Ok((!outer.location.can_hold(&whole)).then(|| (outer.id, Snapshot::new(inside.collect()))))
}

/// Whether the skill has since been proposed some other way, which retires the draft.
fn is_outdated(ledger: &Ledger, last: &Proposal) -> bool {
    let is_newer =
        |one: &Proposal| one.id > last.id && one.location.path.starts_with(&last.location.path);
    ledger.proposals.iter().any(is_newer)
}

fn rejection_of(ledger: &Ledger, location: &Location, snapshot: &Snapshot) -> Option<String> {
    let latest = ledger.latest_proposal_at(&location.path)?;
    match ledger.outcome(latest.id) {
        outcome @ Outcome::Decided(decision, _) if !outcome.is_approval() => {
            (latest.digest == snapshot.digest()).then(|| decision.reason.clone())
        }
        _ => None,
    }
}

fn submit(
    writer: &Writer,
    ledger: &Ledger,
    mut draft: Draft,
    continues: Option<&Proposal>,
) -> Result<DraftStatus> {
    let is_on_disk = draft.proposal.base == Some(draft.proposal.digest);
    // A merge starts from what the draft started from, or it would revert edits made on disk since.
    if let Some(earlier) = continues {
        draft.base = None;
        draft.proposal.base = match is_installed(ledger, earlier) {
            true => Some(earlier.digest),
            false => earlier.base,
        };
    }
    Ok(match proposals::submit_with(writer, &[draft])?[..] {
        [Receipt::Staged(Some(id), _) | Receipt::AlreadyQueued(id)] if !is_on_disk => {
            DraftStatus::Queued(id)
        }
        _ => DraftStatus::Unchanged,
    })
}

fn is_edited(last: &Proposal, found: &Snapshot) -> bool {
    found.digest() != last.digest && !found.entries().is_empty()
}

fn propose_if_edited(
    writer: &Writer,
    ledger: &Ledger,
    last: &Proposal,
    found: &Snapshot,
) -> Result<()> {
    if is_edited(last, found) && !is_outdated(ledger, last) {
        let proposer = Proposer {
            by: last.by.clone(),
            reason: last.reason.clone(),
            source: last.source.clone(),
        };
        let draft = Draft::new(last.location.clone(), found.clone(), &proposer);
        submit(writer, ledger, draft, Some(last))?;
    }
    Ok(())
}

/// For each draft folder, the last proposal that came from it.
fn last_of_each<'l>(
    workspace: &Workspace,
    ledger: &'l Ledger,
) -> impl Iterator<Item = &'l Proposal> {
    let drafts = workspace.store.drafts();
    let is_in_drafts =
        |folder: PathBuf| fs::without_dots(&folder).starts_with(&drafts) && folder != drafts;
    let proposals = ledger.proposals.iter();
    let from_drafts = proposals.filter(|proposal| is_in_drafts(names::to_path(&proposal.source)));
    let latest: BTreeMap<_, _> = from_drafts
        .map(|proposal| (&proposal.source, proposal))
        .collect();
    latest.into_values()
}

/// The draft folders that can be deleted: their skill was installed, and they hold nothing else.
pub fn finished(workspace: &Workspace, ledger: &Ledger) -> Vec<PathBuf> {
    let installed = last_of_each(workspace, ledger).filter(|last| is_installed(ledger, last));
    let if_unedited = |last: &Proposal| {
        let folder = names::to_path(&last.source);
        let found = read(&folder).ok()?;
        // A digest leaves out such things as `.git`.
        let is_all_installed = found.digest() == last.digest && found.disk.by_products.is_empty();
        (folder.is_dir() && is_all_installed).then_some(folder)
    };
    installed.filter_map(if_unedited).collect()
}

/// Proposes the edits that were made directly in draft folders. Returns a message for each failure.
pub fn sweep(workspace: &Workspace) -> Vec<String> {
    let drafts = workspace.store.drafts();
    let ledger = drafts.is_dir().then(|| workspace.store.ledger().ok());
    let ledger = ledger.flatten().unwrap_or_default();
    let sweep_one = |last: &Proposal| {
        let folder = names::to_path(&last.source);
        if is_outdated(&ledger, last) || !is_edited(last, &read(&folder)?) {
            return Ok(());
        }
        // A hook may have been halfway through, so look again with the lock held.
        let writer = workspace.store.writer()?;
        let ledger = writer.ledger()?;
        let now = (ledger.proposals.iter()).rfind(|one| one.source == last.source);
        propose_if_edited(&writer, &ledger, now.unwrap_or(last), &read(&folder)?)
    };
    let failures = last_of_each(workspace, &ledger).filter_map(|last| sweep_one(last).err());
    failures.map(|error| error.message).collect()
}
