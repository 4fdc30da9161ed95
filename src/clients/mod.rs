//! Where agent clients look for skills. The facts are data, in `assets/clients.toml`.

pub mod loading;
pub mod plugins;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::sys::{Env, fs};
use crate::text::pattern;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Client {
    id: String,
    skills: Vec<String>,
    #[serde(default)]
    plugins: Vec<String>,
    #[serde(default)]
    versioned: Vec<String>,
    #[serde(default)]
    mcp: Vec<String>,
}

static CLIENTS: LazyLock<Vec<Client>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        client: Vec<Client>,
    }
    let file: File = toml::from_str(include_str!("../../assets/clients.toml"))
        .expect("the bundled client list is valid");
    file.client
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    User,
    /// Named on the command line or in the config.
    Folder,
    System,
    /// Managed by a client, and so not ours to change.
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

/// A folder that is searched for skills, or the place of an MCP config.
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

    /// Whether `path` lies in this root, as it is written or as it really is.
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

/// The one path that a template in the form of `assets/clients.toml` stands for.
pub fn path_of(template: &str, env: &Env) -> PathBuf {
    let outermost = expand(template, env).pop();
    outermost.map_or_else(|| env.cwd.join(template), |(path, _)| path)
}

/// Where a client keeps the skills of a project, or else of the user: the first that its list names.
pub fn own_root(env: &Env, client: &str, scope: Scope) -> PathBuf {
    let lists = CLIENTS.iter().filter(|known| known.id == client);
    let mut templates = lists.flat_map(|client| &client.skills);
    let first =
        templates.find(|template| is_project_template(template) == (scope == Scope::Project));
    path_of(first.map_or(".agents/skills", String::as_str), env)
}

/// Every client's skill roots for this user and project, whether or not they exist yet.
fn skill_roots(env: &Env) -> Vec<Root> {
    let mut roots = Vec::new();
    for client in CLIENTS.iter() {
        for (templates, is_plugin, is_versioned) in [
            (&client.skills, false, false),
            (&client.plugins, true, false),
            (&client.versioned, true, true),
        ] {
            for (path, scope) in templates.iter().flat_map(|template| expand(template, env)) {
                let scope = if is_plugin { Scope::Plugin } else { scope };
                add(
                    &mut roots,
                    Root {
                        scope,
                        clients: vec![&client.id],
                        is_versioned,
                        ..Root::folder(path)
                    },
                );
            }
        }
    }
    roots.sort_by_key(|root| root.scope);
    roots
}

/// The files in which clients register MCP servers.
pub fn mcp_configs(env: &Env) -> Vec<Root> {
    let mut files = Vec::new();
    for client in CLIENTS.iter() {
        for (path, scope) in client.mcp.iter().flat_map(|template| expand(template, env)) {
            add(
                &mut files,
                Root {
                    scope,
                    clients: vec![&client.id],
                    ..Root::folder(path)
                },
            );
        }
    }
    files
}

/// The clients that would load `path` in some project, going by the folders it lies in.
pub fn loading_by_name(path: &Path) -> Vec<&'static str> {
    let roots: Vec<&Path> = path
        .ancestors()
        .filter(|folder| is_root_by_name(folder))
        .collect();
    let lies_in = |template: &String| {
        is_project_template(template) && roots.iter().any(|root| root.ends_with(template))
    };
    CLIENTS
        .iter()
        .filter(|client| client.skills.iter().any(lies_in))
        .map(|client| client.id.as_str())
        .collect()
}

/// Whether `folder` has the name of some client's project root, such as `.claude/skills`.
pub fn is_root_by_name(folder: &Path) -> bool {
    let mut templates = CLIENTS.iter().flat_map(|client| &client.skills);
    folder.ends_with("skills")
        && templates.any(|template| is_project_template(template) && folder.ends_with(template))
}

/// Whether `file` has the name and place of some client's project MCP config.
pub fn is_mcp_config_by_name(file: &Path) -> bool {
    let mut templates = CLIENTS.iter().flat_map(|client| &client.mcp);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    templates.any(|template| {
        template.ends_with(&*name) && is_project_template(template) && file.ends_with(template)
    }) || name == "mcp.json"
}

fn is_project_template(template: &str) -> bool {
    !template.starts_with(['~', '/', '$'])
}

fn add(roots: &mut Vec<Root>, root: Root) {
    match roots.iter_mut().find(|known| known.path == root.path) {
        Some(known) if known.clients.ends_with(&root.clients) => {}
        Some(known) => known.clients.extend(root.clients),
        None => roots.push(root),
    }
}

fn expand(template: &str, env: &Env) -> Vec<(PathBuf, Scope)> {
    if is_project_template(template) {
        return project_folders(env)
            .map(|folder| (folder.join(template), Scope::Project))
            .collect();
    }
    if template.starts_with('/') {
        return env
            .system_roots
            .then(|| (template.into(), Scope::System))
            .into_iter()
            .collect();
    }
    let paths: Vec<String> =
        match pattern!(r"^\$\{([A-Z_]+)(,?)(?::-)?([^}]*)\}(.*)$").captures(template) {
            None => vec![template.into()],
            Some(parts) => {
                let [variable, list, default, rest] = parts.extract().1;
                let value = env.variable(variable).unwrap_or(default);
                let values = if list.is_empty() {
                    vec![value]
                } else {
                    value.split(',').map(str::trim).collect()
                };
                values
                    .iter()
                    .filter(|value| !value.is_empty())
                    .map(|value| format!("{value}{rest}"))
                    .collect()
            }
        };
    paths
        .iter()
        .flat_map(|path| expand_star(path, env))
        .map(|path| (path, Scope::User))
        .collect()
}

fn expand_star(path: &str, env: &Env) -> Vec<PathBuf> {
    let Some((before, after)) = path.split_once("/*/") else {
        return vec![env.absolute(Path::new(path))];
    };
    let children = env
        .absolute(Path::new(before))
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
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
            roots
                .iter()
                .find(|root| root.path == path)
                .map(|root| root.clients.clone())
        };
        assert_eq!(
            clients_of("/srv/hermes/skills".into()),
            Some(vec!["hermes"])
        );
        assert_eq!(clients_of(env.home.join(".hermes/skills")), None);
        assert_eq!(clients_of(env.home.join("b")), Some(vec!["copilot"]));
        assert_eq!(
            clients_of(project.join(".gemini/skills")),
            Some(vec!["gemini"])
        );
        assert!(
            !clients_of(env.home.join(".agents/skills"))
                .unwrap()
                .contains(&"claude")
        );
    }
}
