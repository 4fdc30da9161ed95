//! The agent gate's commands.

use std::process::ExitCode;

use clap::ValueEnum;
use serde_json::json;

use super::args::{Output, Setup};
use super::{decide, output, propose};
use crate::catalog::Workspace;
use crate::error::{Error, Result};
use crate::gate::doctor::{self, Health};
use crate::gate::setup::{self, Request};
use crate::gate::{Client, hook};
use crate::intake::proposals;
use crate::report;
use crate::sys::Env;

/// Always ends with 0, since a client takes 2 for "block" and the reply says the rest.
pub fn hook(client: Option<Client>, strict: bool, usage_error: Option<Error>) -> ExitCode {
    let options = hook::Options {
        client,
        strict,
        usage_error,
    };
    if let Some(reply) = hook::run(std::io::stdin().lock(), &options) {
        // If the client has closed the pipe, there is nowhere to report that.
        let _ = output::text(&(report::json::escape_invisible(&reply) + "\n"));
    }
    ExitCode::SUCCESS
}

/// Runs the hook with whatever options can be read from a command line that did not parse.
pub fn hook_after_usage_error(arguments: &[String], usage_error: Error) -> ExitCode {
    let mut words = arguments.iter().flat_map(|argument| argument.split('='));
    let client = words.find_map(|word| Client::from_str(word, true).ok());
    let strict = arguments.iter().any(|argument| argument == "--strict");
    hook(client, strict, Some(usage_error))
}

pub fn setup(setup: &Setup, open_workspace: impl FnOnce() -> Result<Workspace>) -> Result<()> {
    let env = Env::from_process()?;
    let request = Request {
        client: setup.client,
        for_project: setup.project,
        strict: setup.strict,
        remove: setup.remove,
    };
    let plan = setup::plan(&env, &request)?;
    let preview = report::gate::preview(&env, &plan);
    let is_dry_run = setup.confirm.dry_run;
    let must_ask = !setup.confirm.yes && !is_dry_run && !plan.changes.is_empty();
    if must_ask {
        decide::ask_to_confirm(&format!("{preview}Go ahead? [y/N] "), None, "--yes")?;
    }
    let mut notes = plan.notes.clone();
    if !is_dry_run {
        plan.apply()?;
        if setup.skill {
            let workspace = open_workspace()?;
            let drafts = setup::guide_drafts(&workspace, &request)?;
            let receipts = proposals::submit(&workspace, &drafts)?;
            for (draft, receipt) in drafts.iter().zip(&receipts) {
                notes.push(propose::sentence(&workspace, draft, receipt));
            }
        }
    }
    let client = setup.client.id;
    let ending = match (plan.changes.is_empty(), setup.remove) {
        (true, false) => "It is set up already.".into(),
        (true, true) => "There is nothing to remove.".into(),
        _ if is_dry_run => "Dry run: nothing was changed.".into(),
        (false, true) => "Removed. Restart the client.".into(),
        (false, false) => format!("Done. Restart the client, and run `skillvet doctor {client}`."),
    };
    let mut text = if must_ask { String::new() } else { preview };
    for line in notes.iter().chain([&ending]) {
        text += &(report::safe(line) + "\n");
    }
    let files = report::gate::changes_json(&plan);
    let as_json = || json!({ "applied": !is_dry_run, "files": files, "notes": notes });
    setup.confirm.output.print(|| text, as_json)
}

/// Returns whether a check failed.
pub fn doctor(
    workspace: Result<Workspace>,
    client: Option<Client>,
    output: Output,
) -> Result<bool> {
    let checks = doctor::examine(&Env::from_process()?, workspace, client);
    let has_failed = checks.iter().any(|check| check.status == Health::Fail);
    output.print(
        || report::gate::checks(&checks),
        || json!({ "ok": !has_failed, "checks": checks }),
    )?;
    Ok(has_failed)
}
