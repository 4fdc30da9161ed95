//! Runs a registered hook on the creation of a disposable skill, in a project and a store that are
//! deleted afterwards.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Check, Health, Hook};
use crate::gate::{Client, hook};
use crate::store::Store;
use crate::sys::{Env, fs};

const PATIENCE: Duration = Duration::from_secs(30);
const NAME: &str = "skillvet-probe";

pub fn run(env: &Env, hook: &Hook) -> Check {
    let subject = format!("{} probe", hook.client.id());
    let failed = |problem| {
        Health::Fail
            .of(&subject, problem)
            .mended_by(hook.setup_command())
    };
    let written = hook.words[0]
        .replacen("${HOME}", "~", 1)
        .replacen("$HOME", "~", 1);
    let Some(program) = env.find_program(&written) else {
        return failed(format!("the hook's program, {written}, is not there"));
    };
    // A checkout must not get to name a program for skillvet to run.
    let is_own = std::env::current_exe().is_ok_and(|own| own == fs::real_path(&program));
    let is_only_the_hook = is_own && hook.words.get(1).is_some_and(|word| word == "hook");
    if hook.for_project && !is_only_the_hook {
        let message =
            format!("the project names {written}, which is not this skillvet, so it was not run");
        return Health::Warn
            .of(&subject, message)
            .mended_by(hook.setup_command());
    }
    match try_creation(&program, hook) {
        Ok(()) => Health::Ok.of(
            &subject,
            "a new skill was denied, became a proposal and left no folder",
        ),
        Err(problem) => failed(problem.to_string()),
    }
}

fn try_creation(program: &Path, hook: &Hook) -> Result<(), Box<dyn std::error::Error>> {
    let scratch = tempfile::Builder::new()
        .prefix("skillvet-probe-")
        .tempdir()?;
    let top = fs::real_path(scratch.path());
    let (folder, store) = (top.join(".agents/skills").join(NAME), top.join("store"));
    let (mut input, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
    write!(
        input,
        "{}",
        payload(hook.client, &top, folder.join("SKILL.md"))
    )?;
    input.rewind()?;

    let mut child = Command::new(program)
        .args(&hook.words[1..])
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
            None if started.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(5)),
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
    let problem = if !status.success() {
        format!("the hook ended with {status}")
    } else if !hook::denial_in(hook.client, &reply) {
        "the hook let a new skill through".into()
    } else if !ledger
        .open_proposals()
        .any(|open| open.location.path == folder)
    {
        format!("the hook denied a new skill, but no proposal appeared: {reply}")
    } else if fs::is_present(&folder) {
        "the hook denied a new skill, but its folder was made".into()
    } else {
        return Ok(());
    };
    Err(problem.into())
}

fn payload(client: Client, project: &Path, file: PathBuf) -> Value {
    let (cwd, path) = (project.to_string_lossy(), file.to_string_lossy());
    let content = format!("---\nname: {NAME}\ndescription: Tests the gate.\n---\n");
    let (event, tool, input) = match client {
        Client::Copilot => {
            let arguments = json!({ "path": path, "file_text": content });
            return json!({ "cwd": cwd, "toolName": "create", "toolArgs": arguments });
        }
        Client::Codex => {
            let added: String = content.lines().map(|line| format!("+{line}\n")).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n");
            ("PreToolUse", "apply_patch", json!({ "command": patch }))
        }
        Client::Claude => (
            "PreToolUse",
            "Write",
            json!({ "file_path": path, "content": content }),
        ),
        Client::Cursor => (
            "preToolUse",
            "Write",
            json!({ "file_path": path, "content": content }),
        ),
        Client::Vscode => (
            "PreToolUse",
            "create_file",
            json!({ "filePath": path, "content": content }),
        ),
        Client::Gemini => (
            "BeforeTool",
            "write_file",
            json!({ "file_path": path, "content": content }),
        ),
        Client::Hermes => (
            "pre_tool_call",
            "write_file",
            json!({ "path": path, "content": content }),
        ),
        Client::Opencode => (
            "tool_call",
            "write",
            json!({ "filePath": path, "content": content }),
        ),
        Client::Pi | Client::Omp => (
            "tool_call",
            "write",
            json!({ "path": path, "content": content }),
        ),
    };
    json!({ "hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": input })
}
