//! What goes into which of a client's files.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Request;
use super::document::{Step, at};
use crate::clients;
use crate::error::{Code, Result};
use crate::gate::Client;
use crate::snapshot::base_name;
use crate::sys::{Env, names};

const SECONDS: u32 = 30;
const BRIDGE: &str = include_str!("../../../assets/gate/bridge.js");
const BRIDGE_COMMAND: &str = "const HOOK = ";

pub struct Part {
    pub file: PathBuf,
    /// What the file starts as.
    pub blank: &'static str,
    pub content: Content,
}

pub enum Content {
    /// An item for the list at these keys.
    Hook([&'static str; 2], Value),
    /// The value at these keys.
    Server([&'static str; 2], Value),
    /// A whole file, for a client that runs hooks in its own process.
    Extension(String),
}

/// The hook's file and the server's, for the user and then for a project.
fn files(client: Client) -> ([&'static str; 2], Option<[&'static str; 2]>) {
    let vscode_servers = match crate::sys::platform::IS_MACOS {
        true => "~/Library/Application Support/Code/User/mcp.json",
        false => "${XDG_CONFIG_HOME:-~/.config}/Code/User/mcp.json",
    };
    match client {
        Client::Claude => (
            [
                "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json",
                "${CLAUDE_CONFIG_DIR:-~}/.claude.json",
            ],
            Some([".claude/settings.json", ".mcp.json"]),
        ),
        Client::Codex => (
            [
                "${CODEX_HOME:-~/.codex}/hooks.json",
                "${CODEX_HOME:-~/.codex}/config.toml",
            ],
            Some([".codex/hooks.json", ".codex/config.toml"]),
        ),
        Client::Gemini => (
            ["${GEMINI_CLI_HOME:-~}/.gemini/settings.json"; 2],
            Some([".gemini/settings.json"; 2]),
        ),
        Client::Copilot => (
            [
                "${COPILOT_HOME:-~/.copilot}/hooks/skillvet.json",
                "${COPILOT_HOME:-~/.copilot}/mcp-config.json",
            ],
            Some([".github/hooks/skillvet.json", ".github/mcp.json"]),
        ),
        Client::Vscode => (
            ["~/.copilot/hooks/skillvet-vscode.json", vscode_servers],
            Some([".github/hooks/skillvet-vscode.json", ".vscode/mcp.json"]),
        ),
        Client::Cursor => (
            ["~/.cursor/hooks.json", "~/.cursor/mcp.json"],
            Some([".cursor/hooks.json", ".cursor/mcp.json"]),
        ),
        Client::Hermes => (["${HERMES_HOME:-~/.hermes}/config.yaml"; 2], None),
        Client::Opencode => (
            [
                "${XDG_CONFIG_HOME:-~/.config}/opencode/plugins/skillvet.js",
                "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json",
            ],
            Some([".opencode/plugins/skillvet.js", "opencode.json"]),
        ),
        Client::Pi => (
            [
                "${PI_CODING_AGENT_DIR:-~/.pi/agent}/extensions/skillvet.ts",
                "${PI_CODING_AGENT_DIR:-~/.pi/agent}/mcp.json",
            ],
            Some([".pi/extensions/skillvet.ts", ".pi/mcp.json"]),
        ),
        Client::Omp => (
            [
                "${PI_CODING_AGENT_DIR:-~/.omp/agent}/extensions/skillvet.ts",
                "${PI_CODING_AGENT_DIR:-~/.omp/agent}/mcp.json",
            ],
            Some([".omp/extensions/skillvet.ts", ".omp/mcp.json"]),
        ),
    }
}

/// The hook, then the server.
pub fn parts(env: &Env, request: &Request, program: &str) -> Result<[Part; 2]> {
    let client = request.client;
    let templates = match files(client) {
        (for_user, _) if !request.for_project => for_user,
        (_, Some(for_project)) => for_project,
        (_, None) => {
            let problem = "has no settings for a project; leave out --project";
            return Err(Code::Usage.because(format!("{} {problem}", client.id())));
        }
    };
    let [hook_file, mut server_file] = templates.map(|template| clients::path_of(template, env));
    if client == Client::Opencode && server_file.with_extension("jsonc").is_file() {
        server_file.set_extension("jsonc");
    }
    let mut words = vec![program, "hook", "--client", client.id()];
    words.extend(request.strict.then_some("--strict"));
    let has_version = matches!(client, Client::Copilot | Client::Cursor);
    Ok([
        Part {
            file: hook_file,
            blank: if has_version {
                "{\n  \"version\": 1\n}\n"
            } else {
                ""
            },
            content: hook(client, &words),
        },
        Part {
            file: server_file,
            blank: "",
            content: server(env, client, program),
        },
    ])
}

/// No client is told to block when the hook fails, which would stop all work once skillvet is gone.
fn hook(client: Client, words: &[&str]) -> Content {
    let command = shell_words::join(words);
    let handler = json!({ "type": "command", "command": command, "timeout": SECONDS });
    let grouped = |matcher: &str, handler| json!({ "matcher": matcher, "hooks": [handler] });
    let extension = |glue: &str| {
        let bridge = BRIDGE.replacen(r#"["skillvet", "hook"]"#, &json!(words).to_string(), 1);
        Content::Extension(bridge + glue)
    };
    let (event, item) = match client {
        Client::Claude => {
            let tools = "Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|Skill";
            ("PreToolUse", grouped(tools, handler))
        }
        Client::Codex => ("PreToolUse", grouped("Bash|apply_patch", handler)),
        Client::Gemini => {
            let handler = json!({
                "name": "skillvet", "type": "command", "command": command, "timeout": SECONDS * 1000,
            });
            (
                "BeforeTool",
                grouped(
                    "write_file|replace|run_shell_command|activate_skill",
                    handler,
                ),
            )
        }
        Client::Copilot => (
            "preToolUse",
            json!({ "type": "command", "bash": command, "timeoutSec": SECONDS }),
        ),
        Client::Vscode => ("PreToolUse", handler),
        Client::Cursor => {
            let tools = "Write|Delete|Shell";
            (
                "preToolUse",
                json!({ "command": command, "matcher": tools, "timeout": SECONDS }),
            )
        }
        Client::Hermes => {
            let tools = "skill_manage|skill_view|write_file|patch|terminal|execute_code";
            (
                "pre_tool_call",
                json!({ "command": command, "matcher": tools, "timeout": SECONDS }),
            )
        }
        Client::Opencode => return extension(include_str!("../../../assets/gate/opencode.js")),
        Client::Pi | Client::Omp => return extension(include_str!("../../../assets/gate/pi.js")),
    };
    Content::Hook(["hooks", event], item)
}

fn server(env: &Env, client: Client, program: &str) -> Content {
    let arguments = ["mcp", "--client", client.id()];
    let mut server = json!({ "command": program, "args": arguments });
    let key = match client {
        // Codex and Hermes hide the environment from a server, which would then use another store.
        Client::Codex => {
            let forwarded = [
                "SKILLVET_HOME",
                "XDG_CONFIG_HOME",
                "XDG_DATA_HOME",
                "CODEX_HOME",
            ];
            server["env_vars"] = json!(forwarded);
            "mcp_servers"
        }
        Client::Hermes => {
            if env.variable("SKILLVET_HOME").is_some() {
                server["env"] = json!({ "SKILLVET_HOME": names::to_text(&env.data_dir) });
            }
            "mcp_servers"
        }
        Client::Opencode => {
            let command = [&[program][..], &arguments].concat();
            server = json!({ "type": "local", "command": command });
            "mcp"
        }
        Client::Vscode => "servers",
        _ => "mcpServers",
    };
    Content::Server([key, "skillvet"], server)
}

/// What in a file of hooks makes the client drop all of it.
pub fn why_ignored(client: Client, text: &str) -> Option<&'static str> {
    let unmarked = if client == Client::Codex {
        text
    } else {
        text.trim_start_matches('\u{FEFF}')
    };
    let is_known = |key: &String| key == "hooks" || key == "description";
    match (
        client,
        serde_json::from_str::<serde_json::Map<_, _>>(unmarked),
    ) {
        (Client::Claude | Client::Codex | Client::Copilot, Err(_)) => {
            Some("the client ignores a file with a comment, a trailing comma or a byte-order mark")
        }
        (Client::Codex, Ok(settings)) if !settings.keys().all(is_known) => {
            Some("Codex ignores a file with any key but `hooks` and `description`")
        }
        _ => None,
    }
}

pub fn next_step(request: &Request) -> Option<&'static str> {
    match request.client {
        Client::Codex => Some("Codex skips a new or changed hook until you trust it under /hooks."),
        Client::Gemini => Some("Gemini runs hooks only in a folder that you trust."),
        Client::Hermes => Some("Hermes asks once before it runs the hook; answer yes."),
        Client::Pi | Client::Copilot if request.for_project => {
            Some("A project's hook runs only once you trust the project in the client.")
        }
        _ => None,
    }
}

pub fn command_in_extension(source: &str) -> Option<Vec<String>> {
    let list = source
        .lines()
        .find_map(|line| line.strip_prefix(BRIDGE_COMMAND))?;
    serde_json::from_str(list.strip_suffix(';')?).ok()
}

/// The words of a handler's command, if it is skillvet's hook.
pub fn command_in_handler(handler: &Value) -> Option<Vec<String>> {
    let command = handler["command"].as_str().or(handler["bash"].as_str())?;
    let words = shell_words::split(command).ok()?;
    let is_hook = |pair: &[String]| {
        let is_ours = base_name(&pair[0]).starts_with("skillvet");
        pair[1] == "hook" && (is_ours || std::env::current_exe().is_ok_and(|own| own == pair[0]))
    };
    words.windows(2).any(is_hook).then_some(words)
}

impl Part {
    /// Where skillvet is registered in a client's settings, in their order.
    pub fn find_in(&self, settings: &Value) -> Vec<Vec<Step>> {
        let mut key_paths = Vec::new();
        match &self.content {
            Content::Server(keys, _) => key_paths.push(keys.map(Step::Key).to_vec()),
            Content::Hook(keys, _) => {
                let list = keys.map(Step::Key);
                let items = at(settings, &list).and_then(Value::as_array);
                for (index, item) in items.into_iter().flatten().enumerate() {
                    let key_path = [&list[..], &[Step::Index(index)]].concat();
                    let grouped = 0..item["hooks"].as_array().map_or(0, Vec::len);
                    let inside =
                        |index| [&key_path[..], &[Step::Key("hooks"), Step::Index(index)]].concat();
                    key_paths.extend(grouped.map(inside));
                    key_paths.push(key_path);
                }
                key_paths.retain(|key_path| {
                    at(settings, key_path)
                        .and_then(command_in_handler)
                        .is_some()
                });
            }
            Content::Extension(_) => {}
        }
        key_paths.retain(|key_path| at(settings, key_path).is_some());
        key_paths
    }

    /// Whether what is at `key_path` has all that would be put there. The user may have added to it.
    pub fn is_current(&self, settings: &Value, key_path: &[Step]) -> bool {
        let (wanted, found) = match &self.content {
            Content::Hook(_, item) => (item, at(settings, &key_path[..3])),
            Content::Server(_, server) => (server, at(settings, key_path)),
            Content::Extension(_) => return false,
        };
        let has = |wanted: &Value, found: Option<&Value>| {
            let mut fields = wanted.as_object().into_iter().flatten();
            fields.all(|(key, value)| {
                key == "hooks" || found.is_some_and(|found| found[key] == *value)
            })
        };
        has(wanted, found) && has(&wanted["hooks"][0], at(settings, key_path))
    }
}
