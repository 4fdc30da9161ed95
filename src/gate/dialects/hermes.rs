//! Hermes's hook, its record of consent, and its tool that writes a skill by name.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Dialect;
use crate::clients::{self, Scope};
use crate::gate::call::arguments::edit_of;
use crate::gate::call::{Action, Edit};
use crate::gate::registered_hook::{Obstacle, RegisteredHook};
use crate::gate::settings;
use crate::item::MAIN_FILE;
use crate::sys::Env;

pub const DIALECT: Dialect = Dialect {
    name: "hermes",
    event: "pre_tool_call",
    is_known_by_event: true,
    tools: &[("skill_manage", skill_manage)],
    sample_payload: |write| write.by_tool("write_file", "path"),
    obstacle: |hook, env| hook.turned_off(env).or_else(|| lacks_consent(hook, env)),
    ..Dialect::DEFAULT
};

fn skill_manage(env: &Env, input: &Value) -> Option<Vec<Action>> {
    let root = clients::own_root(env, "hermes", Scope::User);
    let (action, name) = (input["action"].as_str()?, input["name"].as_str()?);
    if action == "create" {
        let category = input["category"].as_str().unwrap_or_default();
        let file = root.join(category).join(name).join(MAIN_FILE);
        return Some(vec![Action::Change(file, edit_of(input))]);
    }
    let folder = installed_as(&root, name).unwrap_or_else(|| root.join(name));
    let file = input["file_path"].as_str().filter(|file| !file.is_empty());
    let file = folder.join(file.unwrap_or(MAIN_FILE));
    Some(vec![match action {
        "delete" => Action::ChangeByName(folder, Edit::Delete),
        "remove_file" => Action::ChangeByName(file, Edit::Delete),
        _ => Action::ChangeByName(file, edit_of(input)),
    }])
}

fn installed_as(root: &Path, name: &str) -> Option<PathBuf> {
    let walk = walkdir::WalkDir::new(root).follow_links(true).max_depth(3);
    (walk.into_iter().flatten())
        .map(walkdir::DirEntry::into_path)
        .find(|folder| folder.ends_with(name) && folder.join(MAIN_FILE).is_file())
}

fn lacks_consent(hook: &RegisteredHook, env: &Env) -> Option<Obstacle> {
    let allowlist = settings::load(&hook.file.with_file_name("shell-hooks-allowlist.json"));
    let command = &hook.handler()?["command"];
    let mut approvals = allowlist["approvals"].as_array().into_iter().flatten();
    let has_consent = approvals
        .any(|one| one["event"] == DIALECT.event && one["command"] == *command)
        || hook.settings["hooks_auto_accept"] == true
        || env.variable("HERMES_ACCEPT_HOOKS").is_some();
    let remedy = "start Hermes and answer yes";
    (!has_consent).then(|| Obstacle::new("you have not consented to it", remedy))
}
