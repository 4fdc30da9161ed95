//! Baseline: trusts every new item as it is, unread.

use super::common::checks::why_not_in_bulk;
use crate::catalog::{Entry, Status};
use crate::item::ItemKind;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind, Level};
use crate::txn::plan::{Plan, Step};

/// Trusts new items as found, without claiming that anyone read them.
pub fn baseline<'a>(ledger: &Ledger, entries: impl IntoIterator<Item = &'a Entry>) -> Plan {
    let mut plan = Plan::new(Kind::Baseline, "Trust what is already there".into(), ledger);
    for entry in entries
        .into_iter()
        .filter(|entry| entry.status == Status::New)
    {
        let (name, level) = (entry.name().into(), Level::Baseline);
        match (why_not_in_bulk(entry), entry.digest()) {
            (None, Some(digest)) => plan
                .steps
                .push(Step::on(entry, vec![Effect::Trust { digest, level }])),
            (reason, _) => plan.skipped.push((name, reason.unwrap_or_default())),
        }
    }
    plan.say(format!(
        "Trusts {} as found, marked as unread. Nothing on disk changes, and any \
             later change is queued.",
        ItemKind::tally(plan.actions().map(|action| action.location.kind))
    ));
    plan
}
