//! The agent gate.

mod dialects;
mod drafts;
mod mcp;
mod platforms;
mod setup;
mod shell;

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox};

impl Sandbox {
    /// The hook's reply, which is null for silence. It must always end with 0.
    pub fn hook(&self, options: &str, payload: impl ToString) -> Value {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(payload.to_string().as_bytes()).unwrap();
        input.rewind().unwrap();
        let mut command = self.command(BINARY, &format!("hook {options}"));
        let output = command.stdin(input).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        match output.stdout.is_empty() {
            true => Value::Null,
            false => serde_json::from_slice(&output.stdout).unwrap(),
        }
    }

    /// Why Claude Code's call is stopped, or nothing.
    pub fn claude(&self, options: &str, tool: &str, input: Value) -> String {
        let payload = json!({
            "hook_event_name": "PreToolUse", "cwd": self.project, "tool_name": tool, "tool_input": input,
        });
        let reply = self.hook(&format!("--client claude {options}"), payload);
        let reason = &reply["hookSpecificOutput"]["permissionDecisionReason"];
        assert_eq!(reply.is_null(), reason.is_null());
        reason.as_str().unwrap_or_default().into()
    }

    pub fn claude_writes(&self, path: impl AsRef<Path>, content: &str) -> String {
        self.claude(
            "",
            "Write",
            json!({ "file_path": path.as_ref(), "content": content }),
        )
    }
}

fn draft_named_in(reason: &str) -> PathBuf {
    let (_, rest) = reason.split_once("draft folder ").expect(reason);
    rest.split_once(", ").unwrap().0.into()
}
