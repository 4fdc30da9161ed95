//! The ways in which a client skips a hook that is in its file, mostly without a word.

use std::path::Path;

use serde_json::{Value, json};

use super::{Hook, settings_in};
use crate::clients::path_of;
use crate::gate::Client;
use crate::gate::setup::document::{Step, at};
use crate::gate::setup::{self, registration};
use crate::snapshot::Hash;
use crate::sys::{Env, fs};

/// Why, and the remedy.
type Obstacle = Option<(String, String)>;

pub fn against(env: &Env, hook: &Hook) -> Obstacle {
    let text = setup::read(&hook.file).ok().flatten().unwrap_or_default();
    if let Some(flaw) = registration::why_ignored(hook.client, &text) {
        return Some((flaw.into(), "take that out".into()));
    }
    let set_in = |templates: &[&str], setting: &str, is_off: &dyn Fn(&Value) -> bool| {
        let mut files = templates.iter().map(|template| path_of(template, env));
        let file = files.find(|file| is_off(&settings_in(file)))?;
        Some((
            format!("{} turns it off with `{setting}`", env.shorten(&file)),
            "change that setting".into(),
        ))
    };
    let all_off = |settings: &Value| settings["disableAllHooks"] == true;
    match hook.client {
        Client::Claude => {
            let user = "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json";
            let files = [user, ".claude/settings.json", ".claude/settings.local.json"];
            set_in(&files, "disableAllHooks", &all_off)
        }
        Client::Copilot if all_off(&hook.settings) => Some((
            "it has `disableAllHooks`".into(),
            "change that setting".into(),
        )),
        Client::Copilot => set_in(
            &[".github/copilot/settings.json"],
            "disableAllHooks",
            &all_off,
        ),
        Client::Codex => {
            let files = ["${CODEX_HOME:-~/.codex}/config.toml", ".codex/config.toml"];
            let is_off = |settings: &Value| settings["features"]["hooks"] == false;
            set_in(&files, "features.hooks", &is_off)
                .or_else(|| codex_trust(env, hook, &settings_in(&path_of(files[0], env))))
        }
        Client::Gemini => {
            let files = [
                "${GEMINI_CLI_HOME:-~}/.gemini/settings.json",
                ".gemini/settings.json",
            ];
            let handler = at(&hook.settings, &hook.location)?;
            let name = handler["name"].as_str().or(handler["command"].as_str())?;
            let is_off = |settings: &Value| {
                let hooks = &settings["hooksConfig"];
                hooks["enabled"] == false || lists(&hooks["disabled"], name)
            };
            set_in(&files, "hooksConfig", &is_off)
                .or_else(|| gemini_trust(env, &settings_in(&path_of(files[0], env))))
        }
        Client::Hermes => hermes_consent(env, hook),
        Client::Pi => {
            let files = [
                "${PI_CODING_AGENT_DIR:-~/.pi/agent}/settings.json",
                ".pi/settings.json",
            ];
            let is_off =
                |settings: &Value| lists(&settings["extensions"], "-extensions/skillvet.ts");
            set_in(&files, "extensions", &is_off)
        }
        Client::Omp => {
            let files = ["${PI_CODING_AGENT_DIR:-~/.omp/agent}/config.yml"];
            let is_off = |settings: &Value| {
                lists(&settings["disabledExtensions"], "extension-module:skillvet")
            };
            set_in(&files, "disabledExtensions", &is_off).or_else(|| omp_namesake(env))
        }
        Client::Opencode => variable_against(env, "OPENCODE_PURE"),
        Client::Vscode | Client::Cursor => None,
    }
}

fn lists(list: &Value, item: &str) -> bool {
    list.as_array()
        .is_some_and(|items| items.iter().any(|one| one == item))
}

fn variable_against(env: &Env, name: &str) -> Obstacle {
    env.variable(name)
        .filter(|value| !matches!(*value, "0" | "false"))?;
    Some((format!("{name} is set"), "unset it".into()))
}

/// Codex keeps a hash of each hook that the user has trusted, under the hook's position.
fn codex_trust(env: &Env, hook: &Hook, config: &Value) -> Obstacle {
    let [_, _, Step::Index(group), _, Step::Index(handler)] = hook.location[..] else {
        return Some(("it is not inside a group".into(), hook.setup_command()));
    };
    let is_trusted =
        |folder: &Path| config["projects"][&*folder.to_string_lossy()]["trust_level"] == "trusted";
    if hook.for_project && !is_trusted(&env.project()) {
        return Some((
            "Codex does not trust this project".into(),
            "start Codex here and trust it".into(),
        ));
    }
    let key = format!("{}:pre_tool_use:{group}:{handler}", hook.file.display());
    let state = &config["hooks"]["state"][key];
    let why = match state["trusted_hash"].as_str() {
        _ if state["enabled"] == false => "it is disabled",
        None => "it is not trusted yet",
        Some(hash) if hash != codex_hash(at(&hook.settings, &hook.location[..3])?, handler) => {
            "it has changed since it was trusted"
        }
        Some(_) => return None,
    };
    Some((
        why.into(),
        "trust and enable it in Codex, under /hooks".into(),
    ))
}

fn codex_hash(group: &Value, index: usize) -> String {
    let mut handler = json!({ "async": false, "timeout": 600 });
    for key in [
        "async",
        "command",
        "onFailure",
        "statusMessage",
        "timeout",
        "type",
    ] {
        if let Some(value) = group["hooks"][index].get(key) {
            handler[key] = value.clone();
        }
    }
    let mut identity = json!({ "event_name": "pre_tool_use", "hooks": [handler] });
    if let Some(matcher) = group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", Hash::of(identity.to_string().as_bytes()))
}

/// In a folder that it does not trust, Gemini skips even the user's hooks.
fn gemini_trust(env: &Env, settings: &Value) -> Obstacle {
    let rules = settings_in(&path_of(
        "${GEMINI_CLI_HOME:-~}/.gemini/trustedFolders.json",
        env,
    ));
    let covers = |(folder, rule): &(&String, &Value)| {
        let folder = fs::real_path(Path::new(folder));
        let reach = folder.parent().filter(|_| *rule == "TRUST_PARENT");
        env.cwd.starts_with(reach.unwrap_or(&folder))
    };
    let nearest = rules
        .as_object()
        .into_iter()
        .flatten()
        .filter(covers)
        .max_by_key(|rule| rule.0.len());
    let is_trusted = match env.variable("GEMINI_CLI_TRUST_WORKSPACE") {
        Some(answer) => answer == "true",
        None if settings["security"]["folderTrust"]["enabled"] == false => true,
        None => nearest.is_some_and(|(_, rule)| rule != "DO_NOT_TRUST"),
    };
    (!is_trusted).then(|| {
        (
            "Gemini does not trust this folder".into(),
            "start Gemini here and trust it".into(),
        )
    })
}

fn hermes_consent(env: &Env, hook: &Hook) -> Obstacle {
    let list = settings_in(&path_of(
        "${HERMES_HOME:-~/.hermes}/shell-hooks-allowlist.json",
        env,
    ));
    let command = &at(&hook.settings, &hook.location)?["command"];
    let is_this =
        |consent: &Value| consent["event"] == "pre_tool_call" && consent["command"] == *command;
    let has_consent = list["approvals"]
        .as_array()
        .is_some_and(|all| all.iter().any(is_this))
        || hook.settings["hooks_auto_accept"] == true
        || env.variable("HERMES_ACCEPT_HOOKS").is_some();
    let unasked = (
        "you have not consented to it".into(),
        "start Hermes and answer yes".into(),
    );
    variable_against(env, "HERMES_SAFE_MODE").or((!has_consent).then_some(unasked))
}

/// omp loads a project's extension in place of the user's of the same name.
fn omp_namesake(env: &Env) -> Obstacle {
    let is_foreign = |file: &std::path::PathBuf| {
        let source = setup::read(file).ok().flatten();
        source.is_some_and(|source| registration::command_in_extension(&source).is_none())
    };
    let names = [".omp/extensions/skillvet.ts", ".omp/extensions/skillvet.js"];
    let file = names
        .map(|name| path_of(name, env))
        .into_iter()
        .find(is_foreign)?;
    Some((
        format!("{} takes its place", env.shorten(&file)),
        "read that file, and remove it".into(),
    ))
}
