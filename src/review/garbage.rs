//! Frees space in the store: what no history needs, and on request the history's own files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::drafts;
use crate::catalog::Workspace;
use crate::error::{Code, Doing, Result};
use crate::snapshot::Digest;
use crate::store::records::{Action, Effect};
use crate::store::{Ledger, Outcome, Surplus};
use crate::sys::{fs, platform};

/// How much of the history keeps its files. The list of decisions always stays.
#[derive(Debug, Clone, Copy)]
pub enum Retain {
    Everything,
    /// In Unix seconds.
    After(i64),
}

impl Retain {
    fn covers(self, moment: i64) -> bool {
        !matches!(self, Retain::After(limit) if moment <= limit)
    }
}

#[derive(Debug, Default)]
pub struct Garbage {
    pub stored: Surplus,
    pub folders: Vec<PathBuf>,
    pub folder_bytes: u64,
    pub cache_bytes: u64,
}

impl Garbage {
    pub fn bytes(&self) -> u64 {
        self.stored.bytes + self.folder_bytes + self.cache_bytes
    }
}

/// Says what `collect` would free.
pub fn find(workspace: &Workspace, retain: Retain) -> Result<Garbage> {
    let store = &workspace.store;
    // Only a store that is whole can tell what it needs.
    store.check_integrity()?;
    if store.has_unfinished_work()? {
        return Err(Code::Busy.because("a decision is unfinished; try again"));
    }
    let mut garbage = Garbage {
        cache_bytes: fs::tree_size(&store.findings_cache()) + fs::tree_size(&store.opinions()),
        ..Garbage::default()
    };
    if store.exists() {
        let ledger = store.ledger()?;
        garbage.stored = store.surplus(&needed_versions(&ledger, retain))?;
        garbage.folders = spare_kept_folders(workspace, &ledger, retain);
        garbage.folders.extend(drafts::spent(workspace, &ledger));
        let sizes = garbage.folders.iter().map(|folder| fs::tree_size(folder));
        garbage.folder_bytes = sizes.sum();
    }
    Ok(garbage)
}

pub fn collect(workspace: &Workspace, retain: Retain) -> Result<Garbage> {
    let store = &workspace.store;
    let writer = store.exists().then(|| store.writer()).transpose()?;
    let garbage = find(workspace, retain)?;
    store
        .drop_cache()
        .doing("remove", &store.findings_cache())?;
    fs::remove_tree(&store.opinions()).doing("remove", &store.opinions())?;
    for folder in &garbage.folders {
        // Half of a kept folder must not be there for an undo to put back.
        let doomed = store.kept("dropped.partial");
        fs::create_private_folder(&store.kept(""))
            .and_then(|()| fs::remove_tree(&doomed))
            .and_then(|()| match fs::is_present(folder) {
                true => fs::move_tree(folder, &doomed),
                false => Ok(()),
            })
            .and_then(|()| fs::remove_tree(&doomed))
            .doing("remove", folder)?;
    }
    if let Some(writer) = writer {
        writer.discard(&garbage.stored)?;
    }
    Ok(garbage)
}

/// Whether undoing a decision would bring back trust, a proposal or a disabled skill whose files
/// are gone.
pub(super) fn undo_needs_dropped_files(workspace: &Workspace, ledger: &Ledger, id: i64) -> bool {
    let (undone, no_history) = (ledger.if_undone(id), Retain::After(i64::MAX));
    let [versions_now, versions] = [ledger, &undone].map(|one| needed_versions(one, no_history));
    let [folders_now, folders] =
        [ledger, &undone].map(|one| needed_folders(workspace, one, no_history));
    (versions.difference(&versions_now)).any(|version| workspace.store.has_dropped(*version))
        || (folders.difference(&folders_now)).any(|folder| !folder.is_dir())
}

/// The actions that can still be undone, and those that disabled a skill.
fn needed_actions(ledger: &Ledger, retain: Retain) -> impl Iterator<Item = &Action> {
    let decisions = ledger.decisions.iter();
    let retained = decisions.filter(move |decision| retain.covers(decision.at));
    let disabling = ledger.shelved.values().map(|shelved| &shelved.action);
    retained
        .flat_map(|decision| &decision.actions)
        .chain(disabling)
}

fn needed_versions(ledger: &Ledger, retain: Retain) -> HashSet<Digest> {
    let trusted = ledger
        .lineages
        .values()
        .flat_map(|lineage| &lineage.trusted);
    let mut needed: HashSet<Digest> = trusted.map(|(digest, _)| *digest).collect();
    let mut closed = HashSet::new();
    for action in needed_actions(ledger, retain) {
        needed.extend([action.before, action.after].into_iter().flatten());
        for effect in &action.effects {
            match effect {
                Effect::Trust { digest, .. } | Effect::Reject { digest } => needed.insert(*digest),
                Effect::Close { proposal } | Effect::Fulfil { proposal } => {
                    closed.insert(*proposal)
                }
                _ => false,
            };
        }
    }
    let proposals = ledger.proposals.iter();
    let latest: HashMap<&Path, i64> = proposals
        .map(|one| (one.place.path.as_path(), one.id))
        .collect();
    for proposal in &ledger.proposals {
        let is_in_history = retain.covers(proposal.at) || closed.contains(&proposal.id);
        // An agent's next write to a skill starts from its latest proposal, whatever became of it.
        let is_needed = latest[proposal.place.path.as_path()] == proposal.id
            || match ledger.outcome(proposal.id) {
                Outcome::Open => true,
                Outcome::Superseded(_) => !ledger.is_replaced_for_good(proposal.id),
                _ => is_in_history,
            };
        if is_needed {
            needed.extend(proposal.base.into_iter().chain([proposal.digest]));
        }
    }
    needed
}

fn needed_folders(workspace: &Workspace, ledger: &Ledger, retain: Retain) -> HashSet<PathBuf> {
    needed_actions(ledger, retain)
        .filter_map(|action| action.written.as_ref()?.kept.as_ref())
        .map(|name| workspace.store.kept(name))
        .collect()
}

fn spare_kept_folders(workspace: &Workspace, ledger: &Ledger, retain: Retain) -> Vec<PathBuf> {
    let needed = needed_folders(workspace, ledger, retain);
    let is_spare = |folder: &PathBuf| {
        let is_unfinished_copy = folder.extension().is_some_and(|ending| ending == "partial");
        // A folder that no decision names may hold work that was saved from an interrupted one.
        let kept_at = folder
            .symlink_metadata()
            .map(|found| platform::changed_at(&found));
        is_unfinished_copy
            || (!needed.contains(folder) && kept_at.is_ok_and(|at| !retain.covers(at)))
    };
    let listed = workspace.store.kept("").read_dir().into_iter().flatten();
    let mut folders: Vec<PathBuf> = listed
        .flatten()
        .map(|found| found.path())
        .filter(is_spare)
        .collect();
    folders.sort();
    folders
}
