//! A plugin's manifests, and the commands and agents among its files.

use serde_json::Value;

use super::data::{self, items, members};
use super::prompt::Prompt;
use super::{ItemKind, marketplace};
use crate::snapshot::{self, Snapshot};
use crate::text::{self, pattern};

/// Where the clients keep a plugin's manifest. A plugin may have several.
pub const MANIFESTS: [&str; 8] = [
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".plugin/plugin.json",
    ".github/plugin/plugin.json",
    "gemini-extension.json",
    "plugin.json",
    "package.json",
];

/// The folders that hold prompts by default. Each is also the manifest key that names others.
const PROMPT_FOLDERS: [(&str, ItemKind); 3] = [
    ("commands", ItemKind::Command),
    ("prompts", ItemKind::Command),
    ("agents", ItemKind::Agent),
];

/// A plugin's manifests by their paths, and then its marketplace entries.
#[derive(Debug, Default)]
pub struct Manifests(Vec<(&'static str, Value)>);

impl Manifests {
    /// `read` gives the text of one of the plugin's files.
    pub fn read(read: impl Fn(&str) -> Option<String>) -> Manifests {
        let parsed = |path: &str| Some(data::parse(path, &read(path)?).unwrap_or_default());
        let mut found = Vec::new();
        for path in MANIFESTS {
            let document =
                parsed(path).filter(|one| path != "package.json" || one["pi"].is_object());
            found.extend(document.map(|document| (path, document)));
        }
        let listed = parsed(marketplace::ENTRY_FILE).unwrap_or_default();
        let entries = items(&listed["plugins"]).cloned();
        found.extend(entries.map(|entry| (marketplace::ENTRY_FILE, entry)));
        Manifests(found)
    }

    pub fn of(snapshot: &Snapshot) -> Manifests {
        Manifests::read(|path| snapshot.file(path)?.text())
    }

    pub fn paths(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(path, _)| *path)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        let mut values = self.0.iter().filter_map(|(_, one)| one[key].as_str());
        values.find(|value| !value.is_empty()).map(text::one_line)
    }

    /// Who the plugin says that it is by.
    pub fn author(&self) -> Option<String> {
        let name_in = |author: &Value| {
            author["name"]
                .as_str()
                .or(author.as_str())
                .map(text::one_line)
        };
        self.0.iter().find_map(|(_, one)| name_in(&one["author"]))
    }

    /// For each manifest, the files and folders that it names under `key`.
    pub fn declared(&self, key: &str) -> impl Iterator<Item = (&'static str, Vec<String>)> {
        self.0.iter().map(move |(path, document)| {
            let own = if *path == "package.json" {
                &document["pi"]
            } else {
                document
            };
            (*path, paths_in(&own[key]))
        })
    }

    /// The plugin's command and agent files.
    pub fn prompt_files<'s>(&self, snapshot: &'s Snapshot) -> Vec<(ItemKind, &'s str)> {
        let mut found = Vec::new();
        for (key, kind) in PROMPT_FOLDERS {
            let declared = self.declared(key).flat_map(|(_, paths)| paths);
            let folders: Vec<String> = declared.chain([key.into()]).collect();
            let is_prompt =
                |path: &&str| kind.fits_file(path) && snapshot::is_within_any(path, &folders);
            let paths = snapshot.entries().keys().map(String::as_str);
            found.extend(paths.filter(is_prompt).map(|path| (kind, path)));
        }
        found
    }

    pub fn prompts(&self, snapshot: &Snapshot) -> Vec<Prompt> {
        let parse = |(kind, path)| Some(Prompt::parse(kind, path, &snapshot.file(path)?.text()?));
        let files = self.prompt_files(snapshot).into_iter();
        files.filter_map(parse).collect()
    }
}

/// The paths in a manifest's value, from the plugin's top and cut at any wildcard.
pub fn paths_in(value: &Value) -> Vec<String> {
    let sources = members(value).map(|(_, command)| &command["source"]);
    let written = items(value).chain(sources).chain([value]);
    let plain = |path: &str| {
        let parts = path.split('/').filter(|part| !matches!(*part, "" | "."));
        let parts: Vec<&str> = parts.take_while(|part| !part.contains('*')).collect();
        parts.join("/")
    };
    written.filter_map(Value::as_str).map(plain).collect()
}

/// The paths that `text` names from the top of its plugin.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    let reference = pattern!(
        r#"\$\{?(?:[A-Z]+_)?(?:PLUGIN_ROOT|extensionPath)\}?["']?/([0-9A-Za-z_@./-]*[0-9A-Za-z_])"#
    );
    text::groups(reference, text).map(|[path]| path)
}

/// Whether a client wrote this file into an installed plugin, for its own bookkeeping. The content
/// counts too, or a plugin could hide code under such a name.
pub fn is_client_marker(path: &str, content: impl FnOnce() -> Vec<u8>) -> bool {
    let form = match path {
        ".orphaned_at" | ".links_materialized" | ".cache-complete" => {
            pattern!(r"^[0-9TZ:.\s-]{0,40}$")
        }
        _ if pattern!(r"^\.in_use/[0-9]+$").is_match(path) => {
            pattern!(
                r#"^\s*\{?(?:\s*"(?:pid|procStart|procStartFt)": ?"?[0-9A-Za-z :]{1,30}"?,?){0,3}\s*\}?\s*$"#
            )
        }
        _ => return false,
    };
    str::from_utf8(&content()).is_ok_and(|text| form.is_match(text))
}
