//! Where an item is, and which clients reach it there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use crate::clients::plugins::{Install, Off};
use crate::clients::switches::Switch;
use crate::clients::{self, Root, Scope};
use crate::item::ItemKind;
use crate::item::origin::Origin;
use crate::sys::names;
use crate::tree::Location;

/// One real folder or file, however many paths lead to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installation {
    pub location: Location,
    pub scope: Scope,
    /// The folder that it is listed under.
    pub group: PathBuf,
    /// The clients that look there. `client_status` says which of them load it.
    pub clients: Arc<BTreeSet<&'static str>>,
    /// The clients' settings that turn skills off, whether or not they apply to this one.
    pub switches: Arc<[Switch]>,
    /// Whether a client loads it for this user and project.
    pub is_loaded_here: bool,
    pub client_routes: Arc<[ClientRoute]>,
    /// From an installer's record outside the item.
    pub origin: Option<Arc<Origin>>,
}

/// How one of the clients' roots reaches a skill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClientRoute {
    pub root: PathBuf,
    pub scope: Scope,
    pub clients: Vec<&'static str>,
    /// How many folders below the root it lies.
    pub depth: usize,
    pub is_hidden: bool,
}

impl ClientRoute {
    fn through(root: &Root, location: &Location) -> Option<ClientRoute> {
        let tops = [&root.path, &root.real];
        let below = location
            .paths()
            .flat_map(|path| tops.map(|top| path.strip_prefix(top)))
            .flatten();
        let below = below.min_by_key(|below| below.components().count())?;
        // Codex keeps its own skills in `.system`, and counts that as a root.
        let is_hidden =
            |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".") && name != ".system";
        Some(ClientRoute {
            root: root.path.clone(),
            scope: root.scope,
            clients: root.clients.clone(),
            depth: below.components().count(),
            is_hidden: below.iter().any(is_hidden),
        })
    }
}

impl Installation {
    /// Works out the scope and clients of a skill that is, or would be, at `location`.
    pub fn at(workspace: &Workspace, location: Location) -> Installation {
        let is_config = location.kind == ItemKind::Config;
        let files = workspace.config_files.iter().filter(|_| is_config);
        let holding: Vec<&Root> = (workspace.known_roots.iter().chain(files))
            .filter(|root| location.paths().any(|path| root.holds(path)))
            .collect();
        let installs = installs_of(&location);
        let mut clients: BTreeSet<&str> = holding
            .iter()
            .flat_map(|root| root.clients.clone())
            .collect();
        clients.extend(installs.iter().flat_map(|install| &install.clients));
        if clients.is_empty() {
            for path in location.paths() {
                clients.extend(clients::loading_by_name(path));
                clients.extend(
                    is_config
                        .then(|| clients::reading_config_by_name(path))
                        .into_iter()
                        .flatten(),
                );
            }
        }
        if location.kind == ItemKind::FileSkill {
            let loading: Vec<_> = clients::registry::loading_rules()
                .filter(|rules| rules.loads_single_files)
                .collect();
            clients.retain(|client| loading.iter().any(|rules| rules.id == *client));
        }
        let is_plugin = holding
            .iter()
            .any(|root| root.scope == Scope::Plugin && root.holds(&location.path));
        let scope = if is_plugin {
            Scope::Plugin
        } else {
            let own = holding.iter().find(|root| root.path == location.root);
            own.map_or_else(
                || workspace.root_at(location.root.clone()).scope,
                |root| root.scope,
            )
        };
        // A large folder is easier to browse by its first level, and a cache by its plugins.
        let below = location.route.strip_prefix(&location.root).ok();
        let folders = below.and_then(Path::parent).into_iter().flatten();
        let levels = match scope {
            Scope::Plugin => 2,
            Scope::Folder => 1,
            _ => 0,
        };
        let group = match &location.plugin {
            Some(plugin) if scope == Scope::Plugin || plugin.path.starts_with(&location.root) => {
                plugin.path.clone()
            }
            _ => location.root.iter().chain(folders.take(levels)).collect(),
        };
        Installation {
            scope,
            group,
            clients: Arc::new(clients),
            switches: Arc::default(),
            origin: installs
                .iter()
                .find_map(|install| install.origin.clone())
                .map(Arc::new),
            is_loaded_here: !holding.is_empty() || !installs.is_empty(),
            client_routes: holding
                .iter()
                .filter_map(|root| ClientRoute::through(root, &location))
                .collect(),
            location,
        }
    }

    /// Saves memory by sharing the previous installation's client data, which is usually equal.
    pub(super) fn reusing_data_of(mut self, neighbour: &Installation) -> Installation {
        if (&self.clients, &self.client_routes) == (&neighbour.clients, &neighbour.client_routes) {
            (self.clients, self.client_routes) =
                (neighbour.clients.clone(), neighbour.client_routes.clone());
        }
        self
    }

    /// The clients' records of its plugin.
    pub fn installs(&self) -> &[Install] {
        installs_of(&self.location)
    }

    /// Whether it is in a plugin that every client has turned off, and for a reason that `counts`.
    pub fn is_turned_off(&self, counts: impl Fn(&Off) -> bool) -> bool {
        let is_off = |install: &Install| install.off.as_ref().is_some_and(&counts);
        let is_linked_in = self
            .client_routes
            .iter()
            .any(|route| route.scope != Scope::Plugin);
        self.scope == Scope::Plugin
            && !self.installs().is_empty()
            && self.installs().iter().all(is_off)
            && !is_linked_in
    }

    /// The names that its author may have given its folder. A client names a plugin's.
    pub fn folder_names(&self) -> Vec<String> {
        if self
            .location
            .as_plugin()
            .is_some_and(|plugin| !plugin.installs.is_empty() || self.scope == Scope::Plugin)
        {
            return Vec::new();
        }
        let names: BTreeSet<String> = self
            .location
            .paths()
            .map(|path| names::file_name(path))
            .collect();
        names.into_iter().collect()
    }
}

fn installs_of(location: &Location) -> &[Install] {
    location
        .plugin
        .as_ref()
        .map_or(&[], |plugin| &plugin.installs)
}
