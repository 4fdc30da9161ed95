//! The client registry, read from `assets/clients.toml`, which describes each key.

use std::sync::LazyLock;

use serde::Deserialize;

use super::loading::{LoadingRules, PluginRules};
use super::settings::Setting;
use super::setup::Setup;
use crate::item::ItemKind;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Registry {
    client: Vec<ClientEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClientEntry {
    pub id: String,
    pub dialect: Option<String>,
    pub(super) paths: Paths,
    loading: Option<LoadingRules>,
    plugins: Option<PluginRules>,
    pub setup: Option<Setup>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Paths {
    pub skills: Vec<String>,
    pub skills_beside_lock: Vec<String>,
    pub more_skills: Option<Setting>,
    pub commands: Vec<String>,
    pub agents: Vec<String>,
    pub plugins: Vec<String>,
    pub versioned: Vec<String>,
    pub mcp: Vec<String>,
    pub hooks: Vec<String>,
    pub unreviewed: Vec<String>,
    pub installers: Vec<String>,
}

impl Paths {
    /// The folders of skills, commands and agents.
    pub fn item_roots(&self) -> impl Iterator<Item = (ItemKind, &String)> {
        let lists = [
            (ItemKind::Skill, &self.skills),
            (ItemKind::Command, &self.commands),
            (ItemKind::Agent, &self.agents),
        ];
        (lists.into_iter()).flat_map(|(kind, paths)| paths.iter().map(move |path| (kind, path)))
    }
}

pub static CLIENTS: LazyLock<Vec<ClientEntry>> = LazyLock::new(|| {
    let text = include_str!("../../assets/clients.toml");
    let mut registry: Registry = toml::from_str(text).expect("the bundled registry is valid");
    for client in &mut registry.client {
        if let Some(loader) = &mut client.loading {
            loader.id = client.id.clone();
        }
    }
    registry.client
});

/// The loading rules of each client for which they are known.
pub fn loading_rules() -> impl Iterator<Item = &'static LoadingRules> {
    CLIENTS.iter().filter_map(|client| client.loading.as_ref())
}

/// `id` must name a client that has a dialect.
pub fn setup_of(id: &str) -> &'static Setup {
    let client = CLIENTS.iter().find(|client| client.id == id);
    let setup = client.and_then(|client| client.setup.as_ref());
    setup.expect("a client with a dialect has a setup table")
}

/// `None` for a client that loads no plugins.
pub fn plugin_rules(id: &str) -> Option<&'static PluginRules> {
    let client = CLIENTS.iter().find(|client| client.id == id)?;
    client.plugins.as_ref()
}

/// The start of `command` that installs a skill or a plugin, if it does. It must have no options.
pub fn installer_in(command: &str) -> Option<&str> {
    let program = command.split(' ').next().filter(|name| name.len() > 1)?;
    let patterns = CLIENTS.iter().flat_map(|client| &client.paths.installers);
    // Compiling a pattern costs the hook more than all its other work.
    let may_match = |pattern: &&String| {
        program.starts_with(pattern.split([' ', '(']).next().unwrap_or_default())
    };
    patterns.filter(may_match).find_map(|pattern| {
        let pattern = regex::Regex::new(&format!("^(?:{pattern})(?: |$)"))
            .expect("the bundled registry is valid");
        Some(pattern.find(command)?.as_str().trim_end())
    })
}
