//! Cursor's hook. Cursor runs the call without waiting when the answer is `ask`.

use serde_json::json;

use super::Dialect;

pub const DIALECT: Dialect = Dialect {
    name: "cursor",
    event: "preToolUse",
    is_known_by_event: true,
    marker: Some("cursor_version"),
    marker_priority: 4,
    reply: |decision, reason| {
        // The user and the agent are told the same.
        json!({ "permission": decision, "user_message": reason, "agent_message": reason })
    },
    sample_payload: |write| write.by_tool("Write", "file_path"),
    prefers_powershell: true,
    ..Dialect::DEFAULT
};
