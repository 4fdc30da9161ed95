//! Everything that a command works with: the settings, the rules, the store and the roots.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::clients::{self, Root, Scope};
use crate::config::Config;
use crate::error::{Code, Result};
use crate::item::{self, ItemKind};
use crate::scan::Rulebook;
use crate::store::Store;
use crate::sys::git::Checkout;
use crate::sys::{Env, fs, names};
use crate::tree::Location;

#[derive(Clone)]
pub struct Workspace {
    pub env: Env,
    pub config: Config,
    pub book: Arc<Rulebook>,
    pub store: Store,
    /// The current roots: the paths that the user named, or else all of `known_roots`.
    pub roots: Vec<Root>,
    /// Every client's roots and the configured ones, current or not.
    pub known_roots: Vec<Root>,
    /// The clients' settings files, besides those that lie in a root.
    pub config_files: Vec<Root>,
    /// The repository whose packages' roots are in view too. It is set only if no path was named.
    pub repository: Option<Root>,
    /// Set while a branch is reviewed. The store is then a throwaway that trusts that revision.
    pub since: Option<Since>,
    /// Whether cached scan results may be used.
    pub uses_cache: bool,
}

/// The git revision that `--since` compares with.
#[derive(Clone)]
pub struct Since {
    /// As the user wrote it.
    pub revision: String,
    pub commit: String,

    /// The links added since the revision, by the real path of the skill that they lead to.
    pub new_links: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Workspace {
    /// A workspace whose roots are all the known ones.
    pub fn new(env: Env, config: Config) -> Result<Workspace> {
        let store = Store::at(&env.data_dir);
        let known_roots = known_roots(&env, &config, &store);
        let checkout =
            Checkout::containing(&env.cwd).filter(|found| !env.home.starts_with(&found.top));
        Ok(Workspace {
            book: Arc::new(Rulebook::new(&config)?),
            store,
            roots: known_roots.clone(),
            known_roots,
            config_files: clients::config_files(&env),
            repository: checkout.map(|checkout| Root::folder(checkout.top)),
            since: None,
            uses_cache: true,
            env,
            config,
        })
    }

    /// The same workspace with the roots that the clients' settings name now, if those differ.
    pub fn with_fresh_roots(&self) -> Option<Workspace> {
        let known_roots = known_roots(&self.env, &self.config, &self.store);
        (self.roots == self.known_roots && known_roots != self.known_roots).then(|| Workspace {
            roots: known_roots.clone(),
            known_roots,
            config_files: clients::config_files(&self.env),
            ..self.clone()
        })
    }

    /// The same workspace with `paths` as its roots. With no paths it is unchanged.
    pub fn viewing(&self, paths: &[PathBuf]) -> Result<Workspace> {
        if paths.is_empty() {
            return Ok(self.clone());
        }
        let mut view = Workspace {
            roots: Vec::new(),
            config_files: Vec::new(),
            repository: None,
            ..self.clone()
        };
        for given in paths {
            let mut path = self.env.absolute(given);
            if item::is_main_file(&names::file_name(&path)) && !path.is_dir() {
                path.pop();
            }
            let (root, name) = (self.root_at(path), given.to_string_lossy());
            let is_a_page =
                ItemKind::FileSkill.fits_file(&name) && self.is_in_client_root(&root.path);
            if !root.path.is_file()
                || is_a_page
                || (root.kind != ItemKind::Config && root.kind.fits_file(&name))
            {
                view.roots.push(root);
            } else if ItemKind::Config.fits_file(&name) {
                view.config_files.push(Root {
                    kind: ItemKind::Config,
                    ..root
                });
            } else {
                let problem = "is not a folder, a SKILL.md, a command, an agent or a client's config; to review an \
                               archive, use `skillvet propose`";
                return Err(Code::Usage.because(format!("{} {problem}", given.display())));
            }
        }
        view.roots.dedup();
        Ok(view)
    }

    /// The known root at `path`, or else a plain folder.
    pub fn root_at(&self, path: PathBuf) -> Root {
        if let Some(known) = self.known_roots.iter().find(|root| root.path == path) {
            return known.clone();
        }
        let around = self
            .known_roots
            .iter()
            .find(|root| root.kind != ItemKind::Skill && root.holds(&path));
        let by_name = || path.ancestors().find_map(clients::kind_by_name);
        let is_packages = self.repository.as_ref().is_some_and(|top| top.holds(&path))
            && clients::is_root_by_name(&path);
        Root {
            kind: around
                .map(|root| root.kind)
                .or_else(by_name)
                .unwrap_or_default(),
            scope: if is_packages {
                Scope::Project
            } else {
                Scope::Folder
            },
            ..Root::folder(path)
        }
    }

    /// The first of the roots in view that contains the location.
    pub fn root_holding(&self, location: &Location) -> Option<&Root> {
        let holds = |root: &&Root| location.paths().any(|path| root.holds(path));
        let mut roots = self.roots.iter().chain(&self.config_files);
        let in_a_package =
            |top: &&Root| top.holds(&location.root) && clients::is_root_by_name(&location.root);
        roots
            .find(|root| holds(root) || (root.scope == Scope::Plugin && root.path == location.root))
            .or(self.repository.as_ref().filter(in_a_package))
    }

    /// Whether `path` is in one of the clients' roots, so that a skill there would be loaded.
    pub fn is_in_client_root(&self, path: &Path) -> bool {
        let mut roots = self.known_roots.iter();
        roots.any(|root| !root.clients.is_empty() && root.holds(path))
    }

    /// The real path of the plugin cache that `path` lies in.
    pub fn plugin_cache(&self, path: &Path) -> Option<&Path> {
        self.known_roots
            .iter()
            .filter(|root| root.is_versioned)
            .map(|root| root.real.as_path())
            .find(|cache| path.starts_with(cache))
    }

    pub fn notes_folder(&self) -> PathBuf {
        let default = self.env.data_dir.join("notes");
        fs::real_path(self.config.notes.as_ref().unwrap_or(&default))
    }
}

fn known_roots(env: &Env, config: &Config, store: &Store) -> Vec<Root> {
    let mut roots = clients::known_roots(env, config);
    roots.push(Root {
        scope: Scope::Plugin,
        ..Root::folder(store.proposed_plugins())
    });
    roots
}
