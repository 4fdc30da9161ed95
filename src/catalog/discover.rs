//! Finds the items in a workspace's roots, and notes what was skipped.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Installation, Workspace};
use crate::clients::plugins::{self, Installed};
use crate::clients::{self, Root, Scope, origins, switches};
use crate::error::{Code, Result};
use crate::item::ItemKind;
use crate::sys::fs;
use crate::text::human;
use crate::tree::{Finder, Found, Location, Routes, Skipped, Tree, nested_roots};

/// A preview looks at this many folders in each root, and at this many names in each folder.
const PREVIEW_LIMIT: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct Discovery {
    /// Sorted by real path.
    pub installations: Vec<Arc<Installation>>,
    /// The files that may register MCP servers.
    pub configs: Vec<Root>,
    /// What clients obey here and skillvet does not review.
    pub unreviewed: Vec<PathBuf>,
    /// What was skipped, and why.
    pub notes: Vec<String>,
    /// The real folders that were searched and are not skills.
    pub folders: BTreeSet<PathBuf>,
    /// Paths whose appearance or removal would change the result.
    pub watched_paths: BTreeSet<PathBuf>,
    /// Roots that are absent or unreadable, with the cause.
    pub unreachable: BTreeMap<PathBuf, String>,
}

impl Discovery {
    /// Fails if a root could not be read, which would otherwise look like an empty one.
    pub fn check_roots_were_read(&self, is_removed: impl Fn(&Path) -> bool) -> Result<()> {
        match self.unreachable.iter().find(|(root, _)| !is_removed(root)) {
            Some((root, cause)) => {
                Err(Code::NotFound.because(format!("{} cannot be read: {cause}", root.display())))
            }
            None => Ok(()),
        }
    }

    /// What is skipped by the dozen gets one note for all.
    fn note_all_skipped(&mut self, workspace: &Workspace, skipped: Vec<(PathBuf, Skipped)>) {
        for (why, phrase) in [
            (
                Skipped::OtherDependencies,
                "Dependencies are not searched unless you name their folder",
            ),
            (
                Skipped::OtherFile,
                "Files that are neither commands nor agents are not reviewed",
            ),
        ] {
            let alike = skipped.iter().filter(|(_, other)| *other == why);
            let paths: BTreeSet<String> =
                alike.map(|(path, _)| workspace.env.shorten(path)).collect();
            if !paths.is_empty() {
                self.notes
                    .push(format!("{phrase}: {}", human::some_of(paths, 3)));
            }
        }
        for (path, why) in skipped {
            if !matches!(why, Skipped::OtherDependencies | Skipped::OtherFile) {
                self.note_skipped(workspace, path, why);
            }
        }
    }

    fn note_skipped(&mut self, workspace: &Workspace, path: PathBuf, why: Skipped) {
        if why != Skipped::AbsentRoot {
            self.note(workspace, &path, &why.to_string());
        } else if workspace.config.roots.contains(&path) {
            let advice = format!("{why}; check `roots` in the config");
            self.note(workspace, &path, &advice);
        }
        match why {
            Skipped::AbsentRoot => self.unreachable.insert(path, "it is not there".into()),
            Skipped::UnreadableRoot(cause) => self.unreachable.insert(path, cause.to_string()),
            _ => None,
        };
    }

    fn note(&mut self, workspace: &Workspace, path: &Path, what: &str) {
        let note = format!("{} {what}", workspace.env.shorten(path));
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn add_config_files(&mut self, workspace: &Workspace) {
        for file in &workspace.config_files {
            let path = &file.path;
            if path.is_file() {
                self.configs.push(file.clone());
            } else if path.extension().is_some() && fs::is_present(path) {
                self.note(workspace, path, "is not a regular file, so it was not read");
            }
        }
        self.configs.sort_by(|a, b| a.path.cmp(&b.path));
        self.configs.dedup_by(|a, b| a.path == b.path);
    }

    /// The installations that `other` lacks, or has in another form.
    pub fn installations_not_in(
        &self,
        other: &Discovery,
    ) -> impl Iterator<Item = &Arc<Installation>> {
        let others = &other.installations;
        self.installations.iter().filter(|own| {
            let found = others.binary_search_by_key(&&own.location.path, |one| &one.location.path);
            !found.is_ok_and(|index| others[index] == **own)
        })
    }
}

/// Finds everything in view: the roots, the settings files, and the roots of a repository's packages.
pub fn search_view(workspace: &Workspace) -> Discovery {
    let mut roots = [&workspace.roots[..], &workspace.config_files].concat();
    let mut cut_short = None;
    if let Some(top) = &workspace.repository {
        let (nested, is_whole) = nested_roots::below(&top.path);
        let others = nested
            .into_iter()
            .filter(|path| roots.iter().all(|root| root.path != *path));
        roots.extend(
            others
                .map(|path| workspace.root_at(path))
                .collect::<Vec<_>>(),
        );
        cut_short = (!is_whole).then_some(&top.path);
    }
    let mut discovery = search(workspace, &roots);
    discovery.add_config_files(workspace);
    if let Some(top) = cut_short {
        let limit = human::number(nested_roots::MAX_FOLDERS);
        let what = format!(
            "was searched for its packages' roots only as far as {limit} folders; name it to search it all"
        );
        discovery.note(workspace, top, &what);
    }
    if workspace.roots == workspace.known_roots {
        discovery.unreviewed = clients::unreviewed_paths(&workspace.env);
    }
    discovery
}

pub fn search(workspace: &Workspace, roots: &[Root]) -> Discovery {
    let installed = plugins::installed(&workspace.env, &workspace.known_roots);
    search_with(workspace, roots, installed, None)
}

/// Some of the items, to show while `search_view` runs. Plugins wait for that, since it takes all
/// of a client's records to know which are installed.
pub fn preview(workspace: &Workspace) -> Discovery {
    let mut roots = workspace.roots.clone();
    roots.retain(|root| root.scope != Scope::Plugin);
    Discovery {
        installations: search_with(workspace, &roots, Installed::default(), Some(PREVIEW_LIMIT))
            .installations,
        ..Discovery::default()
    }
}

fn search_with(
    workspace: &Workspace,
    roots: &[Root],
    installed: Installed,
    limit: Option<usize>,
) -> Discovery {
    let tree = Tree::on_disk();
    let mut finder = Finder::new(&tree, Routes::First).knowing(&installed.plugins);
    if let Some(limit) = limit {
        finder = finder.limited_to(limit);
    }
    let mut stale = 0;
    let is_excluded = |route: &Path, real: &Path, is_linked: bool| {
        let is_stale = !is_linked && installed.stale.contains(real);
        stale += usize::from(is_stale);
        is_stale || (is_skillvets_own(workspace, real) && !is_loaded(workspace, route))
    };
    let found = finder.excluding(is_excluded).search(roots);
    let mut discovery = Discovery::of(workspace, found, installed);
    if stale > 0 {
        let versions = human::count(stale, "superseded plugin version");
        discovery.notes.push(format!("{versions} not listed"));
    }
    discovery
}

impl Discovery {
    fn of(workspace: &Workspace, found: Found, installed: Installed) -> Discovery {
        let mut discovery = Discovery {
            configs: found.configs,
            folders: found.folders,
            watched_paths: found.watched_paths,
            ..Discovery::default()
        };
        discovery.note_all_skipped(workspace, found.skipped);
        let mut records = installed.records;
        let switches: Arc<[_]> = switches::read(&workspace.env, &mut records).into();
        if workspace.roots.starts_with(&workspace.known_roots) {
            discovery.notes.extend(installed.problems);
            let spellings = |file: &PathBuf| [fs::real_location(file), fs::real_path(file)];
            discovery
                .watched_paths
                .extend(records.iter().flat_map(spellings));
        }
        let mut origins = origins::Records::new(&workspace.env);
        for location in found.items.into_values() {
            if location.kind == ItemKind::Config && workspace.read_if_present(&location).is_none() {
                // It is no item now, and a save may make it one.
                discovery.watched_paths.insert(location.path);
                continue;
            }
            let mut installation = Installation::at(workspace, location);
            installation.switches = switches.clone();
            if installation.location.kind == ItemKind::Skill && installation.scope != Scope::Plugin
            {
                let Location { root, route, .. } = &installation.location;
                let is_users = installation
                    .client_routes
                    .iter()
                    .any(|route| route.scope == Scope::User);
                installation.origin = origins.origin_of(root, route, is_users).map(Arc::new);
            }
            if let Some(neighbour) = discovery.installations.last() {
                installation = installation.reusing_data_of(neighbour);
            }
            discovery.installations.push(Arc::new(installation));
        }
        discovery.watched_paths.extend(origins.files);
        discovery
    }
}

/// Whether this is one of skillvet's own folders, whose skills are not installed.
fn is_skillvets_own(workspace: &Workspace, real: &Path) -> bool {
    let mut inboxes = workspace.config.inbox.as_slice().iter();
    real == workspace.store.kept("") || inboxes.any(|inbox| inbox == real)
}

/// Whether a client loads skills from `route`. If so it is searched, even if it is one of
/// skillvet's folders.
fn is_loaded(workspace: &Workspace, route: &Path) -> bool {
    workspace.is_in_client_root(route) || !clients::loading_by_name(route).is_empty()
}
