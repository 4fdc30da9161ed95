//! Reads a tool's arguments, under any of the names that clients use for them.

use serde_json::Value;

use super::edit::{Edit, Replacement};

pub const PATH: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "notebook_path",
    "target_file",
];
const CONTENT: &[&str] = &["content", "contents", "file_text", "file_content"];
const OLD: &[&str] = &["old_string", "oldString", "old_str", "oldText", "old_text"];
const NEW: &[&str] = &["new_string", "newString", "new_str", "newText", "new_text"];
const EVERYWHERE: &[&str] = &["replace_all", "replaceAll", "allow_multiple"];
pub const PATCH: &[&str] = &["command", "patch", "patchText", "input"];
pub const FOLDER: &[&str] = &["workdir", "working_directory", "dir_path", "cwd"];

/// The first of `keys` that holds text.
pub fn text<'v>(object: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter().find_map(|key| object[key].as_str())
}

pub fn field<'v>(object: &'v Value, keys: &[&str]) -> &'v Value {
    let present = keys.iter().find_map(|key| object.get(key));
    present.unwrap_or(&Value::Null)
}

pub fn event(payload: &Value) -> Option<&str> {
    text(payload, &["hook_event_name", "hookEventName"])
}

pub fn edit_of(arguments: &Value) -> Edit {
    let replacement = |one: &Value| {
        Some(Replacement {
            old: text(one, OLD)?.into(),
            new: text(one, NEW)?.into(),
            everywhere: field(one, EVERYWHERE) == true,
        })
    };
    let listed = arguments["edits"].as_array();
    let each = listed.map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let replacements = each.iter().map(replacement).collect::<Option<_>>();
    match (text(arguments, CONTENT), replacements) {
        (_, Some(replacements)) => Edit::Replace(replacements),
        (Some(content), None) => Edit::Write(content.into()),
        (None, None) => Edit::Unknown,
    }
}
