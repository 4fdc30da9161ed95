//! How each client loads and lists skills. The keys are described in `assets/clients.toml`, under
//! `[client.loading]`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::Scope;
use super::listing_limit::LimitRules;
use super::settings::{self, Setting};
use crate::item::quirks::Quirk;
use crate::sys::Env;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LoadingRules {
    #[serde(skip)]
    pub id: String,
    pub depth: Option<usize>,
    pub enters_hidden: Option<bool>,
    pub loads_single_files: bool,
    pub lists_commands: bool,
    pub off_switch: Option<Setting>,
    pub faults: BTreeMap<Quirk, OnFault>,
    pub names_by_folder: bool,
    pub on_same_name: Option<OnSameName>,
    ranks: Vec<Vec<String>>,
    pub listing_entry: Option<String>,
    pub adds_when_to_use: bool,
    pub max_description: Option<usize>,
    pub escapes: String,
    names_only_unless_off: Option<Setting>,
    pub fixed_chars: usize,
    pub limit: Option<LimitRules>,
    pub usage: Option<Setting>,
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnFault {
    Loads,
    Unlisted,
    Skipped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnSameName {
    Ranks,
    KeepsBoth,
    RefusesBoth,
}

/// How a client loads plugins, under `[client.plugins]`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginRules {
    pub records: Option<Records>,
    pub manifest: String,
    pub skills: Vec<String>,
    pub manifest_adds_skills: bool,
    pub loads_in_skill_roots: bool,
    pub prefixes_names: bool,
    pub disable: Option<String>,
}

/// Each has a reader in `plugins/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Records {
    Claude,
    Codex,
    Copilot,
    Gemini,
    Pi,
}

impl LoadingRules {
    /// Whether it takes a Markdown file for a skill, that many folders below `root`.
    pub fn loads_file_at(&self, root: &Path, depth: usize) -> bool {
        self.loads_single_files && root.ends_with(".agents/skills") == (depth > 1)
    }
    /// Of two skills with one name, the lower rank wins.
    pub fn rank(&self, scope: Scope, root: &Path) -> Vec<usize> {
        let position_in = |list: &Vec<String>| {
            // The innermost folder counts first, since a project may itself lie in a client's folder.
            let mut names = root.iter().rev().take(3).chain([scope.name().as_ref()]);
            names.find_map(|name| list.iter().position(|known| name == known.as_str()))
        };
        self.ranks
            .iter()
            .map(|list| position_in(list).unwrap_or(list.len()))
            .collect()
    }

    /// The setting that keeps descriptions out of the listing, if it is in force.
    pub fn names_only(&self, env: &Env) -> Option<String> {
        let setting = self.names_only_unless_off.as_ref()?;
        let is_off =
            |file: &String| *setting.value_in(&settings::load(&super::path_of(file, env))) == false;
        (!setting.files.iter().any(is_off)).then(|| setting.key.clone())
    }
}
