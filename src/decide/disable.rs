//! Disable: moves a skill into the store, unchanged, so that no client loads it.

use std::sync::Arc;

use super::common::checks::{cannot_be, check_is_on_disk};
use super::common::writes::removal_write_among;
use crate::catalog::{Entry, Installation, Workspace, discover};
use crate::error::Result;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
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
