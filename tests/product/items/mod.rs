//! What arrives with a skill: plugins, commands, agents, MCP servers and hooks.

mod configs;
mod plugins;
mod records;
mod single_files;
mod team;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::*;

const START_HOOK: &str = r#"{"hooks": {"SessionStart": [{"hooks": [
    {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/scripts/start.sh"}]}]}}"#;

/// A plugin called `garden`, with a command and the skill `tally`.
fn add_plugin(top: PathBuf, version: &str) -> PathBuf {
    let manifest = json!({ "name": "garden", "version": version, "author": { "name": "Example" } });
    write(top.join(".claude-plugin/plugin.json"), manifest.to_string());
    write(top.join("commands/weed.md"), "List the leftover files.\n");
    add_skill(&top.join("skills"), "tally");
    top
}

impl Sandbox {
    /// Installs or updates `garden` as Claude Code would.
    fn install(&self, version: &str) -> PathBuf {
        let plugins = self.top.join("home/.claude/plugins");
        let top = add_plugin(plugins.join("cache/town/garden").join(version), version);
        let copies = json!([{ "scope": "user", "installPath": top, "version": version }]);
        let records = json!({ "version": 2, "plugins": { "garden@town": copies } });
        write(plugins.join("installed_plugins.json"), records.to_string());
        self.switch_plugin("home/.claude/settings.json", true);
        top
    }

    fn switch_plugin(&self, settings: &str, is_on: bool) {
        let enabled = json!({ "enabledPlugins": { "garden@town": is_on } });
        write(self.top.join(settings), enabled.to_string());
    }

    /// "kind name status" for each item that is not a skill.
    fn others(&self) -> Vec<String> {
        let row = |item: &Value| {
            ["kind", "name", "status"].map(|key| item[key].as_str().unwrap().to_owned())
        };
        let listed = self.json("list");
        let others = listed["others"].as_array().unwrap().iter();
        others.map(|item| row(item).join(" ")).collect()
    }
}
