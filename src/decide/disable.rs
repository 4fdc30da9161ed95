//! Disable: moves a skill into the store, unchanged, so that no client loads it.

use std::sync::Arc;

use super::common::checks::{cannot_be, check_is_on_disk};
use super::common::writes::removal_write_among;
use crate::catalog::{Entry, Installation, Workspace, discover};
use crate::error::Result;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::text::human;
use crate::txn::plan::{Plan, Step};

pub fn disable(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    check_is_on_disk(entry)?;
    let mut plan = Plan::new(Kind::Disable, format!("Disable {}", entry.name()), ledger);
    let everywhere = discover::search(workspace, &workspace.known_roots).installations;
    let step = disable_step(workspace, &mut plan, entry, &everywhere, false)
        .map_err(|obstacle| cannot_be(entry, "disabled", obstacle))?;
    plan.say("No agent loads it until you enable it, which puts it back as it is now.");
    plan.steps.push(step);
    Ok(plan)
}

/// One decision for all of `entries`. Those that cannot be disabled are named and left.
pub fn disable_all(workspace: &Workspace, ledger: &Ledger, entries: &[Entry]) -> Plan {
    let mut plan = Plan::new(Kind::Disable, String::new(), ledger);
    let everywhere = discover::search(workspace, &workspace.known_roots).installations;
    let mut details = plan.clone();
    let mut disabled = Vec::new();
    for entry in entries.iter().filter(|entry| entry.status.is_on_disk()) {
        match disable_step(workspace, &mut details, entry, &everywhere, false) {
            Ok(step) => {
                plan.steps.push(step);
                disabled.push(entry);
            }
            Err(obstacle) => plan.warn(format!("{} stays on: {obstacle}.", entry.name())),
        }
    }
    plan.title = format!("Disable {}", human::count(disabled.len(), "skill"));
    let tokens: usize = disabled
        .iter()
        .map(|entry| entry.summary.cost.catalog_tokens)
        .sum();
    if !disabled.is_empty() {
        plan.say(format!(
            "Saves ~{} tokens in every conversation. No agent loads these until you enable them:",
            human::number(tokens)
        ));
        plan.say(human::some_of(disabled.iter().map(|entry| entry.name()), 400) + ".");
    }
    plan.warnings.extend(details.warnings);
    plan
}

pub(super) fn disable_step(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
    everywhere: &[Arc<Installation>],
    by_role: bool,
) -> Result<Step, String> {
    Ok(Step {
        write: Some(removal_write_among(workspace, plan, entry, everywhere)?),
        ..Step::on(entry, vec![Effect::Disable { by_role }])
    })
}
