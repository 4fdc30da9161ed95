//! Reads any client's payload. Clients run each other's hooks and borrow each other's tool names,
//! so there is one list of tools and one list of spellings for each argument.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::act::{Act, Call, Edit, Replacement};
use super::{patch, shell, skill_tools};
use crate::error::{Code, Result};
use crate::gate::Client;
use crate::sys::Env;

const PATH: &[&str] = &[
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
const PATCH: &[&str] = &["command", "patch", "patchText", "input"];
const FOLDER: &[&str] = &["workdir", "working_directory", "dir_path", "cwd"];

const WRITERS: &[&str] = &[
    "write",
    "write_file",
    "create",
    "create_file",
    "edit",
    "multiedit",
    "notebookedit",
    "replace",
    "strreplace",
    "str_replace_editor",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "ast_edit",
    "patch",
    "apply_patch",
];
const SHELLS: &[&str] = &[
    "bash",
    "shell",
    "powershell",
    "monitor",
    "terminal",
    "run_shell_command",
    "run_in_terminal",
];

/// The first of `keys` that holds text.
pub fn text<'v>(object: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter().find_map(|key| object[key].as_str())
}

fn field<'v>(object: &'v Value, keys: &[&str]) -> &'v Value {
    let present = keys.iter().find_map(|key| object.get(key));
    present.unwrap_or(&Value::Null)
}

pub fn event(payload: &Value) -> Option<&str> {
    text(payload, &["hook_event_name", "hookEventName"])
}

/// Also moves `env` to the folder that the agent works in.
pub fn understand(env: &mut Env, client: Client, payload: &Value) -> Result<Call> {
    let lacks = |what: &str| Code::BadSource.because(format!("the client's payload has no {what}"));
    let events = [
        "PreToolUse",
        "preToolUse",
        "BeforeTool",
        "pre_tool_call",
        "tool_call",
    ];
    if event(payload).is_some_and(|event| !events.contains(&event)) {
        return Ok(Call::default());
    }
    let tool = text(payload, &["tool_name", "toolName"]).ok_or_else(|| lacks("tool name"))?;
    let given = field(payload, &["tool_input", "toolArgs", "input"]);
    let decoded = given
        .as_str()
        .and_then(|json| serde_json::from_str(json).ok());
    let input = decoded.as_ref().unwrap_or(given);
    let folders = [
        text(payload, &["cwd"]),
        payload["workspace_roots"][0].as_str(),
    ];
    if let Some(folder) = folders.into_iter().flatten().find(|path| !path.is_empty()) {
        env.cwd = env.absolute(Path::new(folder));
    }

    let reader = Reader { env, client, input };
    let acts = reader.acts(&tool.to_lowercase());
    let mode = text(payload, &["permission_mode"]);
    Ok(Call {
        acts: acts.ok_or_else(|| lacks(&format!("arguments that fit the tool {tool}")))?,
        has_ui: field(payload, &["has_ui", "hasUI"]) == true,
        screen: serde_json::from_value(payload["screen"].clone()).ok(),
        skips_prompts: mode == Some("bypassPermissions"),
    })
}

struct Reader<'a> {
    env: &'a Env,
    client: Client,
    input: &'a Value,
}

impl Reader<'_> {
    /// `None` if the tool is known and its arguments are not.
    fn acts(&self, tool: &str) -> Option<Vec<Act>> {
        let input = self.input;
        let on_path = |edit| Some(vec![Act::Change(self.path(input)?, edit)]);
        match tool {
            _ if SHELLS.contains(&tool) => {
                let folder = self.locate(text(input, FOLDER).unwrap_or_default());
                // A monitor may watch a socket instead of a command.
                let command = text(input, &["command"]).or((tool == "monitor").then_some(""));
                shell::acts(self.env, &folder, command?)
            }
            "str_replace_editor" if input["command"] == "view" => Some(Vec::new()),
            _ if WRITERS.contains(&tool) => self.writes(),
            "delete" | "delete_file" => on_path(Edit::Delete),
            "execute_code" | "eval" => {
                let code = text(input, &["code"]).map_or_else(|| input.to_string(), String::from);
                Some(shell::mentions_in_code(self.env, &self.env.cwd, &code))
            }
            "manage_skill" => skill_tools::omp(self.env, input),
            "learn" if input["skill"].is_object() => skill_tools::omp(self.env, &input["skill"]),
            "skill_manage" => skill_tools::hermes(self.env, input),
            "skill" | "activate_skill" | "skill_view" => {
                Some(vec![Act::Activate(text(input, &["skill", "name"])?.into())])
            }
            "read" if matches!(self.client, Client::Pi | Client::Omp) => {
                let path = text(input, PATH)?;
                Some(vec![match path.strip_prefix("skill://") {
                    Some(name) => Act::Activate(name.split(['/', ':']).next()?.into()),
                    None => Act::Read(self.locate(path)),
                }])
            }
            _ => Some(Vec::new()),
        }
    }

    fn writes(&self) -> Option<Vec<Act>> {
        let input = self.input;
        let mut texts = PATCH
            .iter()
            .map(|key| &input[key])
            .chain([input])
            .filter_map(Value::as_str);
        if let Some(patch) = texts.find(|text| patch::is_patch(text)) {
            return Some(patch::acts(patch, |path| self.locate(path)));
        }
        if let Some(each) = input["replacements"].as_array() {
            let change = |one| Some(Act::Change(self.path(one)?, edit_of(one)));
            return each.iter().map(change).collect();
        }
        if let Some(paths) = input["paths"]
            .as_array()
            .filter(|_| edit_of(input) == Edit::Unknown)
        {
            let change =
                |path: &Value| Some(Act::Change(self.locate(path.as_str()?), Edit::Unknown));
            return paths.iter().map(change).collect();
        }
        Some(vec![Act::Change(self.path(input)?, edit_of(input))])
    }

    fn path(&self, arguments: &Value) -> Option<PathBuf> {
        text(arguments, PATH).map(|path| self.locate(path))
    }

    /// Some clients accept more than a plain path.
    fn locate(&self, written: &str) -> PathBuf {
        let path = match self.client {
            Client::Pi => written.strip_prefix('@'),
            Client::Omp => (written.strip_prefix('['))
                .and_then(|tagged| tagged.strip_suffix(']'))
                .map(|tagged| tagged.rsplit_once('#').map_or(tagged, |split| split.0)),
            _ => None,
        };
        let path = path.unwrap_or(written);
        let path = match path.strip_prefix("file://") {
            Some(address) => percent_encoding::percent_decode_str(address).decode_utf8_lossy(),
            None => path.into(),
        };
        self.env.anchor(&self.env.cwd, Path::new(&*path))
    }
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
