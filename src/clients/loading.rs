//! How each client loads and lists skills. The keys are described in `assets/clients.toml`, under
//! `[client.loading]`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::Scope;
use crate::item::quirks::Quirk;
use crate::sys::{Env, fs};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LoadingRules {
    #[serde(skip)]
    pub id: String,
    pub depth: Option<usize>,
    pub enters_hidden: Option<bool>,
    pub loads_single_files: bool,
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
    limit: Option<usize>,
    limit_variable: Option<String>,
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

/// A key in one of the client's TOML files.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Setting {
    file: String,
    table: String,
    key: String,
}

impl LoadingRules {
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

    pub fn limit(&self, env: &Env) -> Option<usize> {
        let variable = self.limit_variable.as_ref();
        let chosen = variable.and_then(|name| env.variable(name)?.parse().ok());
        chosen.or(self.limit)
    }

    /// The setting that keeps descriptions out of the listing, if it is in force.
    pub fn names_only(&self, env: &Env) -> Option<String> {
        let Setting { file, table, key } = self.names_only_unless_off.as_ref()?;
        let bytes = fs::read_start(&super::path_of(file, env), 16 << 20).unwrap_or_default();
        let settings: toml::Table = toml::from_slice(&bytes).unwrap_or_default();
        let value = settings
            .get(table)
            .and_then(|table| table.get(key)?.as_bool());
        (value != Some(false)).then(|| format!("{table}.{key}"))
    }
}
