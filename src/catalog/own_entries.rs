//! Recognises the hook and the MCP server that `skillvet setup` writes, which need no review.

use std::path::Path;

use serde_json::Value;

use crate::clients::registry::CLIENTS;
use crate::item::data::{members, strings};
use crate::sys::{self, Env};
use crate::text::shell;

/// Keys that `setup` writes beside the command, and that cannot change what runs.
const HARMLESS_KEYS: [&str; 6] = [
    "type",
    "name",
    "matcher",
    "timeout",
    "timeoutSec",
    "env_vars",
];

/// Whether a handler or a server is exactly what `setup` writes for this binary.
pub fn is_own(env: &Env, entry: &Value) -> bool {
    let mut words: Vec<String> = Vec::new();
    for (key, value) in members(entry) {
        match (key, value.as_str()) {
            ("command" | "bash" | "powershell", Some(line)) if entry["args"].is_null() => {
                let split = shell_words::split(line).unwrap_or_default();
                // Anything that a shell would expand or chain is written differently.
                if !words.is_empty() || shell::command_line(&split).as_deref() != Some(line) {
                    return false;
                }
                words = split;
            }
            ("command", _) if words.is_empty() => {
                words.extend(
                    strings(value)
                        .chain(strings(&entry["args"]))
                        .map(String::from),
                );
            }
            ("env", _)
                if members(value).all(|(name, store)| {
                    name == "SKILLVET_HOME"
                        && store
                            .as_str()
                            .is_some_and(|store| env.data_dir == Path::new(store))
                }) => {}
            _ if key == "args" || HARMLESS_KEYS.contains(&key) => {}
            _ => return false,
        }
    }
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        [program, "hook" | "mcp", "--client", client]
        | [program, "hook", "--client", client, "--strict"] => {
            CLIENTS.iter().any(|known| known.id == client) && is_this_program(program)
        }
        _ => false,
    }
}

/// A project's file has the bare name, since it is shared between machines.
fn is_this_program(program: &str) -> bool {
    program == "skillvet"
        || (Path::new(program).is_absolute() && sys::is_own_program(program.as_ref()))
}
