//! The settings with which a user turns single skills off in a client.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::paths::Expander;
use super::registry;
use super::settings::{self, Setting};
use crate::item::data::{self, items, members};
use crate::sys::{Env, fs};
use crate::text::matches_wildcards;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Switch {
    pub client: &'static str,
    /// A skill's name, which may have wildcards, or else its path.
    pattern: String,
    path: PathBuf,
    pub position: Position,
    /// The setting and its file, for people.
    pub source: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    On,
    /// It can be called, but the model is not told what it is for.
    Unlisted,
    Off,
}

impl Switch {
    pub fn applies_to(&self, name: &str, skill: &Path) -> bool {
        matches_wildcards(&self.pattern, name)
            || self.path == skill
            || self.path.parent() == Some(skill)
    }
}

/// Every client's switches. The first that applies to a skill decides. `files` gets those that
/// could hold one.
pub fn read(env: &Env, files: &mut impl Extend<PathBuf>) -> Vec<Switch> {
    let (mut paths, mut switches) = (Expander::new(env), Vec::new());
    for rules in registry::loading_rules() {
        let Some(setting) = &rules.off_switch else {
            continue;
        };
        for (file, _) in setting
            .files
            .iter()
            .flat_map(|template| paths.expand(template))
        {
            let document = settings::load(&file);
            // Within one file, the last rule wins.
            for (pattern, position) in positions(setting, &document).into_iter().rev() {
                let path = env.anchor(file.parent().unwrap_or(&file), Path::new(pattern));
                switches.push(Switch {
                    client: &rules.id,
                    pattern: pattern.into(),
                    path: fs::real_path(&path),
                    position,
                    source: format!("`{}` in {}", setting.key, env.shorten(&file)),
                });
            }
            files.extend([file]);
        }
    }
    switches
}

/// Clients keep a list of names, a list of objects with `enabled`, or a map by name.
fn positions<'v>(setting: &Setting, document: &'v Value) -> Vec<(&'v str, Position)> {
    let value = setting.value_in(document);
    let mut found = Vec::new();
    for item in items(value) {
        match item.as_str() {
            Some(name) if setting.prefixes.is_empty() => found.push((name, Position::Off)),
            Some(entry) => {
                let name = entry.strip_prefix(|sign| setting.prefixes.contains(sign));
                found.extend(name.map(|name| (name, Position::Off)));
            }
            None => {
                let name = item["path"].as_str().or(item["name"].as_str());
                found.extend(name.map(|name| (name, position_of(item))));
            }
        }
    }
    found.extend(members(value).map(|(name, set)| (name, position_of(set))));
    found
}

fn position_of(set: &Value) -> Position {
    match set.as_str() {
        Some("off" | "deny") => Position::Off,
        Some("name-only" | "user-invocable-only") => Position::Unlisted,
        _ if data::is_false(&set["enabled"]) => Position::Off,
        _ => Position::On,
    }
}
