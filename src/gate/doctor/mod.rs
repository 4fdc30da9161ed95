//! Checks that skillvet can do its job on this machine, and that each registered hook really runs.

mod machine;
mod probe;
mod switches;

use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use super::Client;
use super::setup::document::{Document, Step, at};
use super::setup::registration::{self, Content, Part};
use super::setup::{self, Request};
use crate::catalog::Workspace;
use crate::error::Result;
use crate::sys::Env;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warn,
    Fail,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub subject: String,
    pub status: Health,
    pub message: String,
    pub remedy: Option<String>,
}

impl Health {
    fn of(self, subject: &str, message: impl Into<String>) -> Check {
        Check {
            subject: subject.into(),
            status: self,
            message: message.into(),
            remedy: None,
        }
    }
}

impl Check {
    fn mended_by(self, remedy: impl Into<String>) -> Check {
        Check {
            remedy: Some(remedy.into()),
            ..self
        }
    }
}

/// skillvet's hook, as a client's file has it.
struct Hook {
    client: Client,
    for_project: bool,
    file: PathBuf,
    words: Vec<String>,
    /// The file's settings and the handler's place in them, unless it is an extension.
    settings: Value,
    location: Vec<Step>,
}

impl Hook {
    fn request(&self) -> Request {
        Request {
            client: self.client,
            for_project: self.for_project,
            strict: self.words.iter().any(|word| word == "--strict"),
            remove: false,
        }
    }

    fn setup_command(&self) -> String {
        let project = if self.for_project { " --project" } else { "" };
        let strict = if self.request().strict {
            " --strict"
        } else {
            ""
        };
        format!("run `skillvet setup {}{project}{strict}`", self.client.id())
    }
}

pub fn examine(env: &Env, workspace: Result<Workspace>, only: Option<Client>) -> Vec<Check> {
    let mut checks = machine::examine(env, workspace);
    let mut hooks = Vec::new();
    for client in only
        .as_ref()
        .map_or(Client::value_variants(), std::slice::from_ref)
    {
        let scopes = if env.project() == env.home {
            &[false][..]
        } else {
            &[false, true]
        };
        for for_project in scopes {
            match find_hook(env, *client, *for_project) {
                Ok(hook) => hooks.extend(hook),
                Err(problem) => checks.push(Health::Fail.of(client.id(), problem)),
            }
        }
    }
    if hooks.is_empty() {
        let (health, name) = only.map_or((Health::Warn, "CLIENT"), |client| {
            (Health::Fail, client.id())
        });
        let check = health.of(
            "hook",
            "none is registered, so agents can add skills unasked",
        );
        checks.push(check.mended_by(format!("run `skillvet setup {name}`")));
    }
    checks.extend(hooks.iter().flat_map(|hook| examine_hook(env, hook)));
    checks.extend(hooks.iter().map(|hook| probe::run(env, hook)));
    checks
}

fn find_hook(env: &Env, client: Client, for_project: bool) -> Result<Option<Hook>, String> {
    let request = Request {
        client,
        for_project,
        strict: false,
        remove: false,
    };
    let Ok([part, _]) = registration::parts(env, &request, "") else {
        return Ok(None);
    };
    let Some(text) = setup::read(&part.file).map_err(|error| error.message)? else {
        return Ok(None);
    };
    let (words, settings, location) = match &part.content {
        Content::Extension(_) => (
            registration::command_in_extension(&text),
            Value::Null,
            Vec::new(),
        ),
        _ if !text.contains("skillvet") && !text.contains("hook --client") => return Ok(None),
        _ => {
            let document = Document::parse(&part.file, text)
                .map_err(|problem| format!("{}: {problem}", env.shorten(&part.file)))?;
            let location = part.find_in(document.value()).pop().unwrap_or_default();
            let words = at(document.value(), &location).and_then(registration::command_in_handler);
            (words, document.value().clone(), location)
        }
    };
    Ok(words.filter(|words| !words.is_empty()).map(|words| Hook {
        client,
        for_project,
        file: part.file,
        words,
        settings,
        location,
    }))
}

fn examine_hook(env: &Env, hook: &Hook) -> Vec<Check> {
    let (name, file) = (hook.client.id(), env.shorten(&hook.file));
    let mut checks = vec![match switches::against(env, hook) {
        None => Health::Ok.of(name, format!("the hook is registered in {file}")),
        Some((why, remedy)) => {
            let message = format!("the hook in {file} does not run: {why}");
            Health::Fail.of(name, message).mended_by(remedy)
        }
    }];
    let Ok([wanted, server]) = registration::parts(env, &hook.request(), &hook.words[0]) else {
        return checks;
    };
    let is_current = match &wanted.content {
        Content::Extension(source) => {
            setup::read(&hook.file).is_ok_and(|text| text.as_ref() == Some(source))
        }
        _ => wanted.is_current(&hook.settings, &hook.location),
    };
    if !is_current {
        let message = "the hook differs from what `setup` writes, and may miss some tools";
        checks.push(
            Health::Warn
                .of(name, message)
                .mended_by(hook.setup_command()),
        );
    }
    let file = env.shorten(&server.file);
    checks.push(match is_registered(env, &server) {
        true => Health::Ok.of(name, format!("the MCP server is registered in {file}")),
        false => {
            let check = Health::Warn.of(
                name,
                format!("the MCP server in {file} is missing, or names no program"),
            );
            check.mended_by(hook.setup_command())
        }
    });
    checks
}

/// Null if the file is absent or broken.
fn settings_in(file: &std::path::Path) -> Value {
    let text = setup::read(file).ok().flatten().unwrap_or_default();
    Document::parse(file, text).map_or(Value::Null, |document| document.value().clone())
}

fn is_registered(env: &Env, server: &Part) -> bool {
    let settings = settings_in(&server.file);
    let entry = server
        .find_in(&settings)
        .pop()
        .and_then(|location| at(&settings, &location));
    let program =
        entry.and_then(|entry| entry["command"].as_str().or(entry["command"][0].as_str()));
    program.is_some_and(|program| env.find_program(program).is_some())
}
