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
    if let Some(reply) = hook::answer(std::io::stdin().lock(), &options) {
        // If the client has stopped listening there is nobody else to tell.
        let _ = output::text(&(report::json::escape_invisible(&reply) + "\n"));
    }
    ExitCode::SUCCESS
}

/// Makes what it can of a command line that did not parse.
pub fn hook_despite(arguments: &[String], usage_error: Error) -> ExitCode {
    let mut words = arguments.iter().flat_map(|argument| argument.split('='));
    let client = words.find_map(|word| Client::from_str(word, true).ok());
    let strict = arguments.iter().any(|argument| argument == "--strict");
    hook(client, strict, Some(usage_error))
}

pub fn setup(setup: &Setup) -> Result<()> {
    let env = Env::from_process()?;
    let request = Request {
        client: setup.client,
        for_project: setup.project,
        strict: setup.strict,
        remove: setup.remove,
    };
    let plan = setup::plan(&env, &request)?;
    let preview = report::gate::preview(&env, &plan);
    let must_ask = !setup.go_ahead.yes && !setup.go_ahead.dry_run && !plan.changes.is_empty();
    if must_ask {
        decide::agree(&format!("{preview}Go ahead? [y/N] "), None, "--yes")?;
    }
    let mut notes = plan.notes.clone();
    if !setup.go_ahead.dry_run {
        plan.apply()?;
        if setup.skill {
            let workspace = super::open(None, |_, _| {})?;
            let drafts = setup::guide(&workspace, &request)?;
            let receipts = proposals::submit(&workspace, &drafts)?;
            let results = drafts.iter().zip(&receipts);
            notes.extend(
                results.map(|(draft, receipt)| propose::sentence(&workspace, draft, receipt)),
            );
        }
    }
    let ending = match (
        plan.changes.is_empty(),
        setup.go_ahead.dry_run,
        setup.remove,
    ) {
        (true, _, false) => "It is set up already.".into(),
        (true, _, true) => "There is nothing to remove.".into(),
        (false, true, _) => "Dry run: nothing was changed.".into(),
        (false, false, true) => "Removed. Restart the client.".into(),
        (false, false, false) => {
            format!(
                "Done. Restart the client, and run `skillvet doctor {}`.",
                setup.client.id()
            )
        }
    };
    let as_text = || {
        let lines = notes
            .iter()
            .chain([&ending])
            .map(|line| report::safe(line) + "\n");
        (!must_ask)
            .then(|| preview.clone())
            .into_iter()
            .chain(lines)
            .collect()
    };
    let files = report::gate::changes_json(&plan);
    setup.go_ahead.output.print(
        as_text,
        || json!({ "applied": !setup.go_ahead.dry_run, "files": files, "notes": notes }),
    )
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
