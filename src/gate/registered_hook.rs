//! skillvet's hook as found in a client's file, and the settings that can turn it off.

use std::path::PathBuf;

use serde_json::Value;

use super::settings::{self, Step};
use crate::clients::{self, path_of};
use crate::sys::Env;

pub struct RegisteredHook {
    pub client: &'static str,
    pub for_project: bool,
    pub file: PathBuf,
    pub text: String,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The parsed file and the handler's position in it. Both are empty for an extension.
    pub settings: Value,
    pub key_path: Vec<Step>,
}

/// What keeps a client from running a hook that is in its file. Most clients do not report it.
pub struct Obstacle {
    pub why: String,
    pub remedy: String,
}

impl Obstacle {
    pub fn new(why: impl Into<String>, remedy: impl Into<String>) -> Obstacle {
        let (why, remedy) = (why.into(), remedy.into());
        Obstacle { why, remedy }
    }

    /// An obstacle that changing one setting removes.
    pub fn setting(why: &str) -> Obstacle {
        Obstacle::new(why, "change that setting")
    }
}

impl RegisteredHook {
    pub fn handler(&self) -> Option<&Value> {
        settings::value_at(&self.settings, &self.key_path)
    }

    pub fn is_strict(&self) -> bool {
        self.command.iter().any(|word| word == "--strict")
    }

    pub fn setup_advice(&self) -> String {
        let project = if self.for_project { " --project" } else { "" };
        let strict = if self.is_strict() { " --strict" } else { "" };
        format!("run `skillvet setup {}{project}{strict}`", self.client)
    }

    /// Checks the `off_setting` and `off_variable` of the client's registry entry.
    pub fn turned_off(&self, env: &Env) -> Option<Obstacle> {
        let setup = clients::registry::setup_of(self.client);
        if let Some(name) = &setup.off_variable
            && !matches!(env.variable(name), None | Some("0" | "false"))
        {
            return Some(Obstacle::new(format!("{name} is set"), "unset it"));
        }
        let off = setup.off_setting.as_ref()?;
        turned_off_in(env, &off.files, &off.key, |settings| {
            let found = off.key.split('.').fold(settings, |table, key| &table[key]);
            match &off.value {
                Value::String(item) => settings::list_has(found, item),
                value => found == value,
            }
        })
    }
}

/// Names the first of `files` whose settings turn the hook off.
pub fn turned_off_in(
    env: &Env,
    files: &[impl AsRef<str>],
    key: &str,
    is_off: impl Fn(&Value) -> bool,
) -> Option<Obstacle> {
    let mut files = files.iter().map(|file| path_of(file.as_ref(), env));
    let file = files.find(|file| is_off(&settings::load(file)))?;
    let why = format!("{} turns it off with `{key}`", env.shorten(&file));
    Some(Obstacle::setting(&why))
}
