//! The Gemini CLI's hook and its trusted folders. Without a terminal, `ask` makes Gemini hang.

use std::path::Path;

use serde_json::{Value, json};

use super::Dialect;
use crate::clients::{self, path_of};
use crate::gate::registered_hook::{Obstacle, RegisteredHook, turned_off_in};
use crate::gate::settings;
use crate::sys::{Env, fs};

pub const DIALECT: Dialect = Dialect {
    name: "gemini",
    event: "BeforeTool",
    is_known_by_event: true,
    reply: |decision, reason| json!({ "decision": decision, "reason": reason }),
    sample_payload: |write| write.by_tool("write_file", "file_path"),
    obstacle,
    prefers_powershell: true,
    ..Dialect::DEFAULT
};

fn obstacle(hook: &RegisteredHook, env: &Env) -> Option<Obstacle> {
    let setup = clients::registry::setup_of(hook.client);
    let files = [&setup.user.hook, &setup.project.as_ref()?.hook];
    let handler = hook.handler()?;
    let name = handler["name"].as_str().or(handler["command"].as_str())?;
    let is_off = |settings: &Value| {
        let hooks = &settings["hooksConfig"];
        hooks["enabled"] == false || settings::list_has(&hooks["disabled"], name)
    };
    turned_off_in(env, &files, "hooksConfig", is_off)
        .or_else(|| lacks_trust(env, &path_of(&setup.user.hook, env)))
}

/// In a folder that it does not trust, Gemini skips even the user's hooks.
fn lacks_trust(env: &Env, user_settings: &Path) -> Option<Obstacle> {
    let rules = settings::load(&user_settings.with_file_name("trustedFolders.json"));
    let applies = |(folder, rule): &(&String, &Value)| {
        let folder = fs::real_path(Path::new(folder));
        let parent = folder.parent().filter(|_| *rule == "TRUST_PARENT");
        env.cwd.starts_with(parent.unwrap_or(&folder))
    };
    let rules = rules.as_object().into_iter().flatten();
    let nearest = rules.filter(applies).max_by_key(|(folder, _)| folder.len());
    let is_off = settings::load(user_settings)["security"]["folderTrust"]["enabled"] == false;
    let is_trusted = match env.variable("GEMINI_CLI_TRUST_WORKSPACE") {
        Some(answer) => answer == "true",
        None => is_off || nearest.is_some_and(|(_, rule)| rule != "DO_NOT_TRUST"),
    };
    let remedy = "start Gemini here and trust it";
    (!is_trusted).then(|| Obstacle::new("Gemini does not trust this folder", remedy))
}
