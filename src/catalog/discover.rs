//! Finds the skills and MCP configs in a workspace's roots, and notes what was skipped.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Installation, Workspace};
use crate::clients::{self, Root, plugins};
use crate::error::{Code, Result};
use crate::store::STAGE_PREFIX;
use crate::sys::{fs, names};
use crate::text::human;
use crate::tree::{Finder, Routes, Skipped, Tree};

/// A preview looks at this many folders in each root, and at this many names in each folder.
const PREVIEW_LIMIT: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct Discovery {
    /// Sorted by real path.
    pub installations: Vec<Arc<Installation>>,
    pub configs: Vec<Root>,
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
            self.watched_paths
                .extend([path.clone(), fs::real_path(path)]);
            if path.is_file() {
                self.configs.push(file.clone());
            } else if fs::is_present(path) {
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

pub fn search(workspace: &Workspace, roots: &[Root]) -> Discovery {
    let tree = Tree::on_disk();
    search_with(Finder::new(&tree, Routes::First), workspace, roots)
}

/// Some of the skills, to show while `search` runs.
pub fn preview(workspace: &Workspace) -> Discovery {
    let tree = Tree::on_disk();
    let finder = Finder::new(&tree, Routes::First).limited_to(PREVIEW_LIMIT);
    Discovery {
        installations: search_with(finder, workspace, &workspace.roots).installations,
        ..Discovery::default()
    }
}

fn search_with(finder: Finder, workspace: &Workspace, roots: &[Root]) -> Discovery {
    let mut superseded = 0;
    let is_excluded = |route: &Path, real: &Path, is_linked: bool| {
        let is_old = is_superseded_plugin(workspace, real);
        superseded += usize::from(is_old);
        (is_old && !is_linked)
            || (is_skillvets_own(workspace, real) && !is_loaded(workspace, route))
    };
    let found = finder.excluding(is_excluded).search(roots);
    let mut discovery = Discovery {
        configs: found.configs,
        folders: found.folders,
        watched_paths: found.watched_paths,
        ..Discovery::default()
    };
    for (path, why) in found.skipped {
        discovery.note_skipped(workspace, path, why);
    }
    discovery.add_config_files(workspace);
    if superseded > 0 {
        let versions = human::count(superseded, "superseded plugin version");
        discovery.notes.push(format!("{versions} not listed"));
    }
    for root in roots.iter().filter(|root| root.is_versioned) {
        if !discovery.unreachable.contains_key(&root.path) {
            let registry = plugins::install_record(&fs::real_path(&root.path));
            discovery.watched_paths.insert(registry);
        }
    }
    for location in found.skills.into_values() {
        let mut installation = Installation::at(workspace, location);
        if let Some(neighbour) = discovery.installations.last() {
            installation = installation.reusing_data_of(neighbour);
        }
        discovery.installations.push(Arc::new(installation));
    }
    discovery
}

/// A version that no client loads any more.
fn is_superseded_plugin(workspace: &Workspace, real: &Path) -> bool {
    workspace.plugin_cache(real).is_some_and(|cache| {
        plugins::version_folder(cache, real).is_some_and(|version| version == real)
            && plugins::is_superseded(cache, real)
    })
}

/// Whether this is one of skillvet's own folders, whose skills are not installed.
fn is_skillvets_own(workspace: &Workspace, real: &Path) -> bool {
    let mut inboxes = workspace.config.inbox.as_slice().iter();
    names::file_name(real).starts_with(STAGE_PREFIX)
        || real == workspace.store.kept("")
        || inboxes.any(|inbox| inbox == real)
}

/// Whether a client loads skills from `route`. If so it is searched, even if it is named like one
/// of skillvet's folders.
fn is_loaded(workspace: &Workspace, route: &Path) -> bool {
    workspace.is_in_client_root(route) || !clients::loading_by_name(route).is_empty()
}
