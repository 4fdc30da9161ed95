//! Whether a client loads one item of a plugin, by its records and the plugin's manifests.

use std::path::Path;

use super::Installation;
use crate::clients::loading::LoadingRules;
use crate::clients::plugins::Install;
use crate::clients::{Scope, registry};
use crate::item::ItemKind;
use crate::item::plugin::paths_in;
use crate::snapshot::base_name;
use crate::text::matches_wildcards;
use crate::tree::Plugin;

pub enum InPlugin {
    Loaded,
    TurnedOff(String),
    NotSelected(&'static str),
}

/// `None` if the client does not reach the item as part of a plugin.
pub fn of(rules: &LoadingRules, installation: &Installation) -> Option<InPlugin> {
    let plugin = installation.location.plugin.as_deref()?;
    let (client, plugin_rules) = (rules.id.as_str(), registry::plugin_rules(&rules.id)?);
    let own = plugin
        .installs
        .iter()
        .filter(|install| install.clients.contains(&client));
    let mut installs: Vec<Option<&Install>> = own.map(Some).collect();
    if installs.is_empty() {
        let mut routes = installation
            .client_routes
            .iter()
            .filter(|route| route.clients.contains(&client));
        let has_manifest = plugin
            .declared_skills
            .iter()
            .any(|(path, _)| *path == plugin_rules.manifest);
        let loads_in_roots = plugin_rules.loads_in_skill_roots && has_manifest;
        routes.find(|route| route.scope == Scope::Plugin || loads_in_roots)?;
        installs.push(None);
    }
    let outcomes = installs.into_iter().map(|install| {
        match install.and_then(|install| install.off.as_ref()) {
            Some(off) => InPlugin::TurnedOff(off.why.clone()),
            None => selection(rules, plugin, install, installation),
        }
    });
    outcomes.min_by_key(|outcome| !matches!(outcome, InPlugin::Loaded))
}

fn selection(
    rules: &LoadingRules,
    plugin: &Plugin,
    install: Option<&Install>,
    installation: &Installation,
) -> InPlugin {
    let inside = installation.location.path_in_plugin().unwrap_or_default();
    if installation.location.kind == ItemKind::Plugin || inside.is_empty() {
        return InPlugin::Loaded;
    }
    let reaches = |folder: &String| {
        let below = Path::new(&inside).strip_prefix(folder);
        below.is_ok_and(|below| below.iter().count() <= rules.depth.unwrap_or(1))
    };
    let entry = install.and_then(|install| install.entry.as_ref());
    let listed = entry.map_or(Vec::new(), |entry| paths_in(&entry.fields["skills"]));
    let is_marketplace_top = entry.is_some_and(|entry| {
        entry
            .folder
            .as_ref()
            .is_some_and(|folder| folder.as_os_str().is_empty())
    });
    if is_marketplace_top && !listed.is_empty() {
        return match listed.iter().any(reaches) {
            true => InPlugin::Loaded,
            false => InPlugin::NotSelected("the plugin's marketplace entry selects other skills"),
        };
    }
    if !skill_folders(&rules.id, plugin)
        .iter()
        .chain(&listed)
        .any(reaches)
    {
        return InPlugin::NotSelected("it is not in one of the plugin's folders of skills");
    }
    match install.and_then(|install| install.chosen_skills.as_ref()) {
        Some(patterns) if !is_chosen(patterns, &inside) => {
            InPlugin::NotSelected("the package's `skills` filter leaves it out")
        }
        _ => InPlugin::Loaded,
    }
}

fn skill_folders(client: &str, plugin: &Plugin) -> Vec<String> {
    let Some(rules) = registry::plugin_rules(client) else {
        return Vec::new();
    };
    let manifests = &plugin.declared_skills;
    let preferred = manifests.iter().find(|(path, _)| *path == rules.manifest);
    let mut folders = preferred
        .or(manifests.first())
        .map_or(Vec::new(), |(_, folders)| folders.clone());
    // The first is the default, and the client fills any other itself.
    let is_replaced = !folders.is_empty() && !rules.manifest_adds_skills;
    folders.extend(rules.skills.iter().skip(usize::from(is_replaced)).cloned());
    folders
}

/// An empty filter chooses nothing, and one that only excludes starts from everything.
fn is_chosen(patterns: &[String], inside: &str) -> bool {
    let fits = |pattern: &&String| {
        let pattern = pattern
            .trim_start_matches(['+', '-', '!'])
            .trim_start_matches("./");
        let pattern = pattern.trim_end_matches("/SKILL.md");
        matches_wildcards(pattern, inside) || matches_wildcards(pattern, base_name(inside))
    };
    let (excluding, including): (Vec<&String>, Vec<&String>) = patterns
        .iter()
        .partition(|pattern| pattern.starts_with(['-', '!']));
    let is_included = including.iter().any(fits) || (including.is_empty() && !excluding.is_empty());
    is_included && !excluding.iter().any(fits)
}
