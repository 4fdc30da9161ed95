//! The commands that make decisions: each builds a plan, asks for confirmation, and applies it.

use std::path::Path;

use super::args::{Approve, Consent};
use super::{look, output};
use crate::catalog::{Entry, Workspace};
use crate::decide::{self, Choices, annotate, forget, restore, undo};
use crate::error::{Code, Result};
use crate::intake::edit;
use crate::report::diff::Secrets;
use crate::report::{self, YELLOW, paint, safe};
use crate::review::change::Change;
use crate::review::find::{self, Found};
use crate::review::{admission, history, shown};
use crate::snapshot::Digest;
use crate::store::records::{Kind, Via};
use crate::txn::{self, Plan};

fn check_digest(workspace: &Workspace, entry: &Entry, reviewed: Option<Digest>) -> Result<()> {
    if reviewed.is_none_or(|digest| shown::still_stands_for(workspace, digest, entry)) {
        return Ok(());
    }
    Err(Code::Stale.because(format!(
        "{} is no longer the version that you reviewed, so nothing was decided. Run `skillvet diff {}` to see it now",
        entry.name(),
        entry.id
    )))
}

pub fn approve(workspace: &Workspace, approve: &Approve) -> Result<()> {
    let consent = &approve.consent;
    let mut found = find::item(workspace, &approve.item)?;
    if approve.edit {
        let id = edit::edit(&found.workspace, &found.entry, None, None)?;
        found = find::item(&found.workspace, &id)?;
    }
    let Found {
        workspace,
        listing,
        entry,
    } = &found;
    if consent.go_ahead.yes && !consent.go_ahead.dry_run && approve.digest.is_none() {
        return Err(Code::Usage.because(format!(
            "--yes needs the --digest that you reviewed; `skillvet diff {}` prints it",
            entry.id
        )));
    }
    check_digest(workspace, entry, approve.digest)?;
    let plan = decide::approve(
        workspace,
        &listing.ledger,
        entry,
        &Choices {
            into: approve.into.clone(),
            ..Choices::default()
        },
    )?;
    if !consent.go_ahead.yes
        && !consent.go_ahead.dry_run
        && std::io::IsTerminal::is_terminal(&std::io::stdin())
    {
        let change = Change::of(workspace, entry)?;
        output::aside(&(look::review_text(entry, &change, Secrets::Masked) + "\n"));
        if change.is_new_skill() {
            output::aside(
                &(report::text::facts(&admission::facts(entry, &listing.entries)) + "\n"),
            );
        }
    }
    carry_out(workspace, &plan, consent)
}

pub fn reject(
    workspace: &Workspace,
    item: &str,
    digest: Option<Digest>,
    consent: &Consent,
) -> Result<()> {
    let Found {
        workspace,
        listing,
        entry,
    } = &find::item(workspace, item)?;
    check_digest(workspace, entry, digest)?;
    carry_out(
        workspace,
        &decide::reject(workspace, &listing.ledger, entry)?,
        consent,
    )
}

/// Which skills `baseline` trusts.
pub enum Grounds {
    AsFound,
    TrustedElsewhere,
    Lock,
}

pub fn baseline(workspace: &Workspace, grounds: Grounds, consent: &Consent) -> Result<()> {
    let catalog = look::read_all(workspace)?;
    let entries = catalog.present(workspace);
    let plan = match grounds {
        Grounds::AsFound => decide::baseline(&catalog.ledger, &entries),
        Grounds::TrustedElsewhere => decide::adopt(&catalog.ledger, &entries),
        Grounds::Lock => decide::adopt_lock(workspace, &catalog.ledger, &entries),
    };
    carry_out(workspace, &plan, consent)
}

pub fn accept(workspace: &Workspace, item: &str, wanted: &str, consent: &Consent) -> Result<()> {
    if consent.reason.trim().is_empty() {
        return Err(Code::Usage.because("accepting a finding needs a --reason"));
    }
    let Found {
        workspace,
        listing,
        entry,
    } = &find::item(workspace, item)?;
    let is_wanted = |finding: &&crate::scan::Finding| {
        finding.rule == wanted || (wanted.len() >= 6 && finding.id.starts_with(wanted))
    };
    let findings: Vec<_> = entry.report.findings.iter().filter(is_wanted).collect();
    if findings.is_empty() {
        return Err(Code::NotFound.because(format!(
            "{} has no finding `{wanted}`; `skillvet show {}` lists them",
            entry.name(),
            entry.id
        )));
    }
    carry_out(
        workspace,
        &annotate::accept(&listing.ledger, entry, &findings)?,
        consent,
    )
}

pub fn state(
    workspace: &Workspace,
    item: &str,
    path: &str,
    remove: bool,
    consent: &Consent,
) -> Result<()> {
    let Found {
        workspace,
        listing,
        entry,
    } = &find::skill(workspace, item)?;
    carry_out(
        workspace,
        &annotate::set_state(workspace, &listing.ledger, entry, path, !remove)?,
        consent,
    )
}

pub fn forget(workspace: &Workspace, root: &Path, consent: &Consent) -> Result<()> {
    let plan = forget::forget(workspace, &workspace.store.ledger()?, root)?;
    carry_out(workspace, &plan, consent)
}

pub fn undo(workspace: &Workspace, decision: Option<i64>, consent: &Consent) -> Result<()> {
    let ledger = workspace.store.ledger()?;
    let id = decision.map_or_else(
        || undo::last_here(workspace, &ledger).map(|last| last.id),
        Ok,
    )?;
    carry_out(workspace, &undo::undo(workspace, &ledger, id)?, consent)
}

pub fn restore(workspace: &Workspace, item: &str, version: &str, consent: &Consent) -> Result<()> {
    let ledger = workspace.store.ledger()?;
    let (lineage, entry) = history::find(workspace, &ledger, item)?;
    let (version, action) = history::version(&ledger, &lineage, version)?;
    carry_out(
        workspace,
        &restore::restore(workspace, &ledger, entry.as_ref(), action, version)?,
        consent,
    )
}

pub fn carry_out(workspace: &Workspace, plan: &Plan, consent: &Consent) -> Result<()> {
    if consent.go_ahead.dry_run || plan.is_empty() {
        let ending = if consent.go_ahead.dry_run {
            "Dry run: nothing was changed.\n"
        } else {
            "There is nothing to do.\n"
        };
        return consent.go_ahead.output.print(
            || report::text::plan(plan) + ending,
            || report::json::plan(plan, None),
        );
    }
    if !consent.go_ahead.yes {
        confirm(plan)?;
    }
    let applied = txn::apply(
        workspace,
        plan,
        &consent.reason,
        if consent.go_ahead.yes {
            Via::Script
        } else {
            Via::Prompt
        },
    )?;
    let as_text = || {
        let remarks: String = applied
            .remarks
            .iter()
            .map(|remark| paint(YELLOW, &safe(remark)) + "\n")
            .collect();
        let undo = applied
            .decision
            .map(|id| format!(" `skillvet undo {id}` takes it back."))
            .unwrap_or_default();
        format!(
            "{}{remarks}Done: {}.{undo}\n",
            if consent.go_ahead.yes {
                report::text::plan(plan)
            } else {
                String::new()
            },
            safe(&applied.headline)
        )
    };
    let as_json = || report::json::plan(plan, Some(&applied));
    // The decision is applied, so failing to print it must not make the command fail.
    if let Err(error) = consent.go_ahead.output.print(as_text, as_json) {
        output::note(&format!("{}, but {error}", applied.headline));
    }
    Ok(())
}

fn confirm(plan: &Plan) -> Result<()> {
    let question = match &plan.confirmation {
        Some(word) => format!("Type \"{word}\" to go ahead: "),
        None => "Go ahead? [y/N] ".into(),
    };
    let flags = match plan.kind {
        Kind::Approve => "--yes and the --digest that you reviewed",
        _ => "--yes",
    };
    agree(
        &(report::text::plan(plan) + &question),
        plan.confirmation.as_ref(),
        flags,
    )
}

/// Asks for a yes, or for the word `confirmation` if there is one. Without a terminal, the error
/// suggests `flags`.
pub fn agree(question: &str, confirmation: Option<&String>, flags: &str) -> Result<()> {
    let answer = output::ask(question);
    let no_terminal =
        || Code::Unconfirmed.because(format!("there is no terminal to ask at; add {flags}"));
    let answer = answer.ok_or_else(no_terminal)?;
    let agrees = confirmation.map_or(
        ["y", "yes"].contains(&answer.to_lowercase().as_str()),
        |word| *word == answer,
    );
    if agrees {
        Ok(())
    } else {
        Err(Code::Unconfirmed.because("not confirmed; nothing was changed"))
    }
}
