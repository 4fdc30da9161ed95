//! Where each client looks for skills and for MCP servers.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::registry::{CLIENTS, ClientEntry};
use crate::config::Config;
use crate::sys::{Env, fs};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    User,
    /// Named on the command line or in the config.
    Folder,
    System,
    /// Managed by a client, so skillvet does not change it.
    Plugin,
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Scope::Project => "project",
            Scope::User => "user",
            Scope::Folder => "folder",
            Scope::System => "system",
            Scope::Plugin => "plugin",
        }
    }
}

/// A folder that is searched for skills, or an MCP config file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    pub path: PathBuf,
    /// With links resolved.
    pub real: PathBuf,
    pub scope: Scope,
    pub clients: Vec<&'static str>,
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
            is_versioned: false,
        }
    }

    /// Whether `path` lies in this root, with or without its links resolved.
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.path) || path.starts_with(&self.real)
    }
}

/// The clients' roots, and those from the user's config.
pub fn known_roots(env: &Env, config: &Config) -> Vec<Root> {
    let mut roots = skill_roots(env);
    for path in &config.roots {
        if roots.iter().all(|root| root.path != *path) {
            roots.push(Root::folder(path.clone()));
        }
    }
    roots
}

/// Expands a path as written in the registry. A project path is taken at the top of the project.
pub fn path_of(template: &str, env: &Env) -> PathBuf {
    let outermost = expand(template, env).pop();
    outermost.map_or_else(|| env.cwd.join(template), |(path, _)| path)
}

/// A client's main skill root, for the project or the user: the first that its entry lists.
pub fn own_root(env: &Env, client: &str, scope: Scope) -> PathBuf {
    let entries = CLIENTS.iter().filter(|known| known.id == client);
    let mut templates = entries.flat_map(|client| &client.paths.skills);
    let first =
        templates.find(|template| is_project_template(template) == (scope == Scope::Project));
    path_of(first.map_or(".agents/skills", String::as_str), env)
}

/// Every client's skill roots for this user and project, whether or not they exist yet.
fn skill_roots(env: &Env) -> Vec<Root> {
    let mut roots = Vec::new();
    for client in CLIENTS.iter() {
        let plugin = |root, is_versioned| Root {
            scope: Scope::Plugin,
            is_versioned,
            ..root
        };
        let expanded = |templates| roots_of(&client.id, templates, env);
        roots.extend(expanded(&client.paths.skills));
        roots.extend(expanded(&client.paths.plugins).map(|root| plugin(root, false)));
        roots.extend(expanded(&client.paths.versioned).map(|root| plugin(root, true)));
    }
    let mut roots = merge_same_paths(roots);
    roots.sort_by_key(|root| root.scope);
    roots
}

/// The files in which clients register MCP servers.
pub fn mcp_configs(env: &Env) -> Vec<Root> {
    let files_of = |client: &'static ClientEntry| roots_of(&client.id, &client.paths.mcp, env);
    merge_same_paths(CLIENTS.iter().flat_map(files_of))
}

fn roots_of(client: &'static str, templates: &[String], env: &Env) -> impl Iterator<Item = Root> {
    let paths = templates.iter().flat_map(|template| expand(template, env));
    paths.map(move |(path, scope)| Root {
        scope,
        clients: vec![client],
        ..Root::folder(path)
    })
}

/// The clients that would load `path` in some project, judged by its folder names alone.
pub fn loading_by_name(path: &Path) -> Vec<&'static str> {
    let roots = path.ancestors().filter(|folder| is_root_by_name(folder));
    let roots: Vec<&Path> = roots.collect();
    let lies_in = |template: &String| {
        is_project_template(template) && roots.iter().any(|root| root.ends_with(template))
    };
    CLIENTS
        .iter()
        .filter(|client| client.paths.skills.iter().any(lies_in))
        .map(|client| client.id.as_str())
        .collect()
}

/// Whether `folder` has the name of some client's project root, such as `.claude/skills`.
pub fn is_root_by_name(folder: &Path) -> bool {
    let mut templates = CLIENTS.iter().flat_map(|client| &client.paths.skills);
    folder.ends_with("skills")
        && templates.any(|template| is_project_template(template) && folder.ends_with(template))
}

/// Whether `file` has the relative path of some client's project MCP config.
pub fn is_mcp_config_by_name(file: &Path) -> bool {
    let mut templates = CLIENTS.iter().flat_map(|client| &client.paths.mcp);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    templates.any(|template| {
        template.ends_with(&*name) && is_project_template(template) && file.ends_with(template)
    }) || name == "mcp.json"
}

/// Whether `program skills install` writes into some client's roots.
pub fn is_installer(program: &str) -> bool {
    (CLIENTS.iter()).any(|client| client.paths.installer.as_deref() == Some(program))
}

fn is_project_template(template: &str) -> bool {
    !template.starts_with(['~', '/', '$'])
}

fn merge_same_paths(roots: impl IntoIterator<Item = Root>) -> Vec<Root> {
    let mut merged: Vec<Root> = Vec::new();
    for root in roots {
        match merged.iter_mut().find(|known| known.path == root.path) {
            Some(known) if known.clients.ends_with(&root.clients) => {}
            Some(known) => known.clients.extend(root.clients),
            None => merged.push(root),
        }
    }
    merged
}

fn expand(template: &str, env: &Env) -> Vec<(PathBuf, Scope)> {
    if is_project_template(template) {
        return project_folders(env)
            .map(|folder| (folder.join(template), Scope::Project))
            .collect();
    }
    if template.starts_with('/') {
        return Vec::from_iter(env.system_roots.then(|| (template.into(), Scope::System)));
    }
    expand_variable(template, env)
        .iter()
        .flat_map(|path| expand_star(path, env))
        .map(|path| (path, Scope::User))
        .collect()
}

fn expand_variable(template: &str, env: &Env) -> Vec<String> {
    let Some((variable, rest)) = template.trim_start_matches("${").split_once('}') else {
        return vec![template.into()];
    };
    let (name, default) = variable.split_once(":-").unwrap_or((variable, ""));
    let value = env.variable(name.trim_end_matches(',')).unwrap_or(default);
    let values = match name.ends_with(',') {
        true => value.split(',').map(str::trim).collect(),
        false => vec![value],
    };
    let set = values.iter().filter(|value| !value.is_empty());
    set.map(|value| format!("{value}{rest}")).collect()
}

fn expand_star(path: &str, env: &Env) -> Vec<PathBuf> {
    let Some((before, after)) = path.split_once("/*/") else {
        return vec![env.absolute(Path::new(path))];
    };
    let folder = env.absolute(Path::new(before));
    let children = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = children.map(|child| child.path().join(after)).collect();
    paths.sort();
    paths
}

/// The working directory and those above it in the same repository. The home folder's roots
/// are the user's, not a project's.
fn project_folders(env: &Env) -> impl Iterator<Item = &Path> {
    let top = env.project();
    env.cwd
        .ancestors()
        .take_while(move |folder| folder.starts_with(&top))
        .filter(|folder| *folder != env.home)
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

        let roots = skill_roots(&env);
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
