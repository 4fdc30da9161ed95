//! The Copilot CLI's hook.

use serde_json::{Value, json};

use super::{Dialect, claude};
use crate::gate::registered_hook::Obstacle;

pub const DIALECT: Dialect = Dialect {
    name: "copilot",
    event: "preToolUse",
    marker: Some("toolArgs"),
    marker_priority: 3,
    reply,
    sample_payload: |write| {
        let arguments = json!({ "path": write.path, "file_text": write.content });
        json!({ "cwd": write.cwd, "toolName": "create", "toolArgs": arguments })
    },
    obstacle: |hook, env| match hook.settings["disableAllHooks"] == true {
        true => Some(Obstacle::setting("it has `disableAllHooks`")),
        false => hook.turned_off(env),
    },
    ..claude::DIALECT
};

fn reply(decision: &str, reason: &str) -> Value {
    json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
}
