//! Recognises a client's folders and files in any project, by their names alone.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use super::paths::is_project_template;
use super::registry::CLIENTS;
use crate::item::ItemKind;

/// A folder of items, such as `.claude/commands`, from the top of a project.
pub struct ProjectRoot {
    pub path: &'static str,
    pub kind: ItemKind,
    client: &'static str,
}

static PROJECT_ROOTS: LazyLock<Vec<ProjectRoot>> = LazyLock::new(|| {
    let mut roots = Vec::new();
    for client in CLIENTS.iter() {
        let hook_folders = client
            .paths
            .hooks
            .iter()
            .filter(|path| !ItemKind::Config.fits_file(path));
        let all = client
            .paths
            .item_roots()
            .chain(hook_folders.map(|path| (ItemKind::Config, path)));
        for (kind, path) in all.filter(|(_, path)| is_project_template(path)) {
            let client = &client.id;
            roots.push(ProjectRoot { path, kind, client });
        }
    }
    roots
});

/// The project roots whose path starts with the folder `name`.
pub fn project_roots_in(name: &OsStr) -> impl Iterator<Item = &'static ProjectRoot> {
    let start = move |root: &&ProjectRoot| {
        root.path
            .split('/')
            .next()
            .is_some_and(|first| first == name)
    };
    PROJECT_ROOTS.iter().filter(start)
}

fn roots_named_like(folder: &Path) -> impl Iterator<Item = &'static ProjectRoot> {
    // Each starts with a hidden folder, which rules out most paths at once.
    let mut names = folder.iter().rev().skip(1).take(2);
    let has_hidden = names.any(|name| name.as_encoded_bytes().starts_with(b"."));
    let candidates = if has_hidden { &PROJECT_ROOTS[..] } else { &[] };
    let written = folder.as_os_str().as_encoded_bytes();
    let is_end = move |root: &&ProjectRoot| {
        written.ends_with(root.path.as_bytes()) && folder.ends_with(root.path)
    };
    candidates.iter().filter(is_end)
}

/// What `folder` holds, if it has the name of some client's project root.
pub fn kind_by_name(folder: &Path) -> Option<ItemKind> {
    roots_named_like(folder).next().map(|root| root.kind)
}

pub fn is_root_by_name(folder: &Path) -> bool {
    kind_by_name(folder).is_some()
}

/// The clients that would load `path` in some project.
pub fn loading_by_name(path: &Path) -> Vec<&'static str> {
    let roots = path.ancestors().flat_map(roots_named_like);
    let mut clients: Vec<&str> = roots.map(|root| root.client).collect();
    clients.dedup();
    clients
}

/// The clients whose project file of MCP servers or hooks has this path.
pub fn reading_config_by_name(file: &Path) -> Vec<&'static str> {
    let reading = CLIENTS.iter().filter(|client| {
        let mut templates = client.paths.mcp.iter().chain(&client.paths.hooks);
        templates.any(|template| ends_with_template(file, template))
    });
    reading.map(|client| client.id.as_str()).collect()
}

/// Whether `file` has the relative path of some client's project MCP config.
pub fn is_mcp_config_by_name(file: &Path) -> bool {
    let mut templates = CLIENTS.iter().flat_map(|client| &client.paths.mcp);
    file.ends_with("mcp.json") || templates.any(|template| ends_with_template(file, template))
}

fn ends_with_template(file: &Path, template: &str) -> bool {
    let written = file.as_os_str().as_encoded_bytes();
    written.ends_with(template.as_bytes())
        && is_project_template(template)
        && file.ends_with(template)
}
