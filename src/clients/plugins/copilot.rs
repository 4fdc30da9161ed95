//! Copilot CLI's records: `installedPlugins` in `config.json`, and `enabledPlugins`.

use std::path::Path;

use super::install::{Install, Off, Reader, describe_source, turned_off};
use crate::item::data::{items, members};

const SETTINGS: [&str; 3] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    "${COPILOT_HOME:-~/.copilot}/settings.json",
];

pub fn read(reader: &mut Reader) {
    let file = reader.root.path.with_file_name("config.json");
    let (config, settings) = (reader.load(&file), reader.enabled_plugins(&SETTINGS));
    let mut recorded = Vec::new();
    for record in items(&config["installedPlugins"]) {
        let (Some(name), Some(folder)) = (record["name"].as_str(), record["cache_path"].as_str())
        else {
            continue;
        };
        let id = match record["marketplace"].as_str().unwrap_or_default() {
            "" => name.into(),
            marketplace => format!("{name}@{marketplace}"),
        };
        let is_enabled_here = settings.iter().any(|one| one.by_id[&id] == true);
        let disabled = (record["enabled"] == false && !is_enabled_here).then(|| Off {
            why: format!("{} turns the plugin off", reader.env.shorten(&file)),
            is_users_choice: true,
        });
        let install = Install {
            version: record["version"].as_str().map(String::from),
            source: describe_source(&record["source"]),
            off: disabled.or(turned_off(&settings, &id)),
            ..reader.install(&id, name)
        };
        reader.add(&reader.env.absolute(Path::new(folder)), install);
        recorded.push(id);
    }
    // A plugin from a local marketplace runs in place, and has no record.
    let users = reader.load(&file.with_file_name("settings.json"));
    for (id, _) in settings.iter().flat_map(|one| members(&one.by_id)) {
        let (name, marketplace) = id.rsplit_once('@').unwrap_or((id, ""));
        let source = &users["extraKnownMarketplaces"][marketplace]["source"];
        let Some(top) = source["path"]
            .as_str()
            .filter(|_| source["source"] == "directory")
        else {
            continue;
        };
        let top = reader.env.absolute(Path::new(top));
        let entry = reader.entry(&top, name);
        let folder = entry.as_ref().and_then(|entry| entry.folder.clone());
        if let Some(folder) = folder.filter(|_| !recorded.iter().any(|known| known == id)) {
            let install = Install {
                source: describe_source(source),
                entry,
                off: turned_off(&settings, id),
                ..reader.install(id, name)
            };
            reader.add(&top.join(folder), install);
            recorded.push(id.into());
        }
    }
}
