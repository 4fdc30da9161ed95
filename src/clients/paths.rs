//! Expands the paths in the registry, whose syntax `assets/clients.toml` describes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::sys::git::Checkout;
use crate::sys::{Env, fs, names, platform};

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

pub fn is_project_template(template: &str) -> bool {
    !template.starts_with(['~', '$']) && !is_system_template(template)
}

fn is_system_template(template: &str) -> bool {
    template.starts_with('/') || template.starts_with("C:/")
}

/// Expands one path. A project path is taken at the top of the project.
pub fn path_of(template: &str, env: &Env) -> PathBuf {
    let outermost = Expander::within_project(env).expand(template).pop();
    outermost.map_or_else(|| env.cwd.join(template), |(path, _)| path)
}

/// Expands many paths, and looks at each folder on disk only once. The hook does this on every call.
pub struct Expander<'e> {
    env: &'e Env,
    /// The working directory and those above it in the same repository.
    project: Vec<PathBuf>,
    /// With no repository to stop at, clients go on as far as the home folder.
    beyond: Vec<PathBuf>,
    /// For a linked worktree the main one, which stands in for what the linked one lacks.
    main_worktree: Option<PathBuf>,
    /// Each path's real path, if anything is there.
    real: HashMap<OsString, Option<PathBuf>>,
}

impl<'e> Expander<'e> {
    fn within_project(env: &'e Env) -> Expander<'e> {
        let top = env.project();
        let inside = env
            .cwd
            .ancestors()
            .take_while(|folder| folder.starts_with(&top));
        Expander {
            env,
            // The home folder's roots are the user's, not a project's.
            project: inside
                .filter(|folder| *folder != env.home)
                .map(PathBuf::from)
                .collect(),
            beyond: Vec::new(),
            main_worktree: None,
            real: HashMap::new(),
        }
    }

    pub fn new(env: &'e Env) -> Expander<'e> {
        let mut paths = Expander::within_project(env);
        match Checkout::containing(&env.cwd) {
            Some(checkout) if checkout.common_dir.ends_with(".git") => {
                let main = checkout.common_dir.parent();
                let other = main.filter(|main| *main != checkout.top && *main != env.home);
                paths.main_worktree = other.map(PathBuf::from);
            }
            Some(_) => {}
            None => {
                let above = env.cwd.ancestors().skip(1);
                let below_home = above.take_while(|folder| !env.home.starts_with(folder));
                paths.beyond = below_home.map(PathBuf::from).collect();
            }
        }
        paths
    }

    pub fn expand(&mut self, template: &str) -> Vec<(PathBuf, Scope)> {
        if is_project_template(template) {
            let paths = self.in_project(template).into_iter();
            return paths.map(|path| (path, Scope::Project)).collect();
        }
        if is_system_template(template) {
            // Another system's path is not absolute here.
            let applies = self.env.system_roots && Path::new(template).is_absolute();
            return Vec::from_iter(applies.then(|| (names::to_path(template), Scope::System)));
        }
        expand_variable(template, self.env)
            .iter()
            .flat_map(|path| expand_star(path, self.env))
            .map(|path| (path, Scope::User))
            .collect()
    }

    /// Outside the project, only what exists counts.
    fn in_project(&mut self, path: &str) -> Vec<PathBuf> {
        let within = |folder: &PathBuf| folder.join(names::to_path(path));
        let mut own: Vec<PathBuf> = self.project.iter().map(within).collect();
        let mut others: Vec<PathBuf> = self.beyond.iter().map(within).collect();
        if self.main_worktree.is_some() && !own.iter().any(|path| self.exists(path)) {
            others.extend(self.main_worktree.as_ref().map(within));
        }
        others.retain(|path| self.exists(path));
        own.append(&mut others);
        own
    }

    /// The paths that are there, in the order of `templates`.
    pub fn existing(&mut self, templates: &[String]) -> Vec<(PathBuf, Scope)> {
        let mut paths: Vec<_> = templates.iter().flat_map(|one| self.expand(one)).collect();
        paths.retain(|(path, _)| self.exists(path));
        paths
    }

    pub fn exists(&mut self, path: &Path) -> bool {
        self.look_up(path).is_some()
    }

    /// The same as `fs::real_path`.
    pub fn real_path(&mut self, path: &Path) -> PathBuf {
        match (self.look_up(path), path.parent().zip(path.file_name())) {
            (Some(real), _) => real,
            (None, Some((parent, name))) => self.real_path(parent).join(name),
            (None, None) => path.into(),
        }
    }

    fn look_up(&mut self, path: &Path) -> Option<PathBuf> {
        if let Some(known) = self.real.get(path.as_os_str()) {
            return known.clone();
        }
        let Some((parent, name)) = path.parent().zip(path.file_name()) else {
            return Some(fs::real_path(path));
        };
        let here = self.look_up(parent)?.join(name);
        let real = match here.symlink_metadata() {
            Ok(found) if found.is_symlink() => dunce::canonicalize(&here).ok(),
            found => found.ok().map(|_| here),
        };
        self.real.insert(path.into(), real.clone());
        real
    }
}

pub fn expand_variable(template: &str, env: &Env) -> Vec<String> {
    let variable = template
        .strip_prefix("${")
        .and_then(|rest| rest.split_once('}'));
    let Some((variable, rest)) = variable else {
        return vec![template.into()];
    };
    let (name, default) = variable.split_once(":-").unwrap_or((variable, ""));
    let value = env
        .variable(name.trim_end_matches([',', ':']))
        .unwrap_or(default);
    let values = match name.chars().last() {
        Some(':') if platform::IS_WINDOWS => value.split(';').collect(),
        Some(sign @ (',' | ':')) => value.split(sign).map(str::trim).collect(),
        _ => vec![value],
    };
    let set = values.iter().filter(|value| !value.is_empty());
    set.map(|value| format!("{value}{rest}")).collect()
}

fn expand_star(path: &str, env: &Env) -> Vec<PathBuf> {
    let Some((before, after)) = path.split_once("/*/") else {
        return vec![env.absolute(Path::new(path))];
    };
    let folder = env.absolute(Path::new(before));
    let children = fs::names_in(&folder).unwrap_or_default().into_iter();
    children
        .map(|child| folder.join(child).join(after))
        .collect()
}
