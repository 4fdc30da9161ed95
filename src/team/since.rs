//! Reviews a branch: a throwaway store trusts the skills of a revision, and the rest works as ever.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use tempfile::TempDir;

use crate::catalog::{Entry, Since, Status, Workspace, lineage};
use crate::error::{Code, Doing, Result};
use crate::scan::{Category, Finding, Report};
use crate::snapshot::{self, File, Keep, MAX_BYTES, Snapshot};
use crate::store::records::{Action, Decision, Effect, Kind, Level, Place, Via};
use crate::store::{Ledger, Store};
use crate::sys::git::{self, Checkout};
use crate::sys::{self, fs, names};
use crate::{skill, sources};

pub struct Branch {
    pub workspace: Workspace,
    /// Holds the store, and removes it when dropped.
    _scratch: TempDir,
}

pub fn commit_named(folder: &Path, revision: &str) -> Result<String> {
    git::commit_of(folder, revision).ok_or_else(|| {
        Code::NotFound.because(format!(
            "git knows no commit `{revision}` in {}; in a shallow clone, fetch it first",
            folder.display()
        ))
    })
}

/// With no `paths`, the whole checkout around the working directory is in view.
pub fn open(workspace: &Workspace, revision: &str, paths: &[PathBuf]) -> Result<Branch> {
    let env = &workspace.env;
    let first = paths
        .first()
        .map_or(env.cwd.clone(), |path| env.absolute(path));
    let top = checkout_around(&first)?;
    let whole = [top.clone()];
    let mut view = workspace.viewing(if paths.is_empty() { &whole } else { paths })?;
    if let Some(root) = view.roots.iter().find(|root| !root.real.starts_with(&top)) {
        let (path, top) = (root.path.display(), top.display());
        return Err(Code::Usage.because(format!("{path} is not in {top}; name one repository")));
    }
    let named = commit_named(&top, revision)?;
    let commit = git::fork_point(&top, &named).unwrap_or(named);
    let scratch = tempfile::tempdir().doing("create", &std::env::temp_dir())?;
    view.store = Store::at(&fs::real_path(scratch.path()));
    view.config.inbox = Default::default();
    let since = Since {
        revision: revision.into(),
        commit,
        top,
    };
    trust_all(&view, &since)?;
    view.since = Some(since);
    Ok(Branch {
        workspace: view,
        _scratch: scratch,
    })
}

fn checkout_around(path: &Path) -> Result<PathBuf> {
    let checkout = Checkout::containing(&fs::real_path(path));
    checkout.map(|checkout| checkout.top).ok_or_else(|| {
        let problem = "is not in a git repository, which --since needs";
        Code::Usage.because(format!("{} {problem}", path.display()))
    })
}

/// The outermost skills in view that the commit has, each with its place on disk.
fn skills_at(view: &Workspace, since: &Since) -> Result<Vec<(Place, Snapshot)>> {
    let paths = git::paths_in(&since.top, &since.commit).doing("read", &since.top)?;
    let main_files = paths
        .iter()
        .filter(|path| skill::is_main_file(snapshot::base_name(path)));
    let place_of = |folder: &str| {
        let path = fs::without_dots(&since.top.join(names::to_path(folder)));
        let root = view.roots.iter().find(|root| root.holds(&path))?;
        let below = names::to_text(path.strip_prefix(&root.real).ok()?);
        (!below.split('/').any(sources::is_pruned)).then(|| Place {
            route: path.clone(),
            root: root.path.clone(),
            links: Vec::new(),
            path,
        })
    };
    let mut folders: BTreeSet<&str> = main_files.map(|path| snapshot::parent(path)).collect();
    folders.retain(|folder| place_of(folder).is_some());
    let is_outermost = |folder: &&&str| {
        let mut above = snapshot::ancestors(folder).chain([""]);
        folder.is_empty() || !above.any(|above| folders.contains(above))
    };
    let read = |folder: &&str| {
        let place = place_of(folder).unwrap_or_default();
        let files = git::read_tree(&since.top, &since.commit, folder, MAX_BYTES);
        let entries = sources::entries_of(files.doing("read an earlier version of", &place.path)?);
        Ok((
            place,
            sources::without_by_products(entries.into_iter().collect()).0,
        ))
    };
    folders.par_iter().filter(is_outermost).map(read).collect()
}

fn trust_all(view: &Workspace, since: &Since) -> Result<()> {
    let skills = skills_at(view, since)?;
    let ledger = Ledger::default();
    let trust = |(place, snapshot): &(Place, Snapshot)| Action {
        name: skill::Skill::parse(snapshot).name(&names::file_name(&place.path)),
        identity: lineage::identify(view, &ledger, &place.path),
        place: place.clone(),
        before: Some(snapshot.digest()),
        after: Some(snapshot.digest()),
        effects: vec![Effect::Trust {
            digest: snapshot.digest(),
            level: Level::Baseline,
        }],
        written: None,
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
pub fn only_news(view: &Workspace, since: &Since, entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let mut news = Vec::new();
    for mut entry in entries {
        let earlier = match (entry.status, entry.trusted) {
            (Status::Baseline, _) => continue,
            (Status::Config, _) => config_report_at(view, since, entry.path()),
            (_, Some(digest)) => {
                Some(view.scan(&view.store.snapshot(digest, Keep::Scannable)?, &entry.site))
            }
            (_, None) => None,
        };
        if let Some(earlier) = earlier {
            let known: HashSet<String> = earlier.findings.iter().map(identity).collect();
            // A catalog finding is about the neighbours, which are not read at the revision.
            Arc::make_mut(&mut entry.report).findings.retain(|finding| {
                !known.contains(&identity(finding)) && finding.category != Category::Catalog
            });
        }
        if entry.status != Status::Config || !entry.report.findings.is_empty() {
            news.push(entry);
        }
    }
    Ok(news)
}

/// The id of a finding about a whole file changes with any edit, which is news only for a threat.
fn identity(finding: &Finding) -> String {
    match finding.span.is_some() || finding.category == Category::Security {
        true => finding.id.clone(),
        false => format!("{} {}", finding.file, finding.message),
    }
}

fn config_report_at(view: &Workspace, since: &Since, path: &Path) -> Option<Report> {
    let relative = names::to_text(path.strip_prefix(&since.top).ok()?);
    let file = File::new(git::read_file(&since.top, &since.commit, &relative)?, false);
    Some(
        view.book
            .scan_mcp_config(&names::file_name(path), Some(&file)),
    )
}
