//! Finds the items in a tree. It obeys no ignore file.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::exclusions;
use super::find_plugins::PluginFinder;
use super::location::{Link, Location};
use super::plugin::Plugin;
use super::view::{Child, Node, Tree};
use crate::clients::plugins::Install;
use crate::clients::{self, Root, Scope, registry};
use crate::item::frontmatter::Frontmatter;
use crate::item::{self, ItemKind};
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
    /// A package manager's folder anywhere else.
    OtherDependencies,
    /// A file among commands or agents that is neither.
    OtherFile,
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
            Skipped::OtherDependencies => write!(out, "was not searched; name it to review it"),
            Skipped::OtherFile => write!(out, "is not reviewed, since no client loads such a file"),
            Skipped::DeadLink => write!(out, "is a link that leads nowhere"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Found {
    /// By real path. A config here is only a file that may hold servers or hooks.
    pub items: BTreeMap<PathBuf, Location>,
    /// By real path: the links straight to a skill, and its other paths in clients' roots.
    pub aliases: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// Every file named like an MCP config, even one that is part of a plugin.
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
    plugins: PluginFinder<'a>,
    /// Each plugin's real folder, with an item that the search reached through it.
    reached: BTreeSet<(PathBuf, PathBuf)>,
}

/// A folder to search or a file, by its route from the root and by its real path.
#[derive(Clone)]
struct Visit {
    /// What the files here are.
    kind: ItemKind,
    /// The plugin that it lies in.
    plugin: Option<Arc<Plugin>>,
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
            plugins: PluginFinder::new(tree),
            reached: BTreeSet::new(),
        }
    }

    /// `installs` are the plugins in the clients' records, by their real folders.
    pub fn knowing(mut self, installs: &'a BTreeMap<PathBuf, Vec<Install>>) -> Self {
        self.plugins.installs = installs;
        self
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
            self.search_linked_plugins(root);
            while let Some(start) = self.next_starts.pop_front() {
                self.walk(root, self.visit_to(start, None));
            }
        }
        self.note_inner_items();
        self.found.watched_paths.extend(self.plugins.marketplaces);
        self.found
    }

    /// Searches the root's plugins that lie elsewhere, or in a folder that is skipped.
    fn search_linked_plugins(&mut self, root: &Root) {
        if root.scope != Scope::Plugin {
            return;
        }
        for (folder, installs) in self.plugins.installs {
            let is_roots = installs.iter().any(|install| install.root == root.path);
            if is_roots && !self.found.items.contains_key(folder) {
                self.found.watched_paths.insert(folder.clone());
                if self.tree.is_folder(folder) {
                    self.walk(root, self.visit_to(folder.clone(), None));
                }
            }
        }
    }

    /// Tells each plugin which items lie in it, so that no file belongs to two.
    fn note_inner_items(&mut self) {
        let items = &mut self.found.items;
        let is_plugin = |path: &Path| {
            items
                .get(path)
                .is_some_and(|one| one.kind == ItemKind::Plugin)
        };
        if items.keys().any(|path| is_plugin(path)) {
            for path in items.keys() {
                let around = path.ancestors().skip(1).find(|above| is_plugin(above));
                self.reached
                    .extend(around.map(|top| (top.into(), path.clone())));
            }
        }
        for (top, path) in std::mem::take(&mut self.reached) {
            let plugin = items
                .get_mut(&top)
                .filter(|one| one.kind == ItemKind::Plugin && top != path);
            if let Some(plugin) = plugin {
                plugin.inner.insert(path);
            }
        }
    }

    fn search_root(&mut self, root: &Root) {
        let mut top = self.visit_to(root.path.clone(), None);
        if root.kind != ItemKind::Skill {
            top.kind = root.kind;
        }
        let watched = &mut self.found.watched_paths;
        watched.extend([self.tree.real_location(&root.path), top.real.clone()]);
        watched.extend(self.tree.link_destination(&root.path));
        let listing = self.tree.children(&top.real, 0);
        match listing.map_err(|cause| cause.kind()) {
            Ok(_) => {
                top.plugin = self.plugins.around(&top.real);
                self.walk(root, top)
            }
            Err(_) if self.tree.is_file(&top.real) => match self.kind_of_file(root, &top) {
                Some(kind) => self.add(root, &top, kind),
                None => self.skip(&root.path, Skipped::AbsentRoot),
            },
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory)
                if root.kind == ItemKind::Config => {}
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                self.skip(&root.path, Skipped::AbsentRoot);
            }
            Err(cause) => self.skip(&root.path, Skipped::UnreadableRoot(cause)),
        }
    }

    fn visit_to(&self, route: PathBuf, parent: Option<&Visit>) -> Visit {
        let path = self.tree.real_location(&route);
        let target = self.tree.link_target(&path).ok();
        let by_name = || {
            route
                .ancestors()
                .find_map(clients::kind_by_name)
                .unwrap_or_default()
        };
        Visit {
            kind: parent.map_or_else(by_name, |parent| {
                clients::kind_by_name(&route).unwrap_or(parent.kind)
            }),
            plugin: parent.and_then(|parent| parent.plugin.clone()),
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
            let key = (visit.real.clone(), visit.kind);
            if visited.contains(&key) {
                if let Some(known) = self.found.items.get(&visit.real) {
                    self.add(root, &visit, known.kind);
                }
            } else if self.visit(root, visit) {
                visited.insert(key);
            }
        }
    }

    /// Returns `false` if the folder was skipped. It may still be reached under another name.
    fn visit(&mut self, root: &Root, mut visit: Visit) -> bool {
        let is_top = visit.route == root.path;
        let children = match self.tree.children(&visit.real, self.max_children) {
            Ok(children) => children,
            // Where a skill would be, an unreadable folder is listed as one, with the cause.
            Err(_)
                if is_where_a_skill_would_be(root, &visit.route)
                    && visit.kind == ItemKind::Skill =>
            {
                self.add(root, &visit, ItemKind::Skill);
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
        if !(is_top || is_skill || is_client_root) && exclusions::is_tool_folder(&name) {
            // In a plugin the folder is reviewed with the rest.
            if name != ".git" && visit.plugin.is_none() && root.scope != Scope::Plugin {
                let is_loaded =
                    !root.clients.is_empty() || !clients::loading_by_name(&visit.route).is_empty();
                let why = if is_loaded {
                    Skipped::Dependencies
                } else {
                    Skipped::OtherDependencies
                };
                self.skip(&visit.route, why);
            }
            return false;
        }
        let may_be_plugin = !is_client_root || root.scope == Scope::Plugin;
        let own = may_be_plugin
            .then(|| self.plugins.at(&visit.real, &children))
            .flatten();
        // A manifest in a skill makes it a plugin only if a client or a marketplace says so.
        let own = own.filter(|own| {
            !is_skill
                || !own.installs.is_empty()
                || (visit.plugin.is_none() && !own.entries.is_empty())
        });
        let is_plugin = own.is_some();
        if let Some(outer) = visit.plugin.as_ref().filter(|_| is_plugin) {
            self.reached
                .insert((outer.path.clone(), visit.real.clone()));
        }
        visit.plugin = own.or(visit.plugin);
        let holds_items = is_client_root || !is_skill;
        self.queue_client_roots(&visit, &children, holds_items);
        if holds_items {
            self.found.folders.insert(visit.real.clone());
            for child in children.iter().rev() {
                self.queue_child(root, &visit, child);
            }
        }
        if is_skill {
            self.add(root, &visit, ItemKind::Skill);
        } else if is_plugin {
            self.add(root, &visit, ItemKind::Plugin);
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
        let hidden = children.iter().filter(is_hidden);
        for named in hidden.flat_map(|child| clients::project_roots_in(&child.name)) {
            let route = folder.join(named.path);
            // Inside a skill or a plugin, any other file is part of that.
            let is_wanted =
                named.kind == ItemKind::Skill || (is_searched && parent.plugin.is_none());
            if !is_wanted || !self.tree.is_folder(&route) {
                continue;
            }
            if self.routes == Routes::First {
                self.pending.push_back(self.visit_to(route, None));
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
        let plain = |route: PathBuf| Visit {
            kind: clients::kind_by_name(&route).unwrap_or(parent.kind),
            plugin: parent.plugin.clone(),
            route,
            real: path.clone(),
            link: None,
        };
        match child.node {
            _ if has_own_walk => {}
            // Real folders go before links, so that a folder is found by its own path if it has one.
            Node::Folder => self.pending.push_front(plain(route)),
            Node::Link if self.routes == Routes::Direct => {}
            Node::Link => {
                let visit = self.visit_to(route, Some(parent));
                if self.tree.is_file(&visit.route) {
                    return self.visit_file(root, &visit);
                }
                let destination = self.tree.link_destination(&path);
                self.found.watched_paths.extend(destination);
                match self.tree.is_folder(&visit.route) {
                    true => self.pending.push_back(visit),
                    false => self.skip(&visit.route, Skipped::DeadLink),
                }
            }
            _ => self.visit_file(root, &plain(route)),
        }
    }

    fn visit_file(&mut self, root: &Root, file: &Visit) {
        if clients::is_mcp_config_by_name(&file.route) {
            self.found.configs.push(Root {
                scope: root.scope,
                clients: root.clients.clone(),
                ..Root::folder(file.route.clone())
            });
        }
        if file.plugin.is_some() {
            return;
        }
        let is_among_prompts = matches!(file.kind, ItemKind::Command | ItemKind::Agent);
        match self.kind_of_file(root, file) {
            Some(kind) => {
                self.found
                    .watched_paths
                    .extend(file.link.as_ref().map(|_| file.real.clone()));
                self.add(root, file, kind)
            }
            None if is_among_prompts && !names::file_name(&file.route).starts_with('.') => {
                self.skip(&file.route, Skipped::OtherFile)
            }
            None => {}
        }
    }

    fn kind_of_file(&self, root: &Root, file: &Visit) -> Option<ItemKind> {
        let (route, name) = (&file.route, names::file_name(&file.route));
        if file.kind.fits_file(&name) {
            return Some(file.kind);
        }
        if ItemKind::Config.fits_file(&name) {
            let is_config = clients::is_mcp_config_by_name(route)
                || !clients::reading_config_by_name(route).is_empty();
            return is_config.then_some(ItemKind::Config);
        }
        let is_skill = ItemKind::FileSkill.fits_file(&name)
            && !item::is_main_file(&name)
            && is_loaded_alone(root, route)
            && (self.tree.text(&file.real))
                .is_some_and(|text| Frontmatter::parse(&text).text("description").is_some());
        is_skill.then_some(ItemKind::FileSkill)
    }

    fn add(&mut self, root: &Root, visit: &Visit, kind: ItemKind) {
        let plugin = visit.plugin.as_ref();
        self.reached
            .extend(plugin.map(|plugin| (plugin.path.clone(), visit.real.clone())));
        let here = || Location {
            path: visit.real.clone(),
            route: visit.route.clone(),
            root: root.path.clone(),
            kind,
            ..Location::default()
        };
        let known = self.found.items.entry(visit.real.clone());
        let location = known.or_insert_with(here);
        if location.plugin.is_none() {
            location.plugin.clone_from(&visit.plugin);
        }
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

/// Whether some client takes a Markdown file at this route for a skill.
fn is_loaded_alone(root: &Root, route: &Path) -> bool {
    let (top, clients) = match route
        .ancestors()
        .find(|above| clients::is_root_by_name(above))
    {
        Some(top) if root.clients.is_empty() => (top, clients::loading_by_name(top)),
        _ => (root.path.as_path(), root.clients.clone()),
    };
    let depth = route
        .strip_prefix(top)
        .map_or(0, |below| below.iter().count());
    let mut loading =
        registry::loading_rules().filter(|rules| clients.contains(&rules.id.as_str()));
    loading.any(|rules| rules.loads_file_at(top, depth))
}
