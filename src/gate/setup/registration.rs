//! What `setup` puts into which of a client's files, and how to find it there again.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::clients::{self, path_of};
use crate::error::{Code, Result};
use crate::gate::dialects::{SESSION_START_EVENT, TYPED_COMMAND_EVENT};
use crate::gate::settings::{Step, value_at};
use crate::gate::{Client, extension};
use crate::snapshot::base_name;
use crate::sys::{self, Env, names, platform};
use crate::text::shell;

const DEFAULT_SERVER: &str = r#"{"command": "{program}", "args": ["mcp", "--client", "{id}"]}"#;

pub struct Request {
    pub client: Client,
    pub for_project: bool,
    pub strict: bool,
    pub remove: bool,
}

impl Request {
    pub fn plain(client: Client, for_project: bool) -> Request {
        Request {
            client,
            for_project,
            strict: false,
            remove: false,
        }
    }
}

pub struct Registration {
    pub file: PathBuf,
    /// What a new file starts as.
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

pub struct Registrations {
    pub hook: Registration,
    /// For a client that has such an event.
    pub typed_command_hook: Option<Registration>,
    pub notice_hook: Option<Registration>,
    pub server: Registration,
}

pub fn registrations(env: &Env, request: &Request, program: &str) -> Result<Registrations> {
    let Client { id, dialect } = request.client;
    let setup = clients::registry::setup_of(id);
    let files = match &setup.project {
        _ if !request.for_project => &setup.user,
        Some(files) => files,
        None => {
            let problem = "has no settings for a project; leave out --project";
            return Err(Code::Usage.because(format!("{id} {problem}")));
        }
    };
    let mut words = vec![program, "hook", "--client", id];
    words.extend(request.strict.then_some("--strict"));
    let command = shell::command_line(&words).ok_or_else(|| {
        Code::Refused.because(format!("the shells of Windows do not agree on how to write {program}; move it to a path without $, ` or %"))
    })?;
    let fill_in = |template: &str| -> Value {
        // Copilot names a hook's command after the shell that is to run it.
        let shell_key = if platform::IS_WINDOWS {
            r#""powershell":"#
        } else {
            r#""bash":"#
        };
        let text = template
            .replace(r#""bash":"#, shell_key)
            .replace(r#""{id}""#, &json!(id).to_string())
            .replace(r#""{command}""#, &json!(command).to_string())
            .replace(r#""{program}""#, &json!(program).to_string());
        serde_json::from_str(&text).expect("the registry's templates are JSON")
    };
    let hook = Registration {
        file: path_of(&files.hook, env),
        blank: &setup.empty_hook_file,
        content: match dialect.extension {
            Some(own_part) => Content::Extension(extension::source(&words, own_part)),
            None => Content::Hook(["hooks", dialect.event], fill_in(&setup.hook)),
        },
    };

    let on_macos = files.macos_server.as_ref().filter(|_| platform::IS_MACOS);
    let on_windows = files
        .windows_server
        .as_ref()
        .filter(|_| platform::IS_WINDOWS);
    let mut file = path_of(on_macos.or(on_windows).unwrap_or(&files.server), env);
    if setup.prefers_jsonc && file.with_extension("jsonc").is_file() {
        file.set_extension("jsonc");
    }
    let mut entry = fill_in(setup.server.as_deref().unwrap_or(DEFAULT_SERVER));
    if setup.hides_environment && env.variable("SKILLVET_HOME").is_some() {
        entry["env"] = json!({ "SKILLVET_HOME": names::to_text(&env.data_dir) });
    }
    let server = Registration {
        file,
        blank: "",
        content: Content::Server([&setup.server_key, "skillvet"], entry),
    };
    let on_event = |event, template: &Option<String>| {
        template.as_ref().map(|template| Registration {
            file: hook.file.clone(),
            blank: hook.blank,
            content: Content::Hook(["hooks", event], fill_in(template)),
        })
    };
    let typed_command_hook = on_event(TYPED_COMMAND_EVENT, &setup.typed_command_hook);
    Ok(Registrations {
        notice_hook: on_event(SESSION_START_EVENT, &setup.notice_hook),
        hook,
        typed_command_hook,
        server,
    })
}

/// The words of a handler's command, if it is skillvet's hook.
pub fn command_in_handler(handler: &Value) -> Option<Vec<String>> {
    let command = ["command", "bash", "powershell"]
        .iter()
        .find_map(|key| handler[key].as_str())?;
    let words = shell_words::split(command).ok()?;
    let is_hook = |pair: &[String]| {
        let is_ours = base_name(&pair[0]).starts_with("skillvet");
        pair[1] == "hook" && (is_ours || sys::is_own_program(pair[0].as_ref()))
    };
    words.windows(2).any(is_hook).then_some(words)
}

impl Registration {
    /// Where skillvet is registered in a client's settings, in their order.
    pub fn find_in(&self, settings: &Value) -> Vec<Vec<Step>> {
        let (Content::Hook(keys, _) | Content::Server(keys, _)) = &self.content else {
            return Vec::new();
        };
        let top = keys.map(Step::Key);
        let found = value_at(settings, &top);
        if let Content::Server(..) = self.content {
            return Vec::from_iter(found.map(|_| top.to_vec()));
        }
        // An item of the list is a handler, or a group with handlers under `hooks`.
        let mut key_paths = Vec::new();
        let items = found.and_then(Value::as_array).into_iter().flatten();
        for (index, item) in items.enumerate() {
            let key_path = [&top[..], &[Step::Index(index)]].concat();
            let grouped = 0..item["hooks"].as_array().map_or(0, Vec::len);
            let inside =
                |index| [&key_path[..], &[Step::Key("hooks"), Step::Index(index)]].concat();
            key_paths.extend(grouped.map(inside));
            key_paths.push(key_path);
        }
        let command_at = |key_path: &[Step]| command_in_handler(value_at(settings, key_path)?);
        key_paths.retain(|key_path| command_at(key_path).is_some());
        key_paths
    }

    /// Whether the entry at `key_path` has every field that `setup` writes. It may have more.
    pub fn is_current(&self, settings: &Value, key_path: &[Step]) -> bool {
        let (wanted, found) = match &self.content {
            Content::Hook(_, item) => (item, value_at(settings, &key_path[..3])),
            Content::Server(_, server) => (server, value_at(settings, key_path)),
            Content::Extension(_) => return false,
        };
        let has = |wanted: &Value, found: Option<&Value>| {
            let mut fields = wanted.as_object().into_iter().flatten();
            fields.all(|(key, value)| {
                key == "hooks" || found.is_some_and(|found| found[key] == *value)
            })
        };
        has(wanted, found) && has(&wanted["hooks"][0], value_at(settings, key_path))
    }
}
