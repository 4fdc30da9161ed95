//! The process environment as a value, so the demo and the tests can supply their own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::error::{Code, Context, Result};

#[derive(Debug, Clone)]
pub struct Env {
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub config_file: PathBuf,
    pub data_dir: PathBuf,
    /// Whether machine-wide roots such as `/etc/codex/skills` are searched.
    pub system_roots: bool,
    pub variables: HashMap<String, String>,
}

impl Env {
    pub fn from_process() -> Result<Env> {
        let folders = etcetera::choose_base_strategy()
            .map_err(|_| Code::Config.because("cannot find your home folder; set HOME"))?;
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        let mut env = Env {
            home: super::fs::real_path(folders.home_dir()),
            cwd: std::env::current_dir().context("read", Path::new("the working directory"))?,
            config_file: folders.config_dir().join("skillvet/config.toml"),
            data_dir: folders.data_dir().join("skillvet"),
            system_roots: true,
            variables,
        };
        // Not from `variables`, which has only what is UTF-8.
        if let Some(folder) = std::env::var_os("SKILLVET_HOME").filter(|path| !path.is_empty()) {
            env.data_dir = env.absolute(Path::new(&folder));
            env.config_file = env.data_dir.join("config.toml");
        }
        env.data_dir = super::fs::real_path(&env.data_dir);
        Ok(env)
    }

    /// An environment whose paths are all inside `top`.
    pub fn confined_to(top: &Path) -> Env {
        let top = super::fs::real_path(top);
        Env {
            home: top.join("home"),
            cwd: top.join("home/project"),
            config_file: top.join("state/config.toml"),
            data_dir: top.join("state"),
            system_roots: false,
            variables: HashMap::new(),
        }
    }

    /// A variable's value; an empty one counts as unset.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    pub fn user(&self) -> &str {
        self.variable("USER")
            .or(self.variable("LOGNAME"))
            .unwrap_or("you")
    }

    /// The top of the repository, or else the working directory.
    pub fn project(&self) -> PathBuf {
        let checkout = super::git::Checkout::containing(&self.cwd);
        checkout.map_or(self.cwd.clone(), |checkout| checkout.top)
    }

    /// Expands `~`, or else puts `path` below `folder`.
    pub fn anchor(&self, folder: &Path, path: &Path) -> PathBuf {
        match path.strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => folder.join(path),
        }
    }

    /// The program that a shell would run for `name`.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        if name.contains('/') {
            return Some(self.absolute(Path::new(name))).filter(|path| path.is_file());
        }
        let folders = std::env::split_paths(self.variable("PATH")?);
        folders
            .map(|folder| self.absolute(&folder.join(name)))
            .find(|path| path.is_file())
    }

    /// Expands `~` and makes the path absolute. Links are resolved only if the path has a `..`.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let path = self.anchor(&self.cwd, path);
        if path
            .components()
            .any(|part| part == std::path::Component::ParentDir)
        {
            return super::fs::real_path(&path);
        }
        path.components().collect()
    }

    /// The shortest way to write `path` for a person.
    pub fn shorten(&self, path: &Path) -> String {
        let in_project = self.cwd != self.home && self.cwd.parent().is_some();
        match (path.strip_prefix(&self.cwd), path.strip_prefix(&self.home)) {
            (Ok(rest), _) if in_project && rest.as_os_str().is_empty() => ".".into(),
            (Ok(rest), _) if in_project => rest.display().to_string(),
            (_, Ok(rest)) => format!("~/{}", rest.display()),
            _ => path.display().to_string(),
        }
    }
}
