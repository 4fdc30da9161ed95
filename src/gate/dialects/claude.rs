//! Claude Code's hook.

use serde_json::json;

use super::dialect::{Dialect, plain_json};

pub const DIALECT: Dialect = Dialect {
    name: "claude",
    event: "PreToolUse",
    // Codex shares this reply, and ignores all of it if it has one more key.
    reply: |decision, reason| {
        json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }})
    },
    enforces_ask: true,
    sample_payload: |write| write.by_tool("Write", "file_path"),
    why_ignored: |text| plain_json(text.trim_start_matches('\u{FEFF}')).err(),
    ..Dialect::DEFAULT
};
