//! Every way to each skill in a tree. Discovery keeps one route to a folder, but a second, such as
//! a link that is a client's whole root, switches its skills on for that client.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::tree::{Node, Tree};
use crate::catalog::discover::bounds::{self, MAX_FOLDERS};
use crate::clients::{self, Root};
use crate::skill;
use crate::store::records::Place;
use crate::sys::names;

pub struct Reached {
    pub place: Place,
    /// Links straight to the skill, and its paths in clients' roots, other than its real path.
    pub ways: BTreeSet<PathBuf>,
}

/// By real path.
pub type Reach = BTreeMap<PathBuf, Reached>;

/// Follows the rules of `catalog::discover`, which can search only the disk.
pub fn search(tree: &Tree, roots: &[Root]) -> Reach {
    let mut search = Search {
        tree,
        found: Reach::new(),
        starts: VecDeque::new(),
        started: HashSet::new(),
    };
    for root in roots {
        search.start_at(root.path.clone());
        while let Some(start) = search.starts.pop_front() {
            search.walk(root, start);
        }
    }
    search.found
}

struct Search<'a> {
    tree: &'a Tree,
    found: Reach,
    /// Each client's root gets a walk of its own, in which no folder has been visited yet.
    starts: VecDeque<PathBuf>,
    started: HashSet<PathBuf>,
}

struct Visit {
    route: PathBuf,
    real: PathBuf,
    /// Where the link is, if the last step was one.
    link: Option<PathBuf>,
}

impl Search<'_> {
    fn start_at(&mut self, route: PathBuf) {
        if self.started.insert(route.clone()) {
            self.starts.push_back(route);
        }
    }

    fn walk(&mut self, root: &Root, start: PathBuf) {
        let top = self.tree.folder_at(&start).map(|real| Visit {
            route: start.clone(),
            real,
            link: None,
        });
        let mut pending = VecDeque::from_iter(top);
        let mut visited = HashSet::new();
        while let Some(visit) = pending.pop_front().filter(|_| visited.len() < MAX_FOLDERS) {
            let is_start = visit.route == start;
            let is_client_root = (visit.route == root.path && !root.clients.is_empty())
                || clients::is_root_by_name(&visit.route);
            let names = self.tree.names_in(&visit.real);
            let is_skill = self.is_skill(&visit.real, &names);
            if !is_start && !is_skill && is_pruned(&visit, &names) {
                continue;
            }
            if is_skill {
                self.add(root, &visit);
            }
            if !visited.insert(visit.real.clone()) {
                continue;
            }
            self.start_client_roots_in(&visit.real, &names);
            if is_client_root || !is_skill {
                self.queue_children(&visit, &names, &mut pending);
            }
        }
    }

    fn is_skill(&self, folder: &Path, names: &[OsString]) -> bool {
        names.iter().any(|name| {
            skill::is_main_file(&name.to_string_lossy())
                && self.tree.folder_at(&folder.join(name)).is_none()
        })
    }

    fn start_client_roots_in(&mut self, folder: &Path, names: &[OsString]) {
        let is_hidden = |name: &&OsString| name.as_encoded_bytes().starts_with(b".");
        for name in names.iter().filter(is_hidden) {
            let candidate = folder.join(name).join("skills");
            if clients::is_root_by_name(&candidate) {
                self.start_at(candidate);
            }
        }
    }

    fn queue_children(&self, parent: &Visit, names: &[OsString], pending: &mut VecDeque<Visit>) {
        for name in names.iter().rev() {
            let (route, location) = (parent.route.join(name), parent.real.join(name));
            if self.started.contains(&location) && clients::is_root_by_name(&location) {
                continue;
            }
            match self.tree.node(&location) {
                // Before any link, so that a folder is known by its own path where it has one.
                Some(Node::Folder) => pending.push_front(Visit {
                    route,
                    real: location,
                    link: None,
                }),
                Some(Node::Link(_)) => {
                    let real = self.tree.folder_at(&location);
                    let link = Some(location);
                    pending.extend(real.map(|real| Visit { route, real, link }));
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, root: &Root, visit: &Visit) {
        let first_sight = || Reached {
            place: Place {
                path: visit.real.clone(),
                route: visit.route.clone(),
                root: root.path.clone(),
                links: Vec::new(),
            },
            ways: BTreeSet::new(),
        };
        let reached = self.found.entry(visit.real.clone());
        let ways = &mut reached.or_insert_with(first_sight).ways;
        ways.extend(visit.link.clone());
        if visit.route != visit.real && !clients::loading_by_name(&visit.route).is_empty() {
            ways.insert(visit.route.clone());
        }
    }
}

fn is_pruned(visit: &Visit, names: &[OsString]) -> bool {
    let name = names::file_name(&visit.route);
    bounds::belongs_to_a_tool(&name, names.iter().cloned())
        || bounds::belongs_to_the_kernel(&visit.real)
}
