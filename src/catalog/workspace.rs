//! Everything that a command works with: the settings, the rules, the store and the roots.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::clients::{self, Root};
use crate::config::Config;
use crate::error::{Code, Result};
use crate::item;
use crate::scan::Rulebook;
use crate::store::Store;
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
    /// The MCP configs to scan, besides those that lie in a root.
    pub config_files: Vec<Root>,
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
    /// The checkout's top folder.
    pub top: PathBuf,
    /// The links added since the revision, by the real path of the skill that they lead to.
    pub new_links: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Workspace {
    /// A workspace whose roots are all the known ones.
    pub fn new(env: Env, config: Config) -> Result<Workspace> {
        let known_roots = clients::known_roots(&env, &config);
        Ok(Workspace {
            book: Arc::new(Rulebook::new(&config)?),
            store: Store::at(&env.data_dir),
            roots: known_roots.clone(),
            known_roots,
            config_files: clients::mcp_configs(&env),
            since: None,
            uses_cache: true,
            env,
            config,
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
            ..self.clone()
        };
        for given in paths {
            let mut path = self.env.absolute(given);
            if item::is_main_file(&names::file_name(&path)) && !path.is_dir() {
                path.pop();
            }
            let has_ending = |known| {
                path.extension()
                    .is_some_and(|own| own.eq_ignore_ascii_case(known))
            };
            if !path.is_file() {
                view.roots.push(self.root_at(path));
            } else if ["json", "jsonc", "toml", "yaml", "yml"]
                .into_iter()
                .any(has_ending)
            {
                view.config_files.push(Root::folder(path));
            } else {
                let problem = "is not a skill folder, a SKILL.md or an MCP config; to review an archive, \
             use `skillvet propose`";
                return Err(Code::Usage.because(format!("{} {problem}", given.display())));
            }
        }
        view.roots.dedup();
        Ok(view)
    }

    /// The known root at `path`, or else a plain folder.
    pub fn root_at(&self, path: PathBuf) -> Root {
        self.known_roots
            .iter()
            .find(|root| root.path == path)
            .cloned()
            .unwrap_or_else(|| Root::folder(path))
    }

    /// The first of `roots` that contains the location.
    pub fn root_holding(&self, location: &Location) -> Option<&Root> {
        self.roots
            .iter()
            .find(|root| location.paths().any(|path| root.holds(path)))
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
