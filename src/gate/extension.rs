//! The script that calls the hook, for clients that load extensions instead of running commands.

use serde_json::json;

const BRIDGE: &str = include_str!("../../assets/gate/bridge.js");

/// The shared part, set to run `command`, followed by the client's own part.
pub fn source(command: &[&str], own_part: &str) -> String {
    BRIDGE.replacen(r#"["skillvet", "hook"]"#, &json!(command).to_string(), 1) + own_part
}

/// The command that an extension runs, or `None` if skillvet did not write it.
pub fn command_in(source: &str) -> Option<Vec<String>> {
    let mut lines = source.lines();
    let list = lines.find_map(|line| line.strip_prefix("const HOOK = "))?;
    serde_json::from_str(list.strip_suffix(';')?).ok()
}
