//! The MCP servers and hooks in a client's settings, in each client's format.

use std::collections::BTreeMap;

use serde_json::Value;

use super::content;
use super::data::{items, members};

const SERVER_MAPS: [&[&str]; 5] = [
    &["mcpServers"],
    &["mcp_servers"],
    &["servers"],
    &["mcp", "servers"],
    &["mcp"],
];

/// A server's definition has one of these. One with only `args` or `env` extends another's.
const SERVER_KEYS: [&str; 6] = ["command", "url", "serverUrl", "httpUrl", "args", "env"];

/// The keys of a hook's handler that say what it does.
const HANDLER_KEYS: [&str; 5] = ["command", "bash", "powershell", "url", "prompt"];

pub struct Server<'v> {
    pub name: &'v str,
    /// The keys of the map that it is in.
    map: Vec<&'v str>,
    pub settings: &'v Value,
}

pub fn servers<'v>(path: &str, document: &'v Value) -> Vec<Server<'v>> {
    let mut maps: Vec<Vec<&str>> = SERVER_MAPS.map(Vec::from).into();
    let projects = members(&document["projects"]);
    maps.extend(projects.map(|(project, _)| vec!["projects", project, "mcpServers"]));
    if path.to_lowercase().ends_with("mcp.json") {
        maps.push(Vec::new());
    }
    let mut found = Vec::new();
    for map in maps {
        let listed = map.iter().fold(document, |value, key| &value[key]);
        for (name, settings) in members(listed) {
            let map = map.clone();
            found.push(Server {
                name,
                map,
                settings,
            });
        }
    }
    // A skill's `agents/openai.yaml` has a list instead.
    for settings in items(&document["dependencies"]["tools"]).filter(|tool| tool["type"] == "mcp") {
        let (name, map) = (
            settings["value"].as_str().unwrap_or("mcp"),
            vec!["mcpServers"],
        );
        found.push(Server {
            name,
            map,
            settings,
        });
    }
    let is_set = |value: &Value| value.is_string() || value.is_array();
    found.retain(|server| {
        let has_environment = members(&server.settings["env"]).any(|(_, value)| value.is_string());
        SERVER_KEYS.iter().any(|key| is_set(&server.settings[key]))
            || (has_environment && !server.map.is_empty())
    });
    found
}

/// Only the servers and hooks of a document, without the entries for which `is_exempt` holds. It is
/// null if there are none.
pub fn servers_and_hooks(
    path: &str,
    document: &Value,
    is_exempt: impl Fn(&Value) -> bool,
) -> Value {
    let mut kept = Value::Null;
    for server in servers(path, document) {
        if !is_exempt(server.settings) {
            let map = server
                .map
                .iter()
                .fold(&mut kept, |value, key| map_at(value, key));
            *map_at(map, server.name) = server.settings.clone();
        }
    }
    // Beside the events, clients keep their own notes here, which are not lists of objects.
    for (event, listed) in members(&document["hooks"]) {
        let hooks = items(listed).filter(|hook| hook.is_object());
        let hooks: Vec<Value> = hooks.filter_map(|hook| without(hook, &is_exempt)).collect();
        if !hooks.is_empty() {
            *map_at(map_at(&mut kept, "hooks"), event) = hooks.into();
        }
    }
    kept.sort_all_objects();
    kept
}

/// The member `key`, which is made if need be. Indexing would panic on a value that is no map.
fn map_at<'v>(value: &'v mut Value, key: &str) -> &'v mut Value {
    if !value.is_object() {
        *value = Value::Null;
    }
    &mut value[key]
}

/// A hook is a handler, or a matcher with a list of them.
fn without(hook: &Value, is_exempt: &impl Fn(&Value) -> bool) -> Option<Value> {
    let Some(handlers) = hook["hooks"].as_array() else {
        return (!is_exempt(hook)).then(|| hook.clone());
    };
    let others: Vec<Value> = handlers
        .iter()
        .filter(|one| !is_exempt(one))
        .cloned()
        .collect();
    let has_own_action = HANDLER_KEYS.iter().any(|key| !hook[key].is_null());
    (has_own_action || !others.is_empty()).then(|| {
        let mut group = hook.clone();
        group["hooks"] = others.into();
        group
    })
}

/// Each server and hook, by a phrase such as "the MCP server `maps`".
pub fn described<'v>(path: &str, document: &'v Value) -> BTreeMap<String, &'v Value> {
    let mut found = BTreeMap::new();
    for Server { name, settings, .. } in servers(path, document) {
        found.insert(format!("the MCP server `{name}`"), settings);
    }
    for (event, listed) in members(&document["hooks"]) {
        for hook in items(listed) {
            for handler in items(&hook["hooks"]).chain([hook]) {
                let action = HANDLER_KEYS.iter().find_map(|key| handler[key].as_str());
                found.extend(action.map(|action| (format!("the {event} hook `{action}`"), hook)));
            }
        }
    }
    found
}

/// The document in the format that its path names.
pub fn to_text(path: &str, document: &Value) -> String {
    let text = match content::extension(path).as_str() {
        "toml" => toml::to_string_pretty(document).ok(),
        "yaml" | "yml" => serde_yaml::to_string(document).ok(),
        _ => None,
    };
    text.unwrap_or_else(|| format!("{document:#}\n"))
}
