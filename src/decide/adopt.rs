//! Adopt: trusts skills whose content is trusted at another path, or approved in a lock.

use std::collections::BTreeMap;

use super::common::checks::why_not_in_bulk;
use crate::catalog::{Entry, Status, Workspace};
use crate::item::ItemKind;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind, Level};
use crate::team::lock_approvals::Locks;
use crate::tree::Location;
use crate::txn::plan::{Plan, Step};

/// Carries trust over to skills whose exact bytes are trusted at another path.
pub fn adopt<'a>(ledger: &Ledger, entries: impl IntoIterator<Item = &'a Entry>) -> Plan {
    let mut plan = Plan::new(
        Kind::Adopt,
        "Adopt skills that are trusted elsewhere".into(),
        ledger,
    );
    let mut adopted = Vec::new();
    for entry in entries
        .into_iter()
        .filter(|entry| entry.status == Status::New)
    {
        let Some(((old_path, level), digest)) = entry.same_as.clone().zip(entry.digest()) else {
            continue;
        };
        if entry.rejection.is_some() {
            plan.skipped
                .push((entry.name().into(), "it was rejected before".into()));
            continue;
        }
        let mut step = Step::on(entry, vec![Effect::Trust { digest, level }]);
        // If it moved, rather than being copied, it keeps its history, acceptances and state marks.
        let was_there = |location: &&Location| location.path == old_path && !old_path.exists();
        if let Some((id, location)) = ledger
            .lineages
            .iter()
            .find_map(|(id, lineage)| Some((id, lineage.locations.iter().find(was_there)?)))
        {
            step.action.identity.lineage.clone_from(id);
            let mut vacated = step.clone().ignoring_disk();
            (vacated.action.location, vacated.action.effects) =
                (location.clone(), vec![Effect::Vacate]);
            plan.steps.push(vacated);
        }
        plan.steps.push(step);
        adopted.push(entry.kind());
    }
    plan.say(format!(
        "Trusts {} whose bytes you already trusted at another path. Nothing on disk changes.",
        ItemKind::tally(adopted)
    ));
    plan
}

/// Trusts the versions that a repository's lock approves, without claiming that this user read
/// them.
pub fn adopt_lock<'a>(
    workspace: &Workspace,
    ledger: &Ledger,
    entries: impl IntoIterator<Item = &'a Entry>,
) -> Plan {
    let mut plan = Plan::new(Kind::Adopt, "Adopt the repository's lock".into(), ledger);
    let mut locks = Locks::default();
    let mut names_by_claim: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for entry in entries {
        let Some((approval, digest)) = locks.approval_of(workspace, entry).zip(entry.digest())
        else {
            continue;
        };
        if let Some(reason) = why_not_in_bulk(entry) {
            plan.skipped.push((entry.name().into(), reason));
            continue;
        }
        let level = Level::Baseline;
        plan.steps
            .push(Step::on(entry, vec![Effect::Trust { digest, level }]));
        let names = names_by_claim.entry(approval.phrase()).or_default();
        names.push(entry.name());
    }
    plan.say(format!(
        "Trusts {} on the lock's word, marked as unread. Anyone who can commit here can write it.",
        ItemKind::tally(plan.actions().map(|action| action.location.kind))
    ));
    plan.warnings.extend(locks.warnings(workspace));
    for (claim, names) in names_by_claim {
        plan.say(format!("{}: {claim}.", names.join(", ")));
    }
    plan
}
