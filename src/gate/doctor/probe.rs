//! Tests a registered hook by sending it the creation of a skill, in a temporary project and store.

use std::error::Error;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Check, Health};
use crate::gate::dialects::{Dialect, SampleWrite};
use crate::gate::registered_hook::RegisteredHook;
use crate::store::Store;
use crate::sys::{self, Env, fs};

const TIMEOUT: Duration = Duration::from_secs(30);
const NAME: &str = "skillvet-probe";

pub fn run(env: &Env, dialect: &Dialect, hook: &RegisteredHook) -> Check {
    let subject = format!("{} probe", hook.client);
    let trouble = |health: Health, message: String| {
        health
            .check(&subject, message)
            .with_remedy(hook.setup_advice())
    };
    let written = hook.command[0]
        .replacen("${HOME}", "~", 1)
        .replacen("$HOME", "~", 1);
    let Some(program) = env.find_program(&written) else {
        let message = format!("the hook's program, {written}, is not there");
        return trouble(Health::Fail, message);
    };
    // A checkout must not get to name a program for skillvet to run.
    let is_own = sys::is_own_program(&program);
    let is_only_the_hook = is_own && hook.command.get(1).is_some_and(|word| word == "hook");
    if hook.for_project && !is_only_the_hook {
        let message =
            format!("the project names {written}, which is not this skillvet, so it was not run");
        return trouble(Health::Warn, message);
    }
    let success = "a new skill was denied, became a proposal and left no folder";
    match try_creation(&program, &hook.command[1..], dialect) {
        Ok(()) => Health::Ok.check(&subject, success),
        Err(problem) => trouble(Health::Fail, problem.to_string()),
    }
}

fn try_creation(
    program: &Path,
    arguments: &[String],
    dialect: &Dialect,
) -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::TempDir::with_prefix("skillvet-probe-")?;
    let top = fs::real_path(scratch.path());
    let (folder, store) = (top.join(".agents/skills").join(NAME), top.join("store"));
    let (mut input, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let payload = (dialect.sample_payload)(&SampleWrite {
        event: dialect.event,
        cwd: &top.to_string_lossy(),
        path: &folder.join("SKILL.md").to_string_lossy(),
        content: &format!("---\nname: {NAME}\ndescription: Tests the gate.\n---\n"),
    });
    write!(input, "{payload}")?;
    input.rewind()?;

    let mut child = Command::new(program)
        .args(arguments)
        .current_dir(&top)
        .env("SKILLVET_HOME", &store)
        .stdin(input)
        .stdout(output.try_clone()?)
        .stderr(Stdio::null())
        .spawn()
        .map_err(|cause| format!("the hook could not be started: {cause}"))?;
    let started = Instant::now();
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if started.elapsed() < TIMEOUT => std::thread::sleep(Duration::from_millis(5)),
            None => {
                child.kill()?;
                child.wait()?;
                return Err("the hook did not answer within 30 seconds".into());
            }
        }
    };
    output.rewind()?;
    let reply: Value = serde_json::from_reader(output).unwrap_or_default();
    let ledger = Store::at(&store).ledger()?;
    let mut proposals = ledger.open_proposals();
    let problem = if !status.success() {
        format!("the hook ended with {status}")
    } else if !matches_template(&reply, &(dialect.reply)("deny", "")) {
        "the hook let a new skill through".into()
    } else if !proposals.any(|open| open.location.path == folder) {
        format!("the hook denied a new skill, but no proposal appeared: {reply}")
    } else if fs::is_present(&folder) {
        "the hook denied a new skill, but its folder was made".into()
    } else {
        return Ok(());
    };
    Err(problem.into())
}

/// Whether `reply` has all that `shape` has. An empty string in `shape` stands for any string.
fn matches_template(reply: &Value, shape: &Value) -> bool {
    match shape {
        Value::Object(keys) => keys
            .iter()
            .all(|(key, part)| matches_template(&reply[key], part)),
        Value::String(text) if text.is_empty() => reply.is_string(),
        exact => reply == exact,
    }
}
