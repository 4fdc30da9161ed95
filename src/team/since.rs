//! `--since`: reviews a branch by trusting the skills of a git revision in a temporary store.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::clone_differences::CloneDifferences;
use crate::catalog::{Entry, Since, Status, Workspace, lineage, name_of};
use crate::error::{Code, Context, Result};
use crate::item::{self, ItemKind};
use crate::scan::{Category, Finding};
use crate::snapshot::Snapshot;
use crate::store::records::{Action, Decision, Effect, Kind, Level, Via};
use crate::store::{Ledger, Store};
use crate::sys::git::{self, Checkout};
use crate::sys::scratch::Scratch;
use crate::sys::{self, fs};
use crate::text::human;
use crate::tree::{Finder, Found, Location, Routes, Tree};

pub struct Branch {
    pub workspace: Workspace,
    /// The top of the repository.
    pub top: PathBuf,
    /// The current roots that exist at the revision and not on disk.
    pub removed_roots: Vec<PathBuf>,
    /// Holds the store, and removes it when dropped.
    _scratch: Scratch,
}

pub fn commit_named(folder: &Path, revision: &str) -> Result<String> {
    git::check_is_usable(folder).context("use", folder)?;
    git::commit_of(folder, revision).ok_or_else(|| {
        Code::NotFound.because(format!(
            "git knows no commit `{revision}` in {}; in a shallow clone, fetch it first",
            folder.display()
        ))
    })
}

/// With no `paths`, it covers the whole checkout around the working directory.
pub fn open(workspace: &Workspace, revision: &str, paths: &[PathBuf]) -> Result<Branch> {
    let env = &workspace.env;
    let first = paths
        .first()
        .map_or(env.cwd.clone(), |path| env.absolute(path));
    let top = checkout_around(&first, &env.cwd)?;
    let whole = [top.clone()];
    let mut view = workspace.viewing(if paths.is_empty() { &whole } else { paths })?;
    if let Some(root) = view.roots.iter().find(|root| !root.real.starts_with(&top)) {
        let (path, top) = (root.path.display(), top.display());
        return Err(Code::Usage.because(format!("{path} is not in {top}; name one repository")));
    }
    let named = commit_named(&top, revision)?;
    let commit = git::fork_point(&top, &named).unwrap_or(named);
    let scratch = Scratch::named("skillvet-since-")?;
    view.store = Store::at(scratch.path());
    view.config.inbox = Default::default();
    let tree = Tree::at_commit(&top, &commit).context("read", &top)?;
    let roots = [&view.roots[..], &view.config_files].concat();
    let search = |tree: &Tree| Finder::new(tree, Routes::PerClient).search(&roots);
    let earlier = search(&tree);
    let new_links = links_gained(&earlier, search(&Tree::on_disk()));
    let mut earlier = earlier.items;
    let mut git = CloneDifferences::below(&top);
    // A new link exposes the whole skill to another client, so the whole skill counts as new.
    earlier.retain(|path, _| !new_links.contains_key(path));
    earlier.retain(|path, _| fs::is_present(path) || !git.is_omitted(path));
    let since = Since {
        revision: revision.into(),
        commit,
        new_links,
    };
    trust_all(&view, &since, &read_all(&view, &tree, earlier)?)?;
    view.since = Some(since);
    let roots = view.roots.iter().map(|root| root.path.clone());
    let is_removed = |root: &PathBuf| !root.exists() && tree.follow(root).is_some();
    Ok(Branch {
        removed_roots: roots.filter(is_removed).collect(),
        workspace: view,
        top,
        _scratch: scratch,
    })
}

impl Branch {
    /// Copies the approvals made on the branch into the user's own store, and returns their paths.
    pub fn keep_approvals(&self, own: &Workspace) -> Result<Vec<PathBuf>> {
        let (store, ledger) = (&self.workspace.store, self.workspace.store.ledger()?);
        let mut approvals: Vec<Decision> = ledger
            .in_force()
            .filter(|one| matches!(one.kind, Kind::Approve | Kind::Accept))
            .cloned()
            .collect();
        if approvals.is_empty() {
            return Ok(Vec::new());
        }
        approvals.reverse();
        let writer = own.store.writer()?;
        let own_ledger = writer.ledger()?;
        writer.atomically(|| {
            for decision in &mut approvals {
                for action in &mut decision.actions {
                    action.identity = lineage::identify(own, &own_ledger, &action.location);
                    action
                        .after
                        .into_iter()
                        .try_for_each(|digest| writer.save(&store.snapshot(digest)?))?;
                }
                writer.add_decision(decision)?;
            }
            Ok(())
        })?;
        let actions = approvals
            .iter()
            .filter(|one| one.kind == Kind::Approve)
            .flat_map(|one| &one.actions);
        Ok(actions.map(|action| action.location.path.clone()).collect())
    }
}

/// The top of the repository that holds `path`. For a submodule, that is the outer repository if
/// the user is in it.
fn checkout_around(path: &Path, cwd: &Path) -> Result<PathBuf> {
    let real = fs::real_path(path);
    let Some(innermost) = Checkout::containing(&real) else {
        let problem = "is not in a git repository, which --since needs";
        return Err(Code::Usage.because(format!("{} {problem}", path.display())));
    };
    let outer = Checkout::containing(&fs::real_path(cwd))
        .filter(|outer| *outer != innermost && outer.has_in_submodule(&real));
    Ok(outer.unwrap_or(innermost).top)
}

fn links_gained(earlier: &Found, now: Found) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let gained = |(path, aliases): (PathBuf, BTreeSet<PathBuf>)| {
        let new = aliases.difference(earlier.aliases.get(&path)?);
        let new: Vec<PathBuf> = new.cloned().collect();
        (!new.is_empty()).then_some((path, new))
    };
    now.aliases.into_iter().filter_map(gained).collect()
}

/// Names the new links that make a skill count as new, though the revision has it.
pub fn link_phrase(view: &Workspace, entry: &Entry) -> Option<String> {
    let links = view.since.as_ref()?.new_links.get(entry.path())?;
    let links = links.iter().map(|link| view.env.shorten(link));
    Some(format!("now also at {}", human::some_of(links, 4)))
}

fn read_all(
    view: &Workspace,
    tree: &Tree,
    skills: BTreeMap<PathBuf, Location>,
) -> Result<Vec<(Location, Snapshot)>> {
    let read = |(path, location): (PathBuf, Location)| {
        let snapshot = view.read_in(tree, &location);
        let snapshot = snapshot.context("read an earlier version of", &path)?;
        // A link's target that could not be read must not count as trusted.
        let mut entries = snapshot.entries().clone();
        entries.values_mut().for_each(|entry| entry.unread = None);
        entries.retain(|_, entry| entry.link.is_some() || entry.file.is_some());
        Ok((location, Snapshot::new(entries)))
    };
    let mut items: Vec<(Location, Snapshot)> =
        skills.into_par_iter().map(read).collect::<Result<_>>()?;
    items.retain(|(location, snapshot)| {
        location.kind != ItemKind::Config || !snapshot.entries().is_empty()
    });
    Ok(items)
}

fn trust_all(view: &Workspace, since: &Since, skills: &[(Location, Snapshot)]) -> Result<()> {
    let ledger = Ledger::default();
    let trust = |(location, snapshot): &(Location, Snapshot)| {
        let name = name_of(location, &item::Skill::parse(snapshot));
        let identity = lineage::identify(view, &ledger, location);
        let (digest, level) = (snapshot.digest(), Level::Baseline);
        let effects = vec![Effect::Trust { digest, level }];
        Action {
            before: Some(digest),
            after: Some(digest),
            ..Action::new(&name, identity, location.clone(), effects)
        }
    };
    let decision = Decision {
        id: 0,
        kind: Kind::Baseline,
        at: sys::now(),
        by: "git".into(),
        via: Via::Script,
        cwd: view.env.cwd.clone(),
        reason: format!("as in {} ({})", since.revision, since.commit),
        undoes: None,
        actions: skills.iter().map(trust).collect(),
        role: None,
        knows_all_kinds: true,
    };
    let writer = view.store.writer()?;
    writer.atomically(|| {
        skills
            .iter()
            .try_for_each(|(_, snapshot)| writer.save(snapshot))?;
        writer.add_decision(&decision).map(drop)
    })
}

/// The entries that differ from the revision, each with only the findings that it has gained.
pub fn only_changes(view: &Workspace, entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let mut news = Vec::new();
    for mut entry in entries {
        let earlier = match (entry.status, entry.trusted) {
            (Status::Baseline, _) => continue,

            (_, Some(digest)) => {
                Some(view.scan(&view.store.snapshot(digest)?, &entry.installation))
            }
            (_, None) => None,
        };
        if let Some(earlier) = earlier {
            let kind = entry.kind();
            let identity = |finding: &Finding| identity(kind, finding);
            let known: HashSet<String> = earlier.findings.iter().map(identity).collect();
            // Cross-skill findings cannot be compared, since they are not computed for the
            // revision.
            Arc::make_mut(&mut entry.report).findings.retain(|finding| {
                !known.contains(&identity(finding)) && finding.category != Category::Catalog
            });
        }
        news.push(entry);
    }
    Ok(news)
}

/// The key by which findings are compared. A whole-file finding gets a new id with any edit, and
/// only a security finding should count as new for that.
fn identity(kind: ItemKind, finding: &Finding) -> String {
    match finding.span.is_some() || finding.category == Category::Security {
        true => finding.identity_in(kind),
        false => format!("{} {}", finding.file, finding.message),
    }
}
