//! A marketplace's list of plugins. An entry can declare hooks and servers, so it is reviewed with
//! its plugin.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::data::{self, items};

/// Where the clients look for the list, from the marketplace's top.
pub const FILES: [&str; 4] = [
    ".claude-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
    ".github/plugin/marketplace.json",
    ".cursor-plugin/marketplace.json",
];

/// The path of the entry in a plugin's snapshot. No file of the plugin can have it.
pub const ENTRY_FILE: &str = "../marketplace.json";

/// The keys of an entry that only describe the plugin, or say where its skills are.
const DESCRIPTIVE_KEYS: [&str; 14] = [
    "name",
    "displayName",
    "description",
    "version",
    "author",
    "homepage",
    "repository",
    "license",
    "keywords",
    "category",
    "tags",
    "strict",
    "skills",
    "source",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// The marketplace's file.
    pub file: PathBuf,
    /// The plugin's folder from the marketplace's top, if it lies there.
    pub folder: Option<PathBuf>,
    pub fields: Value,
}

pub fn parse(file: &Path, text: &str) -> Vec<Entry> {
    let document = data::parse("marketplace.json", text).unwrap_or_default();
    let base = document["metadata"]["pluginRoot"]
        .as_str()
        .unwrap_or_default();
    let entry = |fields: &Value| {
        Some(Entry {
            name: fields["name"].as_str()?.into(),
            file: file.into(),
            folder: folder_of(&fields["source"], base),
            fields: fields.clone(),
        })
    };
    items(&document["plugins"]).filter_map(entry).collect()
}

fn folder_of(source: &Value, base: &str) -> Option<PathBuf> {
    let local = source["path"]
        .as_str()
        .filter(|_| source["source"] == "local");
    let written = source.as_str().or(local)?;
    let path = Path::new(if written.starts_with('.') { "" } else { base }).join(written);
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let stays_inside = (parts.clone()).all(|part| matches!(part, Component::Normal(_)));
    stays_inside.then(|| parts.collect())
}

impl Entry {
    /// Whether it adds anything that a client runs or tells the model.
    pub fn declares_components(&self) -> bool {
        let mut keys = data::members(&self.fields).map(|(key, _)| key);
        keys.any(|key| !DESCRIPTIVE_KEYS.contains(&key))
            || self.fields["source"]["source"] == "command"
    }
}

/// The content of `ENTRY_FILE`. Versions are left out: a marketplace names the next one long
/// before it is installed.
pub fn entry_file<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> String {
    let mut listed: Vec<Value> = Vec::new();
    for entry in entries {
        let mut fields = entry.fields.clone();
        for pointer in ["", "/source"] {
            if let Some(Value::Object(object)) = fields.pointer_mut(pointer) {
                object
                    .retain(|key, _| !matches!(key.as_str(), "version" | "sha" | "ref" | "sha256"));
            }
        }
        fields.sort_all_objects();
        if !listed.contains(&fields) {
            listed.push(fields);
        }
    }
    format!("{:#}\n", json!({ "plugins": listed }))
}
