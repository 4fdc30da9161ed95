//! The parts of a dialect. Each dialect's file gives those that differ from `Dialect::DEFAULT`.

use serde_json::{Map, Value, json};

use crate::gate::call::Action;
use crate::gate::registered_hook::{Obstacle, RegisteredHook};
use crate::sys::Env;

/// Reads a tool's arguments, and returns `None` if they do not fit the tool.
type ToolReader = fn(&Env, &Value) -> Option<Vec<Action>>;

pub struct Dialect {
    /// What `dialect` says in `assets/clients.toml`.
    pub name: &'static str,
    /// Its name for the event before a tool call.
    pub event: &'static str,
    /// Whether a payload with that event can only be in this dialect.
    pub is_known_by_event: bool,
    /// A payload key that identifies it. If a payload has several, the highest priority wins.
    pub marker: Option<&'static str>,
    pub marker_priority: u8,
    /// Another dialect, whose registered hooks this client runs too.
    pub runs_hooks_of: Option<&'static str>,
    /// The client-specific source code of the extension, if it calls the hook from one.
    pub extension: Option<&'static str>,
    /// Tools of its own, by lower-case name. `hook/payload.rs` has those that clients share.
    pub tools: &'static [(&'static str, ToolReader)],
    /// Whether its shell tool, whatever that is called, runs PowerShell on Windows.
    pub prefers_powershell: bool,
    /// Whether the model uses a skill by calling `read` on it.
    pub reads_skills: bool,
    /// The plain path inside a form of path that only this client accepts.
    pub unwrap_path: fn(&str) -> Option<&str>,
    /// Builds the reply from the decision, `deny` or `ask`, and the reason.
    pub reply: fn(&str, &str) -> Value,
    /// Whether `ask` stops the call until the user has answered.
    pub enforces_ask: bool,
    /// The payload that it would send for a write, with which `doctor` tests the hook.
    pub sample_payload: fn(&SampleWrite) -> Value,
    /// Why the client would ignore a hook file with this text.
    pub why_ignored: fn(&str) -> Option<&'static str>,
    pub obstacle: fn(&RegisteredHook, &Env) -> Option<Obstacle>,
}

impl Dialect {
    pub(super) const DEFAULT: Dialect = Dialect {
        name: "",
        event: "tool_call",
        is_known_by_event: false,
        marker: None,
        marker_priority: 0,
        runs_hooks_of: None,
        extension: None,
        tools: &[],
        prefers_powershell: false,
        reads_skills: false,
        unwrap_path: |_| None,
        reply: |_, reason| json!({ "decision": "block", "reason": reason }),
        enforces_ask: false,
        sample_payload: |write| write.by_tool("write", "path"),
        why_ignored: |_| None,
        obstacle: RegisteredHook::turned_off,
    };
}

pub struct SampleWrite<'a> {
    pub event: &'a str,
    pub cwd: &'a str,
    pub path: &'a str,
    pub content: &'a str,
}

impl SampleWrite<'_> {
    pub(super) fn by_tool(&self, tool: &str, path_key: &str) -> Value {
        self.with_input(
            tool,
            json!({ path_key: self.path, "content": self.content }),
        )
    }

    pub(super) fn with_input(&self, tool: &str, input: Value) -> Value {
        let (event, cwd) = (self.event, self.cwd);
        json!({ "hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": input })
    }
}

/// Parses a hook file as the clients do that take only plain JSON. An error says why they ignore it.
pub(super) fn plain_json(text: &str) -> Result<Map<String, Value>, &'static str> {
    let why = "the client ignores a file with a comment, a trailing comma or a byte-order mark";
    serde_json::from_str(text).or(Err(why))
}
