//! Restore: brings back an earlier version of a skill.

use super::common::checks::{self, cannot_be, refuse};
use super::common::writes::restore_write;
use crate::catalog::{Entry, Status, Workspace};
use crate::error::Result;
use crate::intake::proposals::{Draft, Proposer};
use crate::item::ItemKind;
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Action, Effect, Kind};
use crate::txn::plan::{Plan, Step};

/// A trusted version is written at once; any other goes through the queue. `entry` is the skill
/// as it is now, if it is in the catalog, and `action` is any action that refers to the version.
pub fn restore(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: Option<&Entry>,
    action: &Action,
    version: Digest,
) -> Result<Plan> {
    if entry.and_then(Entry::on_disk) == Some(version) {
        return Err(refuse(format!(
            "version {} is what is on disk already",
            version.short()
        )));
    }
    let level = ledger.lineage(&action.identity.lineage).level_of(version);
    let Some((entry, level)) = entry
        .filter(|entry| entry.status.is_on_disk() || entry.status == Status::Missing)
        .zip(level)
    else {
        let mut action = action.clone();
        if let Some(entry) = entry {
            action.location = entry.location().clone();
        }
        let reason = "restored from the history".into();
        return propose_version(workspace, ledger, &action, version, reason);
    };
    let lacks_parent = !entry.path().parent().is_some_and(std::path::Path::is_dir);
    if let Some(obstacle) = lacks_parent
        .then(|| "the folder above it is not there".into())
        .or_else(|| checks::why_not_writable(workspace, &entry.installation))
    {
        return Err(cannot_be(entry, "restored", obstacle));
    }
    let mut plan = Plan::new(Kind::Restore, format!("Restore {}", entry.name()), ledger);
    let write = restore_write(workspace, &mut plan, entry, version)?;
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
    if matches!(action.location.kind, ItemKind::Plugin | ItemKind::Config) {
        let (name, kind) = (&action.name, action.location.kind.name());
        return Err(refuse(format!(
            "skillvet does not write an earlier version of the {kind} {name}; `skillvet diff --between` shows it"
        )));
    }
    let proposer = Proposer {
        by: workspace.env.user().into(),
        reason,
        source: "the history".into(),
    };
    let snapshot = workspace.store.snapshot(version)?.without_link_targets();
    if let Some(cause) = snapshot.why_incomplete() {
        return Err(refuse(format!(
            "that version was not stored whole, because {cause}; its folder is under {}",
            workspace.store.kept("").display()
        )));
    }
    let mut plan = Plan::new(
        Kind::Restore,
        format!("Propose an earlier {}", action.name),
        ledger,
    );
    plan.say(format!(
        "Queues version {} as a proposal, where you can see what it would replace. \
             Nothing on disk changes.",
        version.short()
    ));
    let kept = action
        .kept()
        .map(|name| workspace.store.kept(ledger.kept_as(name)).join(".git"));
    if let Some(repository) = kept.filter(|repository| repository.exists()) {
        plan.warn(format!(
            "A version has no .git. The skill's own is kept at {}.",
            repository.display()
        ));
    }
    plan.proposals
        .push(Draft::new(action.location.clone(), snapshot, &proposer));
    Ok(plan)
}
