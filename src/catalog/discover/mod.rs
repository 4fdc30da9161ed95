//! Finds skill folders. It follows links, visits each real folder once and obeys no ignore file.

pub mod bounds;
mod site;

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use crate::clients::{self, Root, Scope, plugins};
use crate::error::{Code, Result};
use crate::skill;
use crate::store::STAGE_PREFIX;
use crate::store::records::{Link, Place};
use crate::sys::{fs, names};
use crate::text::human;
pub use site::Site;

/// A glimpse looks at this many folders in each root, and at this many names in each folder.
const GLIMPSED: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct Discovery {
    /// Sorted by real path.
    pub sites: Vec<Arc<Site>>,
    pub configs: Vec<Root>,
    /// What was passed over, and why.
    pub notes: Vec<String>,
    /// The real folders that were searched and are not skills.
    pub folders: BTreeSet<PathBuf>,
    /// Paths whose appearance or removal would change the result.
    pub awaited: BTreeSet<PathBuf>,
    /// Roots that are absent or unreadable, with the cause.
    pub unreachable: BTreeMap<PathBuf, String>,
}

impl Discovery {
    /// A root that was asked for and not read must not pass for an empty one.
    pub fn check_roots_were_read(&self, is_removed: impl Fn(&Path) -> bool) -> Result<()> {
        match self.unreachable.iter().find(|(root, _)| !is_removed(root)) {
            Some((root, cause)) => {
                Err(Code::NotFound.because(format!("{} cannot be read: {cause}", root.display())))
            }
            None => Ok(()),
        }
    }

    /// The sites that `other` lacks, or has in another form.
    pub fn sites_not_in(&self, other: &Discovery) -> impl Iterator<Item = &Arc<Site>> {
        self.sites.iter().filter(|site| {
            let found = other
                .sites
                .binary_search_by_key(&&site.place.path, |site| &site.place.path);
            !found.is_ok_and(|index| other.sites[index] == **site)
        })
    }
}

pub fn search(workspace: &Workspace, roots: &[Root]) -> Discovery {
    search_within(workspace, roots, bounds::MAX_FOLDERS, usize::MAX)
}

/// Some of the skills, to show while `search` runs.
pub fn glimpse(workspace: &Workspace) -> Discovery {
    Discovery {
        sites: search_within(workspace, &workspace.roots, GLIMPSED, GLIMPSED).sites,
        ..Discovery::default()
    }
}

fn search_within(
    workspace: &Workspace,
    roots: &[Root],
    max_folders: usize,
    max_names: usize,
) -> Discovery {
    let mut search = Search {
        workspace,
        max_folders,
        max_names,
        found: Discovery::default(),
        places: BTreeMap::new(),
        superseded: 0,
    };
    roots.iter().for_each(|root| search.walk(root));
    for config in &workspace.config_files {
        if fs::is_present(&config.path) && !config.path.is_file() {
            search.note(&config.path, "is not a regular file, so it was not read");
        }
    }
    let Search {
        mut found,
        places,
        superseded,
        ..
    } = search;
    if superseded > 0 {
        found.notes.push(format!(
            "{} not listed",
            human::count(superseded, "superseded plugin version")
        ));
    }
    found.awaited.extend(
        workspace
            .config_files
            .iter()
            .flat_map(|file| [file.path.clone(), fs::real_path(&file.path)]),
    );
    found.configs.extend(
        workspace
            .config_files
            .iter()
            .filter(|file| file.path.is_file())
            .cloned(),
    );
    found.configs.sort_by(|a, b| a.path.cmp(&b.path));
    found.configs.dedup_by(|a, b| a.path == b.path);
    for place in places.into_values() {
        let site = Site::at(workspace, place);
        found.sites.push(Arc::new(match found.sites.last() {
            Some(neighbour) => site.sharing_with(neighbour),
            None => site,
        }));
    }
    found
}

struct Search<'a> {
    workspace: &'a Workspace,
    max_folders: usize,
    max_names: usize,
    found: Discovery,
    places: BTreeMap<PathBuf, Place>,
    superseded: usize,
}

/// A folder to look at, as its root reaches it and as it really is.
struct Visit {
    route: PathBuf,
    real: PathBuf,
    link: Option<Link>,
}

impl Visit {
    fn to(route: PathBuf) -> Visit {
        let link = std::fs::read_link(&route).ok().map(|target| Link {
            path: fs::real_location(&route),
            target,
        });
        Visit {
            real: fs::real_path(&route),
            route,
            link,
        }
    }
}

impl Search<'_> {
    fn walk(&mut self, root: &Root) {
        let top = Visit::to(root.path.clone());
        self.found
            .awaited
            .extend([fs::real_location(&root.path), top.real.clone()]);
        self.found.awaited.extend(fs::link_destination(&root.path));
        if let Err(cause) = root.path.read_dir() {
            let is_absent = matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
            if !is_absent {
                self.note(&root.path, &format!("cannot be read: {}", cause.kind()));
            } else if self.workspace.config.roots.contains(&root.path) {
                self.note(&root.path, "does not exist; check `roots` in the config");
            }
            let cause = if is_absent {
                "it is not there".into()
            } else {
                cause.kind().to_string()
            };
            self.found.unreachable.insert(root.path.clone(), cause);
            return;
        }
        self.found
            .awaited
            .extend(root.is_versioned.then(|| plugins::registry(&top.real)));
        let mut visited = HashSet::new();
        let mut pending = VecDeque::from([top]);
        while let Some(visit) = pending.pop_front() {
            if visited.len() >= self.max_folders {
                let reach = format!("was searched only as far as {} folders", self.max_folders);
                return self.note(&root.path, &format!("{reach}; name a folder further down"));
            }
            if !visited.contains(&visit.real) {
                let real = visit.real.clone();
                self.visit(root, visit, &mut pending);
                // A folder that was pruned under one name may still be reached under another.
                if self.found.folders.contains(&real) || self.places.contains_key(&real) {
                    visited.insert(real);
                }
            } else if self.places.contains_key(&visit.real) {
                self.add(root, visit);
            }
        }
    }

    fn visit(&mut self, root: &Root, visit: Visit, pending: &mut VecDeque<Visit>) {
        let is_top = visit.route == root.path;
        let mut children: Vec<std::fs::DirEntry> = match visit.real.read_dir() {
            Ok(listing) => listing.flatten().take(self.max_names).collect(),
            // Where a skill would be, an unreadable folder is listed as one, with the cause.
            Err(_)
                if visit
                    .route
                    .parent()
                    .is_some_and(|parent| parent == root.path || parent.ends_with("skills")) =>
            {
                return self.add(root, visit);
            }
            Err(cause) => {
                return self.note(&visit.route, &format!("cannot be read: {}", cause.kind()));
            }
        };
        children.sort_by_cached_key(std::fs::DirEntry::file_name);
        if !is_top && self.is_passed_over(&visit) {
            return;
        }
        let is_skill = children.iter().any(|child| {
            skill::is_main_file(&child.file_name().to_string_lossy()) && !child.path().is_dir()
        });
        let is_client_root =
            (is_top && !root.clients.is_empty()) || clients::is_root_by_name(&visit.route);
        if is_skill && !is_client_root {
            // A client's root is searched even inside a skill, such as a repository that is one.
            let hidden = children
                .iter()
                .filter(|child| child.file_name().as_encoded_bytes().starts_with(b"."));
            let inner = hidden.map(|child| visit.route.join(child.file_name()).join("skills"));
            pending.extend(
                inner
                    .filter(|folder| clients::is_root_by_name(folder) && folder.is_dir())
                    .map(Visit::to),
            );
            return self.add(root, visit);
        }
        let name = names::file_name(&visit.route);
        let child_names = children.iter().map(std::fs::DirEntry::file_name);
        if !is_top && !is_client_root && bounds::belongs_to_a_tool(&name, child_names) {
            let is_in_client_root = (!root.clients.is_empty() && root.scope != Scope::Plugin)
                || !clients::loading_by_name(&visit.route).is_empty();
            if is_in_client_root && name != ".git" {
                self.note(&visit.route, "was not searched, though some clients load skills from it; name it to review it");
            }
            return;
        }
        self.found.folders.insert(visit.real.clone());
        children
            .iter()
            .rev()
            .for_each(|child| self.consider(root, &visit, child, pending));
        if is_skill {
            self.add(root, visit);
        }
    }

    fn consider(
        &mut self,
        root: &Root,
        parent: &Visit,
        child: &std::fs::DirEntry,
        pending: &mut VecDeque<Visit>,
    ) {
        let Ok(kind) = child.file_type() else { return };
        let route = parent.route.join(child.file_name());
        if kind.is_dir() {
            // Before any link, so that a folder is known by its own path where it has one.
            pending.push_front(Visit {
                route,
                real: child.path(),
                link: None,
            });
        } else if kind.is_symlink() && !route.is_file() {
            self.found
                .awaited
                .extend(fs::link_destination(&child.path()));
            match route.is_dir() {
                true => pending.push_back(Visit::to(route)),
                false => self.note(&route, "is a link that leads nowhere"),
            }
        } else if clients::is_mcp_config_by_name(&route) {
            self.found.configs.push(Root {
                scope: root.scope,
                clients: root.clients.clone(),
                ..Root::folder(route)
            });
        }
    }

    /// Our own folders, the kernel's, and plugin versions that no client loads any more.
    fn is_passed_over(&mut self, visit: &Visit) -> bool {
        let (workspace, real) = (self.workspace, visit.real.as_path());
        let cache = workspace.plugin_cache(real).filter(|cache| {
            plugins::version_folder(cache, real).is_some_and(|version| version == real)
        });
        let is_superseded = cache.is_some_and(|cache| plugins::is_superseded(cache, real));
        self.superseded += usize::from(is_superseded);
        let is_ours = names::file_name(real).starts_with(STAGE_PREFIX)
            || real == workspace.store.kept("")
            || workspace
                .config
                .inbox
                .as_slice()
                .iter()
                .any(|inbox| inbox == real);
        // What a client's root leads to is loaded, whatever it is called.
        let is_loaded = || {
            workspace
                .known_roots
                .iter()
                .any(|root| !root.clients.is_empty() && root.holds(&visit.route))
                || !clients::loading_by_name(&visit.route).is_empty()
        };
        (is_superseded && visit.link.is_none())
            || (is_ours && !is_loaded())
            || bounds::belongs_to_the_kernel(real)
    }

    fn add(&mut self, root: &Root, visit: Visit) {
        let here = Place {
            path: visit.real.clone(),
            route: visit.route,
            root: root.path.clone(),
            links: Vec::new(),
        };
        let place = self
            .places
            .entry(visit.real)
            .or_insert_with(|| here.clone());
        // It belongs to the root that holds its real folder, if any does.
        if visit.link.is_none()
            && root.holds(&here.path)
            && !here.path.starts_with(fs::real_path(&place.root))
        {
            (place.route, place.root) = (here.route, here.root);
        }
        if let Some(link) = visit.link.filter(|link| !place.links.contains(link)) {
            place.links.push(link);
        }
    }

    fn note(&mut self, path: &Path, what: &str) {
        let note = format!("{} {what}", self.workspace.env.shorten(path));
        if !self.found.notes.contains(&note) {
            self.found.notes.push(note);
        }
    }
}
