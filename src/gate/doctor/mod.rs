//! Checks that skillvet can do its job on this machine, and that each registered hook really runs.

mod check;
mod probe;
mod system;

use clap::ValueEnum;
use serde_json::Value;

use super::registered_hook::{Obstacle, RegisteredHook};
use super::settings::{self, Document, value_at};
use super::setup::registration::{
    Content, Registration, Registrations, Request, command_in_handler, registrations,
};
use super::{Client, extension};
use crate::catalog::Workspace;
use crate::error::Result;
use crate::sys::Env;
pub use check::{Check, Health};

pub fn examine(env: &Env, workspace: Result<Workspace>, only: Option<Client>) -> Vec<Check> {
    let mut checks = system::examine(env, workspace);
    let mut hooks = Vec::new();
    let has_project = env.project() != env.home;
    let is_wanted = |client: &&Client| only.is_none_or(|only| only.id == client.id);
    for &client in Client::value_variants().iter().filter(is_wanted) {
        for for_project in [false].into_iter().chain(has_project.then_some(true)) {
            match find_hook(env, client, for_project) {
                Ok(hook) => hooks.extend(hook.map(|hook| (client, hook))),
                Err(problem) => checks.push(Health::Fail.check(client.id, problem)),
            }
        }
    }
    if hooks.is_empty() {
        let (health, name) = only.map_or((Health::Warn, "CLIENT"), |only| (Health::Fail, only.id));
        let message = "none is registered, so agents can add skills unasked";
        let remedy = format!("run `skillvet setup {name}`");
        checks.push(health.check("hook", message).with_remedy(remedy));
    }
    for (client, hook) in &hooks {
        checks.extend(examine_hook(env, *client, hook));
    }
    for (client, hook) in &hooks {
        checks.push(probe::run(env, client.dialect, hook));
    }
    checks
}

fn find_hook(
    env: &Env,
    client: Client,
    for_project: bool,
) -> Result<Option<RegisteredHook>, String> {
    let Ok(Registrations { hook: wanted, .. }) =
        registrations(env, &Request::plain(client, for_project), "")
    else {
        return Ok(None);
    };
    let Some(text) = settings::read(&wanted.file).map_err(|error| error.message)? else {
        return Ok(None);
    };
    let (command, settings, key_path) = match &wanted.content {
        Content::Extension(_) => (extension::command_in(&text), Value::Null, Vec::new()),
        _ if !text.contains("skillvet") && !text.contains("hook --client") => return Ok(None),
        _ => {
            let document = Document::parse(&wanted.file, text.clone())
                .map_err(|problem| format!("{}: {problem}", env.shorten(&wanted.file)))?;
            let key_path = wanted.find_in(document.value()).pop().unwrap_or_default();
            let command = value_at(document.value(), &key_path).and_then(command_in_handler);
            (command, document.value().clone(), key_path)
        }
    };
    let command = command.filter(|words| !words.is_empty());
    Ok(command.map(|command| RegisteredHook {
        client: client.id,
        for_project,
        file: wanted.file,
        text,
        command,
        settings,
        key_path,
    }))
}

fn examine_hook(env: &Env, client: Client, hook: &RegisteredHook) -> Vec<Check> {
    let ok = |message| Health::Ok.check(client.id, message);
    let warn = |message| Health::Warn.check(client.id, message);
    let file = env.shorten(&hook.file);
    let obstacle = match (client.dialect.why_ignored)(&hook.text) {
        Some(why) => Some(Obstacle::new(why, "take that out")),
        None => (client.dialect.obstacle)(hook, env),
    };
    let mut checks = vec![match obstacle {
        None => ok(format!("the hook is registered in {file}")),
        Some(Obstacle { why, remedy }) => {
            let message = format!("the hook in {file} does not run: {why}");
            Health::Fail.check(client.id, message).with_remedy(remedy)
        }
    }];
    let mut request = Request::plain(client, hook.for_project);
    request.strict = hook.is_strict();
    let Ok(Registrations {
        hook: wanted,
        server,
        typed_command_hook,
        ..
    }) = registrations(env, &request, &hook.command[0])
    else {
        return checks;
    };
    let is_current = match &wanted.content {
        Content::Extension(source) => *source == hook.text,
        _ => {
            let typed = typed_command_hook.filter(|_| request.strict);
            let has_typed = typed.is_none_or(|typed| !typed.find_in(&hook.settings).is_empty());
            has_typed && wanted.is_current(&hook.settings, &hook.key_path)
        }
    };
    if !is_current {
        let message = "the hook differs from what `setup` writes, and may miss some tools";
        checks.push(warn(message.into()).with_remedy(hook.setup_advice()));
    }
    let file = env.shorten(&server.file);
    let missing = format!("the MCP server in {file} is missing, or names no program");
    checks.push(match names_a_program(env, &server) {
        true => ok(format!("the MCP server is registered in {file}")),
        false => warn(missing).with_remedy(hook.setup_advice()),
    });
    checks
}

fn names_a_program(env: &Env, server: &Registration) -> bool {
    let settings = settings::load(&server.file);
    let key_paths = server.find_in(&settings);
    let mut entries = key_paths.iter().flat_map(|keys| value_at(&settings, keys));
    entries.any(|entry| {
        let program = entry["command"].as_str().or(entry["command"][0].as_str());
        program.is_some_and(|program| env.find_program(program).is_some())
    })
}
