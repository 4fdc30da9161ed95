//! Finds skill folders in a tree. It obeys no ignore file.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::exclusions;
use super::location::{Link, Location};
use super::view::{Child, Node, Tree};
use crate::clients::{self, Root, Scope};
use crate::item;
use crate::sys::names;

/// How links are followed. A route is the path by which a root reaches a folder, links included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Routes {
    /// No link is followed. This is for proposals, which must not be able to read this machine's
    /// files.
    Direct,
    /// Each real folder is searched once, by the first route to it.
    First,
    /// Each client's root is searched separately, since a second route to a skill enables it for
    /// that client too.
    PerClient,
}

/// Why a path was not searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skipped {
    AbsentRoot,
    UnreadableRoot(ErrorKind),
    Unreadable(ErrorKind),
    TooManyFolders(usize),
    /// A package manager's folder in a client's root.
    Dependencies,
    DeadLink,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Skipped::AbsentRoot => write!(out, "does not exist"),
            Skipped::UnreadableRoot(cause) | Skipped::Unreadable(cause) => {
                write!(out, "cannot be read: {cause}")
            }
            Skipped::TooManyFolders(limit) => write!(
                out,
                "was searched only as far as {limit} folders; name a folder further down"
            ),
            Skipped::Dependencies => write!(
                out,
                "was not searched, though some clients load skills from it; name it to review it"
            ),
            Skipped::DeadLink => write!(out, "is a link that leads nowhere"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Found {
    /// By real path.
    pub skills: BTreeMap<PathBuf, Location>,
    /// By real path: the links straight to a skill, and its other paths in clients' roots.
    pub aliases: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    pub configs: Vec<Root>,
    pub skipped: Vec<(PathBuf, Skipped)>,
    /// The real folders that were searched and are not skills.
    pub folders: BTreeSet<PathBuf>,
    /// Roots and link destinations, whose appearance or removal would change the result.
    pub watched_paths: BTreeSet<PathBuf>,
}

/// Says whether to skip a folder, given its route, its real path, and whether it is itself a link.
type Exclude<'a> = Box<dyn FnMut(&Path, &Path, bool) -> bool + 'a>;

pub struct Finder<'a> {
    tree: &'a Tree,
    routes: Routes,
    max_folders: usize,
    max_children: usize,
    is_excluded: Exclude<'a>,
    found: Found,
    /// The clients' roots that still need a walk of their own.
    next_starts: VecDeque<PathBuf>,
    /// Every root that has been walked or queued.
    starts: HashSet<PathBuf>,
    pending: VecDeque<Visit>,
}

/// A folder to search, by its route from the root and by its real path.
struct Visit {
    route: PathBuf,
    real: PathBuf,
    /// Set if the last step was a link.
    link: Option<Link>,
}

impl<'a> Finder<'a> {
    pub fn new(tree: &'a Tree, routes: Routes) -> Finder<'a> {
        Finder {
            tree,
            routes,
            max_folders: exclusions::MAX_FOLDERS,
            max_children: usize::MAX,
            is_excluded: Box::new(|_, _, _| false),
            found: Found::default(),
            next_starts: VecDeque::new(),
            starts: HashSet::new(),
            pending: VecDeque::new(),
        }
    }

    /// Looks at only this many folders in each root, and at this many names in each folder.
    pub fn limited_to(mut self, limit: usize) -> Self {
        (self.max_folders, self.max_children) = (limit, limit);
        self
    }

    pub fn excluding(mut self, is_excluded: impl FnMut(&Path, &Path, bool) -> bool + 'a) -> Self {
        self.is_excluded = Box::new(is_excluded);
        self
    }

    pub fn search(mut self, roots: &[Root]) -> Found {
        for root in roots {
            self.starts.insert(root.path.clone());
            self.search_root(root);
            while let Some(start) = self.next_starts.pop_front() {
                self.walk(root, self.visit_to(start));
            }
        }
        self.found
    }

    fn search_root(&mut self, root: &Root) {
        let top = self.visit_to(root.path.clone());
        let watched = &mut self.found.watched_paths;
        watched.extend([self.tree.real_location(&root.path), top.real.clone()]);
        watched.extend(self.tree.link_destination(&root.path));
        let listing = self.tree.children(&top.real, 0);
        match listing.map_err(|cause| cause.kind()) {
            Ok(_) => self.walk(root, top),
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                self.skip(&root.path, Skipped::AbsentRoot);
            }
            Err(cause) => self.skip(&root.path, Skipped::UnreadableRoot(cause)),
        }
    }

    fn visit_to(&self, route: PathBuf) -> Visit {
        let path = self.tree.real_location(&route);
        let target = self.tree.link_target(&path).ok();
        Visit {
            real: self.tree.real_path(&route),
            link: target.map(|target| Link { path, target }),
            route,
        }
    }

    fn walk(&mut self, root: &Root, start: Visit) {
        let mut visited = HashSet::new();
        self.pending = VecDeque::from([start]);
        while let Some(visit) = self.pending.pop_front() {
            if visited.len() >= self.max_folders {
                return self.skip(&root.path, Skipped::TooManyFolders(self.max_folders));
            }
            if visited.contains(&visit.real) {
                if self.found.skills.contains_key(&visit.real) {
                    self.add(root, &visit);
                }
            } else if self.visit(root, &visit) {
                visited.insert(visit.real);
            }
        }
    }

    /// Returns `false` if the folder was skipped. It may still be reached under another name.
    fn visit(&mut self, root: &Root, visit: &Visit) -> bool {
        let is_top = visit.route == root.path;
        let children = match self.tree.children(&visit.real, self.max_children) {
            Ok(children) => children,
            // Where a skill would be, an unreadable folder is listed as one, with the cause.
            Err(_) if is_where_a_skill_would_be(root, &visit.route) => {
                self.add(root, visit);
                return true;
            }
            Err(cause) => {
                self.skip(&visit.route, Skipped::Unreadable(cause.kind()));
                return false;
            }
        };
        if !is_top
            && ((self.is_excluded)(&visit.route, &visit.real, visit.link.is_some())
                || exclusions::is_kernel_folder(&visit.real))
        {
            return false;
        }
        let is_skill = children.iter().any(|child| {
            item::is_main_file(&child.name.to_string_lossy())
                && !self.tree.is_folder(&visit.real.join(&child.name))
        });
        let is_client_root =
            (is_top && !root.clients.is_empty()) || clients::is_root_by_name(&visit.route);
        let name = names::file_name(&visit.route);
        let child_names = children.iter().map(|child| child.name.as_os_str());
        if !(is_top || is_skill || is_client_root) && exclusions::is_tool_folder(&name, child_names)
        {
            let is_in_client_root = (!root.clients.is_empty() && root.scope != Scope::Plugin)
                || !clients::loading_by_name(&visit.route).is_empty();
            if is_in_client_root && name != ".git" {
                self.skip(&visit.route, Skipped::Dependencies);
            }
            return false;
        }
        let holds_skills = is_client_root || !is_skill;
        self.queue_client_roots(visit, &children, holds_skills);
        if holds_skills {
            self.found.folders.insert(visit.real.clone());
            for child in children.iter().rev() {
                self.queue_child(root, visit, child);
            }
        }
        if is_skill {
            self.add(root, visit);
        }
        true
    }

    /// Queues roots such as `.claude/skills`, which are searched even inside a skill.
    fn queue_client_roots(&mut self, parent: &Visit, children: &[Child], is_searched: bool) {
        let folder = match self.routes {
            Routes::PerClient => &parent.real,
            Routes::First if !is_searched => &parent.route,
            Routes::First | Routes::Direct => return,
        };
        let is_hidden = |child: &&Child| child.name.as_encoded_bytes().starts_with(b".");
        for child in children.iter().filter(is_hidden) {
            let route = folder.join(&child.name).join("skills");
            if !clients::is_root_by_name(&route) || !self.tree.is_folder(&route) {
                continue;
            }
            if self.routes == Routes::First {
                self.pending.push_back(self.visit_to(route));
            } else if self.starts.insert(route.clone()) {
                self.next_starts.push_back(route);
            }
        }
    }

    fn queue_child(&mut self, root: &Root, parent: &Visit, child: &Child) {
        let route = parent.route.join(&child.name);
        let path = parent.real.join(&child.name);
        let has_own_walk = self.routes == Routes::PerClient
            && self.starts.contains(&path)
            && clients::is_root_by_name(&path);
        match child.node {
            _ if has_own_walk => {}
            // Real folders go before links, so that a folder is found by its own path if it has
            // one.
            Node::Folder => self.pending.push_front(Visit {
                route,
                real: path,
                link: None,
            }),
            Node::Link if self.routes == Routes::Direct => {}
            Node::Link if !self.tree.is_file(&route) => {
                let destination = self.tree.link_destination(&path);
                self.found.watched_paths.extend(destination);
                match self.tree.is_folder(&route) {
                    true => self.pending.push_back(self.visit_to(route)),
                    false => self.skip(&route, Skipped::DeadLink),
                }
            }
            _ if clients::is_mcp_config_by_name(&route) => self.found.configs.push(Root {
                scope: root.scope,
                clients: root.clients.clone(),
                ..Root::folder(route)
            }),
            _ => {}
        }
    }

    fn add(&mut self, root: &Root, visit: &Visit) {
        let here = || Location {
            path: visit.real.clone(),
            route: visit.route.clone(),
            root: root.path.clone(),
            links: Vec::new(),
        };
        let known = self.found.skills.entry(visit.real.clone());
        let location = known.or_insert_with(here);
        // It belongs to the root that holds its real folder, if any does.
        if visit.link.is_none()
            && root.holds(&visit.real)
            && !visit.real.starts_with(self.tree.real_path(&location.root))
        {
            (location.route, location.root) = (visit.route.clone(), root.path.clone());
        }
        if let Some(link) = &visit.link
            && !location.links.contains(link)
        {
            location.links.push(link.clone());
        }
        if self.routes == Routes::PerClient {
            let aliases = self.found.aliases.entry(visit.real.clone()).or_default();
            aliases.extend(visit.link.iter().map(|link| link.path.clone()));
            if visit.route != visit.real && !clients::loading_by_name(&visit.route).is_empty() {
                aliases.insert(visit.route.clone());
            }
        }
    }

    fn skip(&mut self, path: &Path, why: Skipped) {
        self.found.skipped.push((path.into(), why));
    }
}

fn is_where_a_skill_would_be(root: &Root, route: &Path) -> bool {
    let parent = route.parent();
    parent.is_some_and(|parent| parent == root.path || parent.ends_with("skills"))
}
