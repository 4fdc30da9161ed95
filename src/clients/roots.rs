//! Where each client looks for skills, commands, agents, plugins and settings.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::paths::{Expander, Scope, expand_variable, is_project_template, path_of};
use super::registry::{CLIENTS, ClientEntry};
use super::settings;
use crate::config::Config;
use crate::item::{ItemKind, data};
use crate::sys::{Env, fs};

/// `npx skills` writes this at the top of a project.
const INSTALLER_LOCK: &str = "skills-lock.json";

/// A folder that is searched for items, or a file that is one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    pub path: PathBuf,
    /// With links resolved.
    pub real: PathBuf,
    pub scope: Scope,
    pub clients: Vec<&'static str>,
    /// What its files are. Skills and plugins are found in any root.
    pub kind: ItemKind,
    /// Holds `<marketplace>/<plugin>/<version>` folders.
    pub is_versioned: bool,
}

impl Root {
    pub fn folder(path: PathBuf) -> Root {
        Root {
            real: fs::real_path(&path),
            path,
            scope: Scope::Folder,
            clients: Vec::new(),
            kind: ItemKind::Skill,
            is_versioned: false,
        }
    }

    /// Whether `path` lies in this root, with or without its links resolved.
    pub fn holds(&self, path: &Path) -> bool {
        // Each item is tried against some 200 roots, and bytes compare far faster than paths.
        let written = path.as_os_str().as_encoded_bytes();
        let is_below = |top: &Path| {
            written.starts_with(top.as_os_str().as_encoded_bytes()) && path.starts_with(top)
        };
        is_below(&self.path) || is_below(&self.real)
    }

    /// Whether a skill can be installed here.
    pub fn takes_skills(&self) -> bool {
        self.kind == ItemKind::Skill && self.scope <= Scope::Folder
    }
}

/// The clients' roots, whether or not they exist yet, and those from the user's config.
pub fn known_roots(env: &Env, config: &Config) -> Vec<Root> {
    let mut roots = Roots::new(env);
    CLIENTS.iter().for_each(|client| roots.add_client(client));
    let mut roots = roots.found;
    roots.sort_by_key(|root| root.scope);
    for path in &config.roots {
        if roots.iter().all(|root| root.path != *path) {
            roots.push(Root::folder(path.clone()));
        }
    }
    roots
}

/// The files in which clients register MCP servers and hooks.
pub fn config_files(env: &Env) -> Vec<Root> {
    let mut roots = Roots::new(env);
    for client in CLIENTS.iter() {
        for template in client.paths.mcp.iter().chain(&client.paths.hooks) {
            for (path, scope) in roots.paths.expand(template) {
                roots.add(client, path, scope).kind = ItemKind::Config;
            }
        }
    }
    roots.found
}

/// What clients obey here and skillvet does not review, such as `AGENTS.md`.
pub fn unreviewed_paths(env: &Env) -> Vec<PathBuf> {
    let mut paths = Expander::new(env);
    let existing = CLIENTS
        .iter()
        .flat_map(|client| paths.existing(&client.paths.unreviewed));
    existing.map(|(path, _)| path).collect()
}

/// A client's main skill root, for the project or the user: the first that its entry lists.
pub fn own_root(env: &Env, client: &str, scope: Scope) -> PathBuf {
    let entries = CLIENTS.iter().filter(|known| known.id == client);
    let mut templates = entries.flat_map(|client| &client.paths.skills);
    let first =
        templates.find(|template| is_project_template(template) == (scope == Scope::Project));
    path_of(first.map_or(".agents/skills", String::as_str), env)
}

/// Gathers roots, with one for each path however many clients share it.
struct Roots<'e> {
    env: &'e Env,
    paths: Expander<'e>,
    found: Vec<Root>,
    positions: HashMap<OsString, usize>,
}

impl<'e> Roots<'e> {
    fn new(env: &'e Env) -> Roots<'e> {
        Roots {
            env,
            paths: Expander::new(env),
            found: Vec::new(),
            positions: HashMap::new(),
        }
    }

    fn add_client(&mut self, client: &'static ClientEntry) {
        let known = &client.paths;
        for (kind, template) in known.item_roots() {
            for (path, scope) in self.paths.expand(template) {
                self.add(client, path, scope).kind = kind;
            }
        }
        for (templates, is_versioned) in [(&known.plugins, false), (&known.versioned, true)] {
            for template in templates {
                for (path, _) in self.paths.expand(template) {
                    self.add(client, path, Scope::Plugin).is_versioned = is_versioned;
                }
            }
        }
        for folder in &known.skills_beside_lock {
            for (lock, scope) in self.paths.existing(&[INSTALLER_LOCK.into()]) {
                let path = lock.with_file_name(folder);
                if self.paths.exists(&path) {
                    self.add(client, path, scope);
                }
            }
        }
        self.add_configured(client);
    }

    /// Adds the roots that the client's own settings name.
    fn add_configured(&mut self, client: &'static ClientEntry) {
        let Some(setting) = &client.paths.more_skills else {
            return;
        };
        for (file, scope) in self.paths.existing(&setting.files) {
            let document = settings::load(&file);
            let base = file
                .parent()
                .filter(|_| !setting.from_cwd)
                .unwrap_or(&self.env.cwd);
            let written = data::strings(setting.value_in(&document));
            // In pi's list, `-` and `!` take a skill out, and `+` adds one.
            let added = written.filter(|path| !path.starts_with(['-', '!']) && !path.contains('*'));
            for path in
                added.flat_map(|path| expand_variable(path.trim_start_matches('+'), self.env))
            {
                let path = self.env.absolute(&self.env.anchor(base, Path::new(&path)));
                // A checkout must not be able to make a root of the project, the home or the disk.
                if !self.env.cwd.starts_with(&path) && !self.env.home.starts_with(&path) {
                    self.add(client, path, scope);
                }
            }
        }
    }

    fn add(&mut self, client: &'static ClientEntry, path: PathBuf, scope: Scope) -> &mut Root {
        let next = self.found.len();
        let position = *self.positions.entry(path.clone().into()).or_insert(next);
        if position == next {
            self.found.push(Root {
                real: self.paths.real_path(&path),
                path,
                scope,
                clients: Vec::new(),
                kind: ItemKind::Skill,
                is_versioned: false,
            });
        }
        let root = &mut self.found[position];
        if !root.clients.contains(&client.id.as_str()) {
            root.clients.push(&client.id);
        }
        root
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overrides_and_parent_folders_are_honoured() {
        let top = tempfile::tempdir().unwrap();
        let mut env = Env::confined_to(top.path());
        let project = env.cwd.clone();
        std::fs::create_dir_all(project.join(".git")).unwrap();
        env.cwd = project.join("app");
        env.variables
            .insert("HERMES_HOME".into(), "/srv/hermes".into());
        env.variables
            .insert("COPILOT_SKILLS_DIRS".into(), "/a, ~/b".into());

        let roots = known_roots(&env, &Config::default());
        let clients_of = |path: PathBuf| {
            let root = roots.iter().find(|root| root.path == path);
            root.map_or(Vec::new(), |root| root.clients.clone())
        };
        assert_eq!(clients_of("/srv/hermes/skills".into()), ["hermes"]);
        assert!(clients_of(env.home.join(".hermes/skills")).is_empty());
        assert_eq!(clients_of(env.home.join("b")), ["copilot"]);
        assert_eq!(clients_of(project.join(".gemini/skills")), ["gemini"]);
        let sharing = clients_of(env.home.join(".agents/skills"));
        assert!(sharing.contains(&"codex") && !sharing.contains(&"claude"));
    }
}
