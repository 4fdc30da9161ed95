//! Claude Code's records: `installed_plugins.json`, `known_marketplaces.json` and `enabledPlugins`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::cache;
use super::install::{
    EnabledPlugins, Install, Off, Reader, describe_source, origin_of, turned_off,
};
use crate::clients::path_of;
use crate::item::data::{items, members};
use crate::item::origin::{Origin, text_of};
use crate::sys::fs;

const USERS_SETTINGS: &str = "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json";
const SETTINGS: [&str; 6] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    "C:/Program Files/ClaudeCode/managed-settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
    USERS_SETTINGS,
];

struct Records {
    installed: Value,
    marketplaces: Value,
    settings: Vec<EnabledPlugins>,
}

pub fn read(reader: &mut Reader) {
    let cache = &reader.root.path;
    let mut records = Records {
        installed: reader.load(&cache.with_file_name("installed_plugins.json")),
        marketplaces: reader.load(&cache.with_file_name("known_marketplaces.json")),
        settings: reader.enabled_plugins(&SETTINGS),
    };
    records.add_declared_marketplaces(reader);
    let installed = &records.installed["plugins"];
    let enabled = records.settings.iter().flat_map(|one| members(&one.by_id));
    let ids: BTreeSet<&str> = members(installed)
        .chain(enabled)
        .map(|(id, _)| id)
        .collect();
    for id in ids {
        records.add(reader, id);
    }
    let present = reader
        .found
        .plugins
        .iter()
        .filter(|(folder, _)| folder.is_dir());
    let present = present.flat_map(|(_, installs)| installs);
    let present: BTreeSet<PathBuf> = present.filter_map(|one| one.versionless.clone()).collect();
    for plugin in cache::list(&reader.root.real) {
        let id = plugin.id();
        let folder = reader
            .root
            .real
            .join(&plugin.marketplace)
            .join(&plugin.name);
        let was_removed =
            installed.is_object() && installed[&id].is_null() && !records.enables(&id);
        if was_removed || present.contains(&folder.join("*")) {
            let is_stale = |version: &&PathBuf| !reader.found.plugins.contains_key(*version);
            let stale: Vec<PathBuf> = plugin.versions.iter().filter(is_stale).cloned().collect();
            reader.found.stale.extend(stale);
        } else {
            let install = records.install(reader, &id);
            plugin.add_newest(reader, install);
        }
    }
}

impl Records {
    /// The client records a local marketplace from the user's settings only when it next starts.
    fn add_declared_marketplaces(&mut self, reader: &mut Reader) {
        let users = reader.load(&path_of(USERS_SETTINGS, reader.env));
        let mut known = self.marketplaces.as_object().cloned().unwrap_or_default();
        for (name, declared) in members(&users["extraKnownMarketplaces"]) {
            let source = &declared["source"];
            known
                .entry(name)
                .or_insert_with(|| json!({ "source": source, "installLocation": source["path"] }));
        }
        self.marketplaces = known.into();
    }

    fn enables(&self, id: &str) -> bool {
        self.settings.iter().any(|one| one.by_id[id] == true)
    }

    fn install(&self, reader: &mut Reader, id: &str) -> Install {
        let (name, marketplace) = id.rsplit_once('@').unwrap_or((id, ""));
        let known = &self.marketplaces[marketplace];
        let listed_in = |path: &str| reader.entry(Path::new(path), name);
        let file = known["source"]["path"]
            .as_str()
            .filter(|_| known["source"]["source"] == "file");
        let entry = file
            .or(known["installLocation"].as_str())
            .and_then(listed_in);
        let has_list = self.settings.iter().any(|one| one.by_id.is_object());
        let unlisted = (has_list && !self.enables(id)).then(|| Off {
            why: "no `enabledPlugins` here names the plugin".into(),
            is_users_choice: false,
        });
        Install {
            versionless: Some(reader.root.real.join(marketplace).join(name).join("*")),
            source: describe_source(&known["source"]),
            origin: origin_of(&known["source"], entry.as_ref()),
            entry,
            off: turned_off(&self.settings, id).or(unlisted),
            ..reader.install(id, name)
        }
    }

    fn add(&self, reader: &mut Reader, id: &str) {
        let install = self.install(reader, id);
        let known = &self.marketplaces[id.rsplit('@').next().unwrap_or_default()];
        let recorded = &self.installed["plugins"][id];
        let copies = items(recorded).chain([recorded]);
        let copies: Vec<&Value> = copies
            .filter(|copy| copy["installPath"].is_string())
            .collect();
        // A plugin inside a marketplace needs no copy, and a local one's copy is never loaded.
        let is_local = ["directory", "file"]
            .iter()
            .any(|kind| known["source"]["source"] == *kind);
        let inside = install
            .entry
            .as_ref()
            .and_then(|entry| entry.folder.as_ref());
        if let Some((top, folder)) = known["installLocation"].as_str().zip(inside)
            && (is_local || copies.is_empty())
            && (!copies.is_empty() || self.enables(id))
        {
            return reader.add(&Path::new(top).join(folder), install);
        }
        for copy in copies {
            let folder = fs::real_path(Path::new(copy["installPath"].as_str().unwrap_or_default()));
            let versionless = cache::without_version(&reader.root.real, &folder);
            let install = Install {
                version: copy["version"].as_str().map(String::from),
                versionless: versionless
                    .map(|path| path.components().collect())
                    .or(install.versionless.clone()),
                origin: install.origin.clone().map(|origin| Origin {
                    installed: text_of(&copy["gitCommitSha"]),
                    ..origin
                }),
                off: for_another_project(reader, copy).or(install.off.clone()),
                ..install.clone()
            };
            reader.add(&folder, install);
        }
    }
}

fn for_another_project(reader: &Reader, copy: &Value) -> Option<Off> {
    let project = fs::real_path(Path::new(copy["projectPath"].as_str()?));
    (!reader.env.cwd.starts_with(&project)).then(|| Off {
        why: format!(
            "the plugin is installed only for {}",
            reader.env.shorten(&project)
        ),
        is_users_choice: false,
    })
}
