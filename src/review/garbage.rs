//! Frees space in the store: what no history needs, and on request the history's own files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::drafts;
use crate::catalog::Workspace;
use crate::error::{Code, Doing, Result};
use crate::snapshot::Digest;
use crate::store::records::{Action, Effect};
use crate::store::{Ledger, Outcome, Surplus, Writer};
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
    find_with(workspace, sound_store(workspace)?.as_ref(), retain)
}

pub fn collect(workspace: &Workspace, retain: Retain) -> Result<Garbage> {
    let store = &workspace.store;
    let writer = sound_store(workspace)?;
    let garbage = find_with(workspace, writer.as_ref(), retain)?;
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

/// Only a store that is whole can tell what it needs.
fn sound_store(workspace: &Workspace) -> Result<Option<Writer>> {
    let store = &workspace.store;
    store.check_integrity()?;
    let writer = store.exists().then(|| store.writer()).transpose()?;
    match writer.as_ref().map(Writer::journal).transpose()?.flatten() {
        Some(_) => Err(Code::Busy.because("a decision is unfinished; try again")),
        None => Ok(writer),
    }
}

fn find_with(workspace: &Workspace, writer: Option<&Writer>, retain: Retain) -> Result<Garbage> {
    let store = &workspace.store;
    let mut garbage = Garbage {
        cache_bytes: fs::tree_size(&store.findings_cache()) + fs::tree_size(&store.opinions()),
        ..Garbage::default()
    };
    if let Some(writer) = writer {
        let ledger = writer.ledger()?;
        garbage.stored = writer.surplus(&needed_versions(&ledger, retain))?;
        garbage.folders = spare_kept_folders(workspace, &ledger, retain);
        garbage.folders.extend(drafts::spent(workspace, &ledger));
        garbage.folder_bytes = garbage
            .folders
            .iter()
            .map(|folder| fs::tree_size(folder))
            .sum();
    }
    Ok(garbage)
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

fn spare_kept_folders(workspace: &Workspace, ledger: &Ledger, retain: Retain) -> Vec<PathBuf> {
    let kept_by = |action: &Action| {
        Some(
            workspace
                .store
                .kept(action.written.as_ref()?.kept.as_ref()?),
        )
    };
    let needed: HashSet<PathBuf> = needed_actions(ledger, retain).filter_map(kept_by).collect();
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
