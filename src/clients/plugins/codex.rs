//! Codex's records: the `plugins` and `marketplaces` tables of its `config.toml`.

use std::path::{Path, PathBuf};

use super::cache;
use super::install::{Install, Off, Reader, describe_source, origin_of};
use crate::clients::paths::{Expander, Scope};

const SETTINGS: [&str; 2] = [".codex/config.toml", "${CODEX_HOME:-~/.codex}/config.toml"];

pub fn read(reader: &mut Reader) {
    let mut paths = Expander::new(reader.env);
    let files = SETTINGS.iter().flat_map(|template| paths.expand(template));
    let layers: Vec<_> = files
        .map(|(file, scope)| (reader.load(&file), file, scope))
        .collect();
    let Some((users, file, _)) = layers.last() else {
        return;
    };
    for plugin in cache::list(&reader.root.real) {
        let id = plugin.id();
        let deciding = layers.iter().find_map(|(settings, file, scope)| {
            Some((settings["plugins"][&id]["enabled"].as_bool()?, file, *scope))
        });
        let off = deciding
            .filter(|(is_on, ..)| !is_on)
            .map(|(_, file, scope)| Off {
                why: format!("{} turns the plugin off", reader.env.shorten(file)),
                is_users_choice: scope == Scope::User,
            });
        let known = &users["marketplaces"][&plugin.marketplace];
        let top = match known["source"].as_str() {
            Some(path) if known["source_type"] == "local" => PathBuf::from(path),
            _ => file
                .with_file_name(Path::new(".tmp/marketplaces"))
                .join(&plugin.marketplace),
        };
        let entry = reader.entry(&top, &plugin.name);
        let install = Install {
            source: describe_source(known),
            origin: origin_of(known, entry.as_ref()),
            entry,
            off,
            ..reader.install(&id, &plugin.name)
        };
        let local = plugin
            .versions
            .iter()
            .find(|version| version.ends_with("local"));
        if let Some(loaded) = local.or(plugin.greatest()).or(plugin.versions.last()) {
            plugin.add_only(reader, loaded, install);
        }
    }
}
