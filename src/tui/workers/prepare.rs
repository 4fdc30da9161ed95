//! Turns a request into plans, for a dialog to show.

use std::sync::Arc;

use crate::catalog::{Entry, Status, Workspace};
use crate::error::{Code, Result};
use crate::review::change::Change;
use crate::review::decide::{self, Choices};
use crate::review::{Listing, Plan, admission, annotate, author, curate, roles, undo};
use crate::tui::state::modal::{Prepared, Request};

pub fn prepare(workspace: &Workspace, listing: &Listing, request: Request) -> Result<Prepared> {
    let ledger = &listing.ledger;
    let mut prepared = Prepared {
        request: request.clone(),
        plans: Vec::new(),
        skipped: Vec::new(),
        changes: Vec::new(),
        admission: Vec::new(),
    };
    let plan = match &request {
        Request::Approve(entry, choices) => {
            let plan = approve(workspace, listing, entry, choices, &mut prepared.changes)?;
            let is_newcomer =
                matches!(entry.status, Status::New | Status::Proposed) && entry.trusted.is_none();
            if is_newcomer && choices.into.is_none() {
                prepared.admission = admission::facts(entry, &listing.entries);
            }
            plan
        }
        Request::ApproveAll(entries) | Request::RejectAll(entries) => {
            for entry in entries {
                let planned = match (&request, decide::why_not_in_bulk(entry)) {
                    (Request::RejectAll(_), _) => {
                        decide::reject(workspace, ledger, entry).map_err(|error| error.message)
                    }
                    (_, Some(reason)) => Err(reason),
                    (_, None) => approve(
                        workspace,
                        listing,
                        entry,
                        &Choices::default(),
                        &mut prepared.changes,
                    )
                    .map_err(|error| error.message),
                };
                match planned {
                    Ok(plan) => prepared.plans.push(plan),
                    Err(reason) => prepared.skipped.push((entry.name().into(), reason)),
                }
            }
            return Ok(prepared);
        }
        Request::Reject(entry) => decide::reject(workspace, ledger, entry)?,
        Request::Note(entry) => decide::save_as_note(workspace, ledger, entry)?,
        Request::Fix(entry) => {
            let plan = author::fix(workspace, ledger, [&**entry])?;
            match plan.warnings.first().filter(|_| plan.is_empty()) {
                Some(obstacle) => return Err(Code::Refused.because(obstacle.trim_end_matches('.'))),
                None => plan,
            }
        }
        Request::Disable(entry) => curate::disable(workspace, ledger, entry)?,
        Request::Enable(entry) => curate::enable(workspace, ledger, entry)?,
        Request::Move(entry, root) => curate::relocate(workspace, ledger, entry, root)?,
        Request::SaveRole(name, skills) => {
            roles::save(workspace, ledger, &listing.entries, name, skills.clone())?
        }
        Request::SwitchRole(name) => {
            roles::switch(workspace, ledger, &listing.entries, name.as_deref())?
        }
        Request::Baseline(entries) => decide::baseline(ledger, entries),
        Request::Adopt(entries) => decide::adopt(ledger, entries),
        Request::AdoptLock(entries) => decide::adopt_lock(workspace, ledger, entries),
        Request::Accept(entry, finding) => annotate::accept(ledger, entry, &[finding])?,
        Request::State(entry, path) => annotate::set_state(
            workspace,
            ledger,
            entry,
            path,
            !entry
                .state
                .iter()
                .any(|marked| marked == path.trim_end_matches('/')),
        )?,
        Request::Undo(id) => {
            // The listing may not have caught up with a decision made a moment ago.
            let ledger = workspace.store.ledger()?;
            undo::undo(
                workspace,
                &ledger,
                id.map_or_else(
                    || undo::last_here(workspace, &ledger).map(|last| last.id),
                    Ok,
                )?,
            )?
        }
        Request::Restore(action, version) => {
            let is_the_skill = |entry: &&Entry| {
                entry.identity.lineage == action.identity.lineage
                    && entry.status != Status::Proposed
            };
            crate::review::restore::restore(
                workspace,
                ledger,
                listing.entries.iter().find(is_the_skill),
                action,
                *version,
            )?
        }
    };
    plan.check_is_possible_in(workspace)?;
    prepared.skipped.clone_from(&plan.skipped);
    prepared
        .plans
        .extend(Some(plan).filter(|plan| !plan.is_empty()));
    Ok(prepared)
}

fn approve(
    workspace: &Workspace,
    listing: &Listing,
    entry: &Entry,
    choices: &Choices,
    changes: &mut Vec<Arc<Change>>,
) -> Result<Plan> {
    let plan = decide::approve(workspace, &listing.ledger, entry, choices)?;
    changes.push(Arc::new(Change::of(workspace, entry)?));
    Ok(plan)
}
