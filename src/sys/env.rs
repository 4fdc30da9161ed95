//! The process environment as a value, so the demo and the tests can supply their own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{names, platform, windows_rules};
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
            .filter_map(|(name, value)| {
                Some((variable_key(name.to_str()?), value.into_string().ok()?))
            })
            .collect();
        let mut env = Env {
            home: super::fs::real_path(folders.home_dir()),
            // Windows gives it as it was typed, with any junctions and short names.
            cwd: super::fs::real_path(
                &std::env::current_dir().context("read", Path::new("the working directory"))?,
            ),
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
        // The one client whose folder on Windows is not the one in the registry.
        if let Some(local) = env
            .variable("LOCALAPPDATA")
            .filter(|_| platform::IS_WINDOWS)
        {
            let hermes = format!("{local}/hermes");
            env.variables.entry("HERMES_HOME".into()).or_insert(hermes);
        }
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
            .get(&variable_key(name))
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    pub fn user(&self) -> &str {
        self.variable("USER")
            .or(self.variable("LOGNAME"))
            .or(self.variable("USERNAME"))
            .unwrap_or("you")
    }

    /// The top of the repository, or else the working directory.
    pub fn project(&self) -> PathBuf {
        let checkout = super::git::Checkout::containing(&self.cwd);
        checkout.map_or(self.cwd.clone(), |checkout| checkout.top)
    }

    /// Expands `~`, or else puts `path` below `folder`.
    pub fn anchor(&self, folder: &Path, path: &Path) -> PathBuf {
        let on_windows = path.to_str().filter(|_| platform::IS_WINDOWS);
        let plain = on_windows.map(|written| names::to_path(&windows_rules::plain_path(written)));
        let path = plain.as_deref().unwrap_or(path);
        match path.strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => folder.join(path),
        }
    }

    /// The program that a shell would run for `name`.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let folders = match name.contains(std::path::is_separator) {
            true => vec![PathBuf::new()],
            false => std::env::split_paths(self.variable("PATH")?).collect(),
        };
        let files = |program: PathBuf| match platform::IS_WINDOWS {
            true => windows_rules::with_program_endings(&program),
            false => vec![program],
        };
        let programs = folders
            .iter()
            .map(|folder| self.absolute(&folder.join(name)));
        programs.flat_map(files).find(|path| path.is_file())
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
        names::with_slashes(
            match (path.strip_prefix(&self.cwd), path.strip_prefix(&self.home)) {
                (Ok(rest), _) if in_project && rest.as_os_str().is_empty() => ".".into(),
                (Ok(rest), _) if in_project => rest.display().to_string(),
                (_, Ok(rest)) => format!("~/{}", rest.display()),
                _ => path.display().to_string(),
            },
        )
    }
}

/// Windows ignores the case of a variable's name, and calls one `Path`.
fn variable_key(name: &str) -> String {
    if platform::IS_WINDOWS {
        name.to_uppercase()
    } else {
        name.into()
    }
}
