//! `skillvet gc`: frees what the store no longer needs and, on request, the files behind the
//! history.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::catalog::Workspace;
use crate::error::{Code, Context, Result};
use crate::intake::drafts;
use crate::item::Skill;
use crate::snapshot::{Digest, Snapshot};
use crate::store::records::{Action, Effect, Proposal};
use crate::store::{Ledger, Outcome, Store, Unreferenced};
use crate::sys::{fs, names, transfer};
use crate::tree::{self, Links};

/// The name under `kept/` of the folder that is being deleted.
const BEING_DELETED: &str = "dropped.partial";

/// How much of the history keeps its files. The list of decisions always stays.
#[derive(Debug, Clone, Copy)]
pub enum Retention {
    Everything,
    /// Only decisions after this time, in Unix seconds.
    After(i64),
}

impl Retention {
    fn keeps_files_from(self, moment: i64) -> bool {
        !matches!(self, Retention::After(limit) if moment <= limit)
    }
}

#[derive(Debug, Default)]
pub struct Garbage {
    pub stored: Unreferenced,
    pub folders: Vec<PathBuf>,
    pub folder_bytes: u64,
    pub cache_bytes: u64,
    /// Reported, and not deleted unless the user names them.
    pub unknown: Vec<UnknownFolder>,
}

/// A kept folder that no decision refers to. It holds work saved from an interrupted decision, or
/// the database was restored from a backup older than the folder.
#[derive(Debug)]
pub struct UnknownFolder {
    pub name: String,
    pub path: PathBuf,
    /// The skill in it, if it is one.
    pub skill: Option<String>,
    pub bytes: u64,
}

/// What to delete besides the unreferenced content.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub retain: Retention,
    /// The names of unknown folders.
    pub unknown: &'a [String],
}

impl Garbage {
    pub fn bytes(&self) -> u64 {
        self.stored.bytes + self.folder_bytes + self.cache_bytes
    }
}

/// Says what `collect` would free.
pub fn find(workspace: &Workspace, request: Request) -> Result<Garbage> {
    let (store, retain) = (&workspace.store, request.retain);
    // A damaged store could report needed files as unreferenced.
    store.check_integrity()?;
    let mut garbage = Garbage {
        cache_bytes: fs::tree_size(&store.findings_cache()) + fs::tree_size(&store.model_cache()),
        ..Garbage::default()
    };
    let ledger = store.ledger()?;
    if store.exists() {
        garbage.stored = store.unreferenced(&needed_versions(&ledger, retain))?;
        garbage.folders = unneeded_kept_folders(workspace, &ledger, retain);
        garbage.folders.extend(drafts::finished(workspace, &ledger));
    }
    garbage.unknown = unknown_folders(&workspace.store, &ledger)?;
    for name in request.unknown {
        let is_named = |found: &UnknownFolder| found.name == *name || found.path == Path::new(name);
        let position = garbage.unknown.iter().position(is_named).ok_or_else(|| {
            let problem = format!("`{name}` is not one of the store's unknown folders");
            Code::NotFound.because(format!("{problem}; `skillvet gc --dry-run` lists them"))
        })?;
        garbage.folders.push(garbage.unknown.remove(position).path);
    }
    let sizes = garbage.folders.iter().map(|folder| fs::tree_size(folder));
    garbage.folder_bytes = sizes.sum();
    Ok(garbage)
}

pub fn collect(workspace: &Workspace, request: Request) -> Result<Garbage> {
    let store = &workspace.store;
    let writer = store.exists().then(|| store.writer()).transpose()?;
    let garbage = find(workspace, request)?;
    store
        .drop_cache()
        .context("remove", &store.findings_cache())?;
    fs::remove_tree(&store.model_cache()).context("remove", &store.model_cache())?;
    let being_deleted = store.kept(BEING_DELETED);
    fs::remove_tree(&being_deleted).context("remove", &being_deleted)?;
    for folder in garbage.folders.iter().filter(|one| fs::is_present(one)) {
        // Renaming first means that an undo never finds a half-deleted folder.
        let remove = || {
            fs::create_private_folder(&store.kept(""))?;
            let is_renamed = transfer::try_rename(folder, &being_deleted)?;
            fs::remove_tree(if is_renamed { &being_deleted } else { folder })
        };
        remove().context("remove", folder)?;
    }
    if let Some(writer) = writer {
        writer.delete_unreferenced(&garbage.stored)?;
    }
    Ok(garbage)
}

/// Whether undoing a decision would bring back trust or a proposal whose files are gone.
pub fn undo_needs_dropped_files(workspace: &Workspace, ledger: &Ledger, id: i64) -> bool {
    let (mut undone, no_history) = (ledger.if_undone(id), Retention::After(i64::MAX));
    // A skill that is disabled again is stored as it is then.
    undone.disabled.clear();
    let [versions_now, versions] = [ledger, &undone].map(|one| needed_versions(one, no_history));
    (versions.difference(&versions_now)).any(|version| workspace.store.has_dropped(*version))
}

/// The actions that can still be undone, and those that disabled a skill.
fn needed_actions(ledger: &Ledger, retain: Retention) -> impl Iterator<Item = &Action> {
    let decisions = ledger.decisions.iter();
    let retained = decisions.filter(move |decision| retain.keeps_files_from(decision.at));
    let disabling = ledger.disabled.iter().map(|disabled| &disabled.action);
    retained
        .flat_map(|decision| &decision.actions)
        .chain(disabling)
}

fn needed_versions(ledger: &Ledger, retain: Retention) -> HashSet<Digest> {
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
                Effect::Trust { digest, .. }
                | Effect::Reject { digest }
                | Effect::SendBack { digest, .. } => needed.insert(*digest),
                Effect::Close { proposal } | Effect::Fulfil { proposal } => {
                    closed.insert(*proposal)
                }
                _ => false,
            };
        }
    }
    let proposals = ledger.proposals.iter();
    let latest: HashMap<&Path, i64> = proposals
        .map(|one| (one.location.path.as_path(), one.id))
        .collect();
    for proposal in &ledger.proposals {
        let is_in_history = retain.keeps_files_from(proposal.at) || closed.contains(&proposal.id);
        // An agent's next write to a skill starts from its latest proposal, whatever became of it.
        let is_needed = latest[proposal.location.path.as_path()] == proposal.id
            || match ledger.outcome(proposal.id) {
                Outcome::Open => true,
                Outcome::Superseded(_) => !ledger.is_replaced_for_good(proposal.id),
                _ => is_in_history,
            };
        let outcome = ledger.outcome(proposal.id);
        let is_sent_back =
            latest[proposal.location.path.as_path()] == proposal.id && outcome.round().is_some();
        if is_sent_back || matches!(outcome, Outcome::Open) {
            needed.extend(ledger.thread_before(proposal).versions());
            needed.extend(outcome.round().map(|round| round.digest));
        }
        // The next round is merged with a reviewer's edit, starting from the version before it.
        if proposal.is_edit && (is_sent_back || matches!(outcome, Outcome::Open)) {
            let is_original = |one: &&Proposal| {
                one.id < proposal.id && !one.is_edit && one.location.path == proposal.location.path
            };
            needed.extend(
                ledger
                    .proposals
                    .iter()
                    .rfind(is_original)
                    .map(|one| one.digest),
            );
        }
        if is_needed {
            needed.extend(proposal.base.into_iter().chain([proposal.digest]));
        }
    }
    needed
}

fn kept_names<'l>(actions: impl Iterator<Item = &'l Action>) -> impl Iterator<Item = &'l str> {
    actions.filter_map(Action::kept)
}

fn all_kept_names(ledger: &Ledger) -> BTreeSet<&str> {
    kept_names(needed_actions(ledger, Retention::Everything)).collect()
}

fn unneeded_kept_folders(
    workspace: &Workspace,
    ledger: &Ledger,
    retain: Retention,
) -> Vec<PathBuf> {
    let needed: HashSet<&str> = kept_names(needed_actions(ledger, retain))
        .flat_map(|name| [name, ledger.kept_as(name)])
        .collect();
    let names = all_kept_names(ledger).into_iter();
    let spare = names.filter(|name| !needed.contains(name));
    let folders = spare.map(|name| workspace.store.kept(name));
    folders.filter(|folder| fs::is_present(folder)).collect()
}

pub fn unknown_folders(store: &Store, ledger: &Ledger) -> Result<Vec<UnknownFolder>> {
    let known = all_kept_names(ledger);
    let journals = store.journals()?;
    let stages = journals.iter().flat_map(|journal| &journal.stages);
    let is_unknown = |name: &String| {
        name != BEING_DELETED
            && !known.contains(name.as_str())
            && !stages.clone().any(|stage| name.contains(&stage.name))
    };
    let describe = |name: String| {
        let path = store.kept("").join(names::to_path(&name));
        let found = Some(tree::read(&path, Links::NeverFollow)).filter(Snapshot::has_main_file);
        UnknownFolder {
            skill: found.map(|found| Skill::parse(&found).name("a skill")),
            bytes: fs::tree_size(&path),
            name,
            path,
        }
    };
    let listed = fs::names_in(&store.kept(""))
        .unwrap_or_default()
        .into_iter();
    let listed = listed.map(|name| names::to_text(Path::new(&name)));
    Ok(listed.filter(is_unknown).map(describe).collect())
}
