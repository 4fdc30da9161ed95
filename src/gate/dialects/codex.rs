//! Codex's hook, which follows Claude Code's, and its record of trusted hooks. Codex runs the call
//! without waiting when the answer is `ask`.

use serde_json::json;

use super::claude;
use super::dialect::{Dialect, plain_json};
use crate::clients::{self, path_of};
use crate::gate::registered_hook::{Obstacle, RegisteredHook};
use crate::gate::settings::{self, Step};
use crate::snapshot::Hash;
use crate::sys::Env;

pub const DIALECT: Dialect = Dialect {
    name: "codex",
    marker: Some("turn_id"),
    marker_priority: 1,
    enforces_ask: false,
    sample_payload: |write| {
        let (path, lines) = (write.path, write.content.lines());
        let added: String = lines.flat_map(|line| ["+", line, "\n"]).collect();
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n");
        write.with_input("apply_patch", json!({ "command": patch }))
    },
    why_ignored,
    obstacle: |hook, env| hook.turned_off(env).or_else(|| lacks_trust(hook, env)),
    prefers_powershell: true,
    ..claude::DIALECT
};

fn why_ignored(text: &str) -> Option<&'static str> {
    let is_known = |key: &String| key == "hooks" || key == "description";
    match plain_json(text) {
        Err(why) => Some(why),
        Ok(file) if file.keys().all(is_known) => None,
        Ok(_) => Some("Codex ignores a file with any key but `hooks` and `description`"),
    }
}

/// Codex keeps a hash of each hook that the user has trusted, under the hook's position.
fn lacks_trust(hook: &RegisteredHook, env: &Env) -> Option<Obstacle> {
    let [_, _, Step::Index(group), _, Step::Index(handler)] = hook.key_path[..] else {
        let remedy = hook.setup_advice();
        return Some(Obstacle::new("it is not inside a group", remedy));
    };
    let config = settings::load(&path_of(
        &clients::registry::setup_of(hook.client).user.server,
        env,
    ));
    let project = &config["projects"][&*env.project().to_string_lossy()];
    if hook.for_project && project["trust_level"] != "trusted" {
        let remedy = "start Codex here and trust it";
        return Some(Obstacle::new("Codex does not trust this project", remedy));
    }
    let key = format!("{}:pre_tool_use:{group}:{handler}", hook.file.display());
    let state = &config["hooks"]["state"][key];
    let why = match state["trusted_hash"].as_str() {
        _ if state["enabled"] == false => "it is disabled",
        None => "it is not trusted yet",
        Some(trusted) if trusted != hash(hook)? => "it has changed since it was trusted",
        Some(_) => return None,
    };
    let remedy = "trust and enable it in Codex, under /hooks";
    Some(Obstacle::new(why, remedy))
}

fn hash(hook: &RegisteredHook) -> Option<String> {
    let mut handler = json!({ "async": false, "timeout": 600 });
    for (key, value) in hook.handler()?.as_object()? {
        if let "async" | "command" | "onFailure" | "statusMessage" | "timeout" | "type" = &**key {
            handler[key] = value.clone();
        }
    }
    let mut hashed = json!({ "event_name": "pre_tool_use", "hooks": [handler] });
    if let Some(matcher) = settings::value_at(&hook.settings, &hook.key_path[..3])?.get("matcher") {
        hashed["matcher"] = matcher.clone();
    }
    hashed.sort_all_objects();
    let hash = Hash::of(hashed.to_string().as_bytes());
    Some(format!("sha256:{hash}"))
}
