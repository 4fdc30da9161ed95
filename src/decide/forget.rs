//! Forget: drops the trusted skills of a root that was deleted or unmounted for good.

use std::path::Path;

use crate::catalog::{Workspace, renamed_projects};
use crate::error::{Code, Result};
use crate::store::Ledger;
use crate::store::records::{Action, Effect, Identity, Kind};
use crate::text::human;
use crate::tree::Location;
use crate::txn::plan::{Plan, Step};

/// `folder` is the root, or any folder above it.
pub fn forget(workspace: &Workspace, ledger: &Ledger, folder: &Path) -> Result<Plan> {
    let root = workspace.root_at(workspace.env.absolute(folder));
    let shown = workspace.env.shorten(&root.path);
    if root.path.read_dir().is_ok() {
        return Err(Code::Refused.because(format!(
            "{shown} is there; to forget a skill that is missing from it, approve that"
        )));
    }
    let mut plan = Plan::new(Kind::Forget, format!("Forget {shown}"), ledger);
    // A skill that was only linked into the root may still be in another.
    let is_gone = |location: &Location| {
        root.holds(&location.path) || (root.holds(&location.route) && !location.path.exists())
    };
    let mut forget = |name: &str, lineage: &str, location: &Location| {
        let identity = Identity {
            lineage: lineage.into(),
            anchors: Vec::new(),
        };
        let action = Action::new(name, identity, location.clone(), vec![Effect::Forget]);
        plan.steps.push(Step::recording(action));
    };
    for (id, lineage) in &ledger.lineages {
        let locations = lineage.locations.iter();
        for location in locations.filter(|location| is_gone(location) || location.root == root.path)
        {
            forget(&lineage.name, id, location);
        }
    }
    let mut disabled = Vec::new();
    for action in ledger.disabled.iter().map(|disabled| &disabled.action) {
        let current = renamed_projects::with_current_paths(workspace, action);
        if is_gone(&current.as_ref().unwrap_or(action).location) {
            forget(&action.name, &action.identity.lineage, &action.location);
            disabled.push(&action.name);
        }
    }

    let config = workspace.env.shorten(&workspace.env.config_file);
    let is_configured = workspace.config.roots.contains(&root.path);
    let advice = is_configured.then(|| format!("Take it out of `roots` in {config}"));
    if plan.steps.is_empty() {
        let advice =
            advice.unwrap_or("`skillvet list` shows the roots that are unavailable".into());
        return Err(Code::NotFound.because(format!("no skill is expected in {shown}. {advice}")));
    }
    plan.say(format!(
        "No longer expects {} there: {}. If they come back they will be new.",
        human::count(plan.steps.len(), "skill"),
        human::some_of(plan.actions().map(|action| &action.name), 12)
    ));
    if !disabled.is_empty() {
        plan.warn(format!(
            "These are disabled, and `gc --drop-history` will then delete their only copy: {}.",
            human::some_of(disabled, 12)
        ));
    }
    plan.warnings.extend(advice.map(|advice| advice + " too."));
    Ok(plan)
}
