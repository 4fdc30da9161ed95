//! Undo: reverses a decision on the skill as it is now, so later commits and state files stay.

use super::common::checks::refuse;
use super::common::reversal::{DROPPED, Reversal};
use super::restore;
use crate::catalog::{Workspace, renamed_projects};
use crate::error::{Code, Result};
use crate::store::Ledger;
use crate::store::records::{Action, Decision, Effect, Kind};
use crate::sys::fs;

use crate::txn::garbage;
use crate::txn::plan::Plan;

/// The last decision about the current roots that has not been undone.
pub fn last_here<'l>(workspace: &Workspace, ledger: &'l Ledger) -> Result<&'l Decision> {
    let is_local = |decision: &&Decision| crate::catalog::concerns_these_roots(workspace, decision);
    let problem =
        "there is no decision to undo in these roots; `skillvet log --all` lists the others";
    ledger
        .in_force()
        .find(is_local)
        .ok_or_else(|| Code::NotFound.because(problem))
}

pub fn undo(workspace: &Workspace, ledger: &Ledger, id: i64) -> Result<Plan> {
    let decision = ledger.decision(id).ok_or_else(|| {
        Code::NotFound.because(format!(
            "there is no decision {id}; `skillvet log` lists them"
        ))
    })?;
    if let Some(undo) = ledger.undone_by(id) {
        return Err(refuse(format!(
            "decision {id} was undone already; undo {undo} to redo it"
        )));
    }
    if garbage::undo_needs_dropped_files(workspace, ledger, id) {
        return Err(refuse(format!("decision {id} cannot be undone: {DROPPED}")));
    }
    let mut plan = Plan::new(
        Kind::Undo,
        format!("Undo: {}", crate::store::headline(decision)),
        ledger,
    );
    plan.undoes = Some(id);
    let current = |action: &Action| {
        renamed_projects::with_current_paths(workspace, action).unwrap_or(action.clone())
    };
    let actions: Vec<Action> = decision.actions.iter().rev().map(current).collect();
    if let Some(action) = (actions.iter()).find(|one| would_lose_later_work(workspace, ledger, one))
    {
        return propose_instead(workspace, ledger, decision, action);
    }
    if let Some(action) = was_trusted_since_enabled(ledger, decision) {
        return Err(refuse(format!(
            "{} was approved after it was enabled; use `skillvet disable` to set it aside again",
            action.name
        )));
    }
    let has_moved = |action: &&Action| {
        (action.change_of_folder()).is_some_and(|written| written.moved_from.is_some())
    };
    let arrival = actions.iter().find(has_moved);
    for action in &actions {
        let reversal = Reversal {
            workspace,
            ledger,
            action,
        };
        let step = match arrival {
            Some(arrival) => reversal.reverse_move(&mut plan, arrival)?,
            None => reversal.step(&mut plan)?,
        };
        plan.steps.push(step);
    }
    if plan.consequences.is_empty() {
        plan.say("Takes the decision back. Nothing on disk changes.");
    }
    for effect in decision.effects() {
        match effect {
            Effect::Close { .. } => plan.say("The proposal is open again."),
            Effect::Note { file } => {
                plan.say(format!("The note {} stays.", workspace.env.shorten(file)))
            }
            _ => {}
        }
    }
    Ok(plan)
}

/// Undoing the enable of a skill that was approved since would leave it missing, not disabled.
fn was_trusted_since_enabled<'d>(ledger: &Ledger, decision: &'d Decision) -> Option<&'d Action> {
    let is_trusted_later = |enabled: &&Action| {
        let later = ledger.in_force().take_while(|later| later.id > decision.id);
        let mut actions = later.flat_map(|later| &later.actions);
        actions
            .any(|later| later.location.path == enabled.location.path && later.trusts().is_some())
    };
    let is_enabling =
        |action: &&Action| decision.kind != Kind::Move && action.effects.contains(&Effect::Expect);
    let mut enabled = decision.actions.iter().filter(is_enabling);
    enabled.find(is_trusted_later)
}

/// Whether undoing would overwrite later edits. A folder that was only moved or enabled goes back
/// with its edits.
fn would_lose_later_work(workspace: &Workspace, ledger: &Ledger, action: &Action) -> bool {
    let Some(written) = action.change_of_folder() else {
        return false;
    };
    let Some(after) = action.after else {
        return !fs::holds_no_file(&action.location.path);
    };
    let Some(live) = workspace.read_if_present(&action.location) else {
        return true;
    };
    let only_moved = written.moved_from.is_some() || action.effects.contains(&Effect::Expect);
    if live.digest() == after || (only_moved && !written.is_partial) {
        return false;
    }
    let state = &ledger.lineage(&action.identity.lineage).state;
    let left = workspace.store.snapshot(after);
    !left.is_ok_and(|left| left.without(state).digest() == live.without(state).digest())
}

/// Undo never overwrites later work, so the old version goes through the queue.
fn propose_instead(
    workspace: &Workspace,
    ledger: &Ledger,
    decision: &Decision,
    action: &Action,
) -> Result<Plan> {
    let Some(before) = action.before else {
        return Err(refuse(format!(
            "{} has changed since that decision, and undoing it would remove later work. \
             Reject the skill to take it out",
            action.name
        )));
    };
    let mut plan = restore::propose_version(
        workspace,
        ledger,
        action,
        before,
        format!("the version from before decision {}", decision.id),
    )?;
    plan.warn(format!(
        "{} has changed since, so the decision cannot simply be undone.",
        action.name
    ));
    Ok(plan)
}
