//! Turns a payload into a `Call`. Clients run each other's hooks and borrow each other's tool
//! names, so any client's tool is understood, whichever client sends it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Code, Result};
use crate::gate::call::arguments::{FOLDER, PATCH, PATH, edit_of, event, field, text};
use crate::gate::call::shell::Syntax;
use crate::gate::call::{Action, Call, Edit, patch, shell};
use crate::gate::dialects::{DIALECTS, Dialect, TYPED_COMMAND_EVENT};
use crate::sys::Env;
use crate::sys::platform::IS_WINDOWS;

const WRITE_TOOLS: &[&str] = &[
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
const SHELL_TOOLS: &[&str] = &[
    "bash",
    "shell",
    "powershell",
    "monitor",
    "terminal",
    "run_shell_command",
    "run_in_terminal",
];

/// Also moves `env` to the folder that the agent works in.
pub fn parse(env: &mut Env, dialect: &Dialect, payload: &Value) -> Result<Call> {
    let lacks = |what: &str| Code::BadSource.because(format!("the client's payload has no {what}"));
    if event(payload) == Some(TYPED_COMMAND_EVENT) {
        move_to_agents_folder(env, payload);
        let name = text(payload, &["command_name"]).ok_or_else(|| lacks("command name"))?;
        // An MCP server's prompt is no file of ours, whatever it is called.
        let actions =
            (payload["expansion_type"] != "mcp_prompt").then(|| Action::UseSkill(name.into()));
        return Ok(Call {
            actions: Vec::from_iter(actions),
            ..Call::default()
        });
    }
    let is_before_a_tool = |event| DIALECTS.iter().any(|known| known.event == event);
    if !event(payload).is_none_or(is_before_a_tool) {
        return Ok(Call::default());
    }
    let tool = text(payload, &["tool_name", "toolName"]).ok_or_else(|| lacks("tool name"))?;
    let given = field(payload, &["tool_input", "toolArgs", "input"]);
    // Some clients send the arguments as JSON inside a string.
    let decoded = given.as_str().and_then(|json| json.parse().ok());
    let input = decoded.as_ref().unwrap_or(given);
    move_to_agents_folder(env, payload);
    let reader = Reader {
        env,
        dialect,
        input,
    };
    let actions = reader.actions(&tool.to_lowercase());
    Ok(Call {
        actions: actions.ok_or_else(|| lacks(&format!("arguments that fit the tool {tool}")))?,
        has_ui: field(payload, &["has_ui", "hasUI"]) == true,
        screen: serde_json::from_value(payload["screen"].clone()).ok(),
        skips_prompts: payload["permission_mode"] == "bypassPermissions",
    })
}

pub fn move_to_agents_folder(env: &mut Env, payload: &Value) {
    let folders = [&payload["cwd"], &payload["workspace_roots"][0]].map(Value::as_str);
    if let Some(folder) = folders.into_iter().flatten().find(|path| !path.is_empty()) {
        env.cwd = env.absolute(Path::new(folder));
    }
}

struct Reader<'a> {
    env: &'a Env,
    dialect: &'a Dialect,
    input: &'a Value,
}

impl Reader<'_> {
    /// `None` if the tool is known and its arguments are not.
    fn actions(&self, tool: &str) -> Option<Vec<Action>> {
        let input = self.input;
        match tool {
            _ if SHELL_TOOLS.contains(&tool) => {
                let folder = self.locate(text(input, FOLDER).unwrap_or_default());
                // A monitor may watch a socket instead of a command.
                let command = text(input, &["command"]).or((tool == "monitor").then_some(""));
                let is_powershell =
                    tool == "powershell" || (IS_WINDOWS && self.dialect.prefers_powershell);
                let syntax = if is_powershell {
                    Syntax::PowerShell
                } else {
                    Syntax::Posix
                };
                shell::actions(self.env, &folder, command?, syntax)
            }
            "str_replace_editor" if input["command"] == "view" => Some(Vec::new()),
            _ if WRITE_TOOLS.contains(&tool) => self.writes(),
            "delete" | "delete_file" => Some(vec![Action::Change(self.path(input)?, Edit::Delete)]),
            "execute_code" | "eval" => {
                let code = text(input, &["code"]).map_or_else(|| input.to_string(), String::from);
                Some(shell::writes_in_code(self.env, &self.env.cwd, &code))
            }
            "skill" | "activate_skill" | "skill_view" => {
                let name = text(input, &["skill", "name"])?;
                Some(vec![Action::UseSkill(name.into())])
            }
            "read" if self.dialect.reads_skills => {
                let path = text(input, PATH)?;
                Some(vec![match path.strip_prefix("skill://") {
                    Some(name) => Action::UseSkill(name.split(['/', ':']).next()?.into()),
                    None => Action::Read(self.locate(path)),
                }])
            }
            _ => {
                let mut tools = DIALECTS.iter().flat_map(|dialect| dialect.tools);
                let known = tools.find(|(name, _)| *name == tool);
                known.map_or(Some(Vec::new()), |(_, read)| read(self.env, input))
            }
        }
    }

    fn writes(&self) -> Option<Vec<Action>> {
        let input = self.input;
        let values = PATCH.iter().map(|key| &input[key]).chain([input]);
        let mut texts = values.filter_map(Value::as_str);
        if let Some(patch) = texts.find(|text| patch::is_patch(text)) {
            return Some(patch::actions(patch, |path| self.locate(path)));
        }
        if let Some(each) = input["replacements"].as_array() {
            let change = |one| Some(Action::Change(self.path(one)?, edit_of(one)));
            return each.iter().map(change).collect();
        }
        match (input["paths"].as_array(), edit_of(input)) {
            (Some(paths), Edit::Unknown) => paths
                .iter()
                .map(|path| Some(Action::Change(self.locate(path.as_str()?), Edit::Unknown)))
                .collect(),
            (_, edit) => Some(vec![Action::Change(self.path(input)?, edit)]),
        }
    }

    fn path(&self, arguments: &Value) -> Option<PathBuf> {
        text(arguments, PATH).map(|path| self.locate(path))
    }

    /// The absolute path for what the agent wrote, which may be a `file://` address.
    fn locate(&self, written: &str) -> PathBuf {
        let path = (self.dialect.unwrap_path)(written).unwrap_or(written);
        let path = match path.strip_prefix("file://") {
            Some(address) => percent_encoding::percent_decode_str(address).decode_utf8_lossy(),
            None => path.into(),
        };
        self.env.anchor(&self.env.cwd, Path::new(&*path))
    }
}
