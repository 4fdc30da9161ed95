//! Restore: brings back an earlier version of a skill.

use super::{obstacles, reject};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::{Code, Result};
use crate::intake::proposals::{Draft, Origin};
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Action, Effect, Kind};
use crate::txn::plan::{Plan, Step};

/// A trusted version is written at once; any other goes through the queue. `entry` is the skill
/// as it is now, if it is in the catalog, and `action` is a decision that knew the version.
pub fn restore(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: Option<&Entry>,
    action: &Action,
    version: Digest,
) -> Result<Plan> {
    if entry.and_then(Entry::on_disk) == Some(version) {
        return Err(Code::Refused.because(format!(
            "version {} is what is on disk already",
            version.short()
        )));
    }
    let level = ledger.lineage(&action.identity.lineage).level_of(version);
    let Some((entry, level)) = entry
        .filter(|entry| entry.status.is_on_disk() || entry.status == Status::Missing)
        .zip(level)
    else {
        let action = Action {
            location: entry
                .map_or(&action.location, |entry| &entry.installation.location)
                .clone(),
            ..action.clone()
        };
        return propose_version(
            workspace,
            ledger,
            &action,
            version,
            "restored from the history".into(),
        );
    };
    let is_homeless = !entry.path().parent().is_some_and(std::path::Path::is_dir);
    if let Some(obstacle) = is_homeless
        .then(|| "the folder above it is not there".into())
        .or_else(|| obstacles::against_writing(workspace, &entry.installation))
    {
        return Err(
            Code::Refused.because(format!("{} cannot be restored: {obstacle}", entry.name()))
        );
    }
    let mut plan = Plan::new(Kind::Restore, format!("Restore {}", entry.name()), ledger);
    let write = reject::restoration(workspace, &mut plan, entry, version)?;
    let digest = version;
    let mut step = Step::on(entry, vec![Effect::Trust { digest, level }]);
    if entry.status == Status::Missing {
        step = step.on_disk_now(workspace, &entry.state);
    }
    plan.steps.push(step.writing(write));
    Ok(plan)
}

/// Queues an earlier version as a proposal.
pub(super) fn propose_version(
    workspace: &Workspace,
    ledger: &Ledger,
    action: &Action,
    version: Digest,
    reason: String,
) -> Result<Plan> {
    let origin = Origin {
        by: workspace.env.user().into(),
        reason,
        source: "the history".into(),
    };
    let snapshot = workspace.store.snapshot(version)?.own_part();
    if let Some(cause) = snapshot.why_incomplete() {
        return Err(Code::Refused.because(format!(
            "that version was not stored whole, because {cause}; its folder is under {}",
            workspace.store.kept("").display()
        )));
    }
    let mut plan = Plan::new(
        Kind::Restore,
        format!("Propose an earlier {}", action.name),
        ledger,
    );
    plan.say(format!("Queues version {} as a proposal, where you can see what it would replace. Nothing on disk changes.", version.short()));
    let kept = action
        .written
        .as_ref()
        .and_then(|written| written.kept.as_ref())
        .map(|name| workspace.store.kept(ledger.kept_as(name)).join(".git"));
    if let Some(repository) = kept.filter(|repository| repository.exists()) {
        plan.warnings.push(format!(
            "A version has no .git. The skill's own is kept at {}.",
            repository.display()
        ));
    }
    plan.proposals
        .push(Draft::new(action.location.clone(), snapshot, &origin));
    Ok(plan)
}
