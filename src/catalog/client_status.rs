//! For each client: whether it loads a skill, cuts it short or prefers another, and why.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Serialize;

use super::Entry;
use super::plugin_loading::{self, InPlugin};
use crate::clients::loading::{LoadingRules, OnFault, OnSameName};
use crate::clients::switches::Position;
use crate::clients::{Scope, registry};
use crate::item::ItemKind;
use crate::item::quirks::Quirk;
use crate::sys::{Env, names};
use crate::text::human;

/// What a client does with a skill, from the worst outcome to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Loading {
    /// The client does not look where the skill is.
    Elsewhere,
    /// A setting turns it off, or its plugin does not select it.
    Off,
    Skipped,
    Shadowed,
    /// Loaded, but the model is not told what it is for.
    Unlisted,
    Unknown,
    Cut,
    Loads,
}

impl Loading {
    pub fn phrase(self) -> &'static str {
        match self {
            Loading::Elsewhere => "does not look here",
            Loading::Off => "off",
            Loading::Skipped => "skips it",
            Loading::Shadowed => "shadowed",
            Loading::Unlisted => "unlisted",
            Loading::Unknown => "unknown",
            Loading::Cut => "cut short",
            Loading::Loads => "loads",
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct ClientStatus {
    pub client: &'static str,
    #[serde(rename = "fate")]
    pub loading: Loading,
    pub why: Option<String>,
}

/// An index of the skills on disk by name and by folder name, for finding name collisions.
pub struct NameIndex<'e>(HashMap<Cow<'e, str>, Vec<&'e Entry>>);

impl<'e> NameIndex<'e> {
    pub fn of(entries: impl IntoIterator<Item = &'e Entry>) -> Self {
        let mut by_name: HashMap<_, Vec<&Entry>> = HashMap::new();
        for entry in entries
            .into_iter()
            .filter(|entry| entry.status.is_on_disk() && entry.kind().is_skill())
        {
            for name in names_of(entry) {
                by_name.entry(name).or_default().push(entry);
            }
        }
        NameIndex(by_name)
    }

    pub fn has_name_collision(&self, entry: &Entry) -> bool {
        names_of(entry).any(|name| self.named(&name).len() > 1)
    }

    pub fn named(&self, name: &str) -> &[&'e Entry] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

/// Its own name, and its folder's if that differs.
fn names_of(entry: &Entry) -> impl Iterator<Item = Cow<'_, str>> {
    let route = &entry.installation.location.route;
    let differs = route.file_name() != Some(entry.name().as_ref());
    let folder = differs
        .then(|| names::file_name(route))
        .filter(|name| name != entry.name());
    folder
        .map(Cow::from)
        .into_iter()
        .chain([entry.name().into()])
}

pub fn name_for(rules: &LoadingRules, entry: &Entry) -> String {
    let location = entry.location();
    let own = match rules.names_by_folder && location.as_plugin().is_none() {
        true => location.kind.item_name(&location.file_name()).into(),
        false => entry.name().into(),
    };
    with_plugin_prefix(rules, entry, own)
}

pub fn with_plugin_prefix(rules: &LoadingRules, entry: &Entry, name: String) -> String {
    let prefixes = || registry::plugin_rules(&rules.id).is_some_and(|rules| rules.prefixes_names);
    match &entry.location().plugin {
        Some(plugin) if entry.installation.scope == Scope::Plugin && prefixes() => {
            format!("{}:{name}", plugin.name)
        }
        _ => name,
    }
}

/// What a client tells its model about a skill, before any cut.
pub fn description_for(rules: &LoadingRules, entry: &Entry) -> String {
    let summary = &entry.summary;
    match rules.adds_when_to_use && !summary.when_to_use.is_empty() {
        true => format!("{} - {}", summary.description, summary.when_to_use),
        false => summary.description.clone(),
    }
}

/// A skill outside every client's roots is judged as if it were installed for each.
pub fn of(env: &Env, entry: &Entry, namesakes: &NameIndex) -> Vec<ClientStatus> {
    registry::loading_rules()
        .map(|rules| for_client(env, rules, entry, namesakes))
        .collect()
}

pub fn for_client(
    env: &Env,
    rules: &'static LoadingRules,
    entry: &Entry,
    namesakes: &NameIndex,
) -> ClientStatus {
    let clients = &entry.installation.clients;
    let (loading, why) = match loading_without_collisions(rules, entry) {
        _ if !clients.is_empty() && !clients.contains(rules.id.as_str()) => {
            (Loading::Elsewhere, None)
        }
        own => name_collision(env, rules, entry, namesakes)
            .into_iter()
            .fold(own, std::cmp::min),
    };
    ClientStatus {
        client: &rules.id,
        loading,
        why,
    }
}

fn loading_without_collisions(rules: &LoadingRules, entry: &Entry) -> (Loading, Option<String>) {
    let by_location = loading_by_location(rules, entry);
    if !entry.kind().is_skill() {
        return by_location.unwrap_or((Loading::Loads, None));
    }
    let of_quirks = entry.summary.quirks.iter().map(|quirk| {
        let loading = match rules.faults.get(quirk) {
            None if *quirk == Quirk::NoImplicitInvocation => return (Loading::Loads, None),
            Some(OnFault::Loads) => return (Loading::Loads, None),
            Some(OnFault::Unlisted) => Loading::Unlisted,
            Some(OnFault::Skipped) => Loading::Skipped,
            None => Loading::Unknown,
        };
        (loading, Some(quirk.phrase().to_owned()))
    });
    let length = || description_for(rules, entry).chars().count();
    let cut = rules
        .max_description
        .filter(|cut| length() > *cut)
        .map(|cut| {
            (
                Loading::Cut,
                Some(format!(
                    "it shows {cut} of the description's {} characters",
                    length()
                )),
            )
        });
    of_quirks
        .chain(cut)
        .chain(by_location)
        .chain(loading_by_switch(rules, entry))
        .min()
        .unwrap_or((Loading::Loads, None))
}

fn loading_by_switch(rules: &LoadingRules, entry: &Entry) -> Option<(Loading, Option<String>)> {
    let mut own = entry
        .installation
        .switches
        .iter()
        .filter(|switch| switch.client == rules.id);
    let switch = own.find(|switch| switch.applies_to(&name_for(rules, entry), entry.path()))?;
    match switch.position {
        Position::On => None,
        Position::Unlisted => Some((
            Loading::Unlisted,
            Some(format!("{} hides its description", switch.source)),
        )),
        Position::Off => Some((
            Loading::Off,
            Some(format!("{} turns it off", switch.source)),
        )),
    }
}

/// Whether the client reaches the item, through its plugin or else through a root.
fn loading_by_location(rules: &LoadingRules, entry: &Entry) -> Option<(Loading, Option<String>)> {
    let installation = &entry.installation;
    let by_root = || loading_by_root(rules, entry);
    let is_linked_in = || {
        installation.scope == Scope::Plugin
            && installation.client_routes.iter().any(|route| {
                route.scope != Scope::Plugin && route.clients.contains(&rules.id.as_str())
            })
    };
    match plugin_loading::of(rules, installation) {
        Some(InPlugin::Loaded) => None,
        Some(_) if is_linked_in() => by_root(),
        Some(InPlugin::TurnedOff(why)) => Some((Loading::Off, Some(why))),
        Some(InPlugin::NotSelected(why)) => Some((Loading::Off, Some(why.into()))),
        None if entry.kind() == ItemKind::Plugin && !installation.clients.is_empty() => {
            Some((Loading::Elsewhere, None))
        }
        None if installation.scope == Scope::Project && !installation.is_loaded_here => Some((
            Loading::Unlisted,
            Some("it is loaded once the agent works in its package".into()),
        )),
        None if entry.kind() == ItemKind::Skill => by_root(),
        None => None,
    }
}

fn loading_by_root(rules: &LoadingRules, entry: &Entry) -> Option<(Loading, Option<String>)> {
    let route = entry
        .installation
        .client_routes
        .iter()
        .filter(|route| route.clients.contains(&rules.id.as_str()));
    let route = route
        .min_by_key(|route| route.depth)
        .filter(|route| route.scope != Scope::Plugin)?;
    let too_deep = || Some(format!("it lies {} folders below the root", route.depth));
    let hidden = || Some("it lies in a hidden folder".into());
    match (rules.depth, rules.enters_hidden) {
        _ if route.depth == 0 => Some((Loading::Unknown, Some("it is the root itself".into()))),
        (Some(deepest), _) if route.depth > deepest => Some((Loading::Skipped, too_deep())),
        (_, Some(false)) if route.is_hidden => Some((Loading::Skipped, hidden())),
        (_, None) if route.is_hidden => Some((Loading::Unknown, hidden())),
        (None, _) if route.depth > 1 => Some((Loading::Unknown, too_deep())),
        _ => None,
    }
}

fn name_collision(
    env: &Env,
    rules: &LoadingRules,
    entry: &Entry,
    namesakes: &NameIndex,
) -> Option<(Loading, Option<String>)> {
    // A plugin's skills are known under the plugin's name.
    let rank = |entry: &Entry| {
        let client_routes = entry
            .installation
            .client_routes
            .iter()
            .filter(|_| entry.installation.is_loaded_here);
        let own = client_routes.filter(|route| {
            route.clients.contains(&rules.id.as_str()) && route.scope != Scope::Plugin
        });
        own.map(|route| rules.rank(route.scope, &route.root)).min()
    };
    let (own_rank, name) = (
        rank(entry).filter(|_| entry.kind().is_skill())?,
        name_for(rules, entry),
    );
    let rivals = namesakes.named(&name).iter().filter(|rival| {
        rival.path() != entry.path()
            && name_for(rules, rival) == name
            && loading_without_collisions(rules, rival).0 > Loading::Skipped
    });
    let (best_rank, best) = rivals
        .filter_map(|rival| Some((rank(rival)?, rival)))
        .min_by(|a, b| a.0.cmp(&b.0))?;
    let other = env.shorten(&best.installation.location.route);
    let (loading, why) = match rules.on_same_name {
        Some(OnSameName::KeepsBoth) => return None,
        Some(OnSameName::RefusesBoth) => (
            Loading::Skipped,
            format!("it refuses a name that {other} has too"),
        ),
        Some(OnSameName::Ranks) if own_rank < best_rank => return None,
        Some(OnSameName::Ranks) if own_rank > best_rank => {
            (Loading::Shadowed, format!("{other} wins"))
        }
        _ => (Loading::Unknown, format!("{other} has the same name")),
    };
    Some((loading, Some(why)))
}

impl Entry {
    /// The clients that load it, or else why none does.
    pub fn loaded_by(&self) -> Result<Vec<&'static str>, String> {
        let looking = &self.installation.clients;
        let mut loading: Vec<&str> = looking.iter().copied().collect();
        let mut reasons = Vec::new();
        for rules in registry::loading_rules().filter(|rules| looking.contains(rules.id.as_str())) {
            let (outcome, why) = match self.shadowed_for.contains(&rules.id.as_str()) {
                true => (Loading::Shadowed, Some("another skill has its name".into())),
                false => loading_without_collisions(rules, self),
            };
            if outcome <= Loading::Shadowed {
                loading.retain(|client| *client != rules.id);
                reasons.extend(why.filter(|why| !reasons.contains(why)));
            }
        }
        match loading.is_empty() {
            false => Ok(loading),
            true if reasons.is_empty() => Err("no client looks here".into()),
            true => Err(human::some_of(reasons, 2)),
        }
    }
}
