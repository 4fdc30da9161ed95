//! Enable: moves a disabled skill back.

use super::common::checks::refuse;
use super::common::reversal::Reversal;
use crate::catalog::{Entry, Status, Workspace, lineage, renamed_projects};
use crate::error::Result;
use crate::store::records::{Action, Effect, Kind};
use crate::store::{DisabledSkill, Ledger};
use crate::sys::fs;
use crate::txn::plan::{Plan, Step};

pub fn enable(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    let disabled = renamed_projects::disabled_by_path(workspace, ledger).remove(entry.path());
    let disabled = disabled.filter(|_| entry.status == Status::Disabled);
    let disabled = disabled.ok_or_else(|| refuse(format!("{} is not disabled", entry.name())))?;
    let mut plan = Plan::new(Kind::Enable, format!("Enable {}", entry.name()), ledger);
    let current = renamed_projects::with_current_paths(workspace, &disabled.action).or_else(|| {
        let here = renamed_projects::into_this_project(workspace, &disabled.action)?;
        plan.warn(format!(
            "It was at {}, whose project is not there now, so it goes into this one.",
            disabled.action.location.path.display()
        ));
        Some(here)
    });
    let current = current.as_ref().unwrap_or(&disabled.action);
    let steps = enable_step(workspace, ledger, &mut plan, disabled, current)?;
    plan.steps.extend(steps);
    Ok(plan)
}

/// `current` is the action that disabled the skill, with its paths updated for any renamed project.
pub(super) fn enable_step(
    workspace: &Workspace,
    ledger: &Ledger,
    plan: &mut Plan,
    disabled: &DisabledSkill,
    current: &Action,
) -> Result<Vec<Step>> {
    let path = &current.location.path;
    if current.change_of_folder().is_some() && !fs::holds_no_file(path) {
        let shown = workspace.env.shorten(path);
        return Err(refuse(format!(
            "something else is at {shown} now; move it first"
        )));
    }
    let reversal = Reversal {
        workspace,
        ledger,
        action: current,
    };
    let mut step = reversal.step(plan)?;
    step.action.effects = vec![Effect::Expect];
    let old = &disabled.action;
    if old.location.path == *path {
        return Ok(vec![step]);
    }
    // It keeps its lineage, and so its trust.
    step.action.identity.anchors = lineage::identify(workspace, ledger, &current.location).anchors;
    let effects = vec![Effect::Vacate];
    let vacated = Action::new(
        &old.name,
        old.identity.clone(),
        old.location.clone(),
        effects,
    );
    Ok(vec![step, Step::recording(vacated)])
}
