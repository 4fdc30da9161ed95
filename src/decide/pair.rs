//! Pair: opens one skill for a while, so that a person and an agent can write it together.

use super::common::checks::{check_is_on_disk, check_is_skill_folder, refuse};
use crate::catalog::Entry;
use crate::clients::Scope;
use crate::error::Result;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys;
use crate::text::human;
use crate::txn::plan::{Plan, Step};

pub const DEFAULT_MINUTES: u16 = 60;

pub fn start(ledger: &Ledger, entry: &Entry, minutes: u16) -> Result<Plan> {
    check_is_on_disk(entry)?;
    check_is_skill_folder(entry, "opened for editing")?;
    if entry.installation.scope == Scope::Plugin {
        return Err(refuse(format!(
            "{} is in a client's cache; edit it in its plugin's source",
            entry.name()
        )));
    }
    let until = sys::now() + 60 * i64::from(minutes);
    let mut plan = Plan::new(
        Kind::Pair,
        format!("Open {} for editing", entry.name()),
        ledger,
    );
    plan.say(format!(
        "Until {}, agents may change and use it without asking, even in strict mode.",
        human::clock_time(until)
    ));
    plan.say("Nothing is trusted: afterwards you review the whole change once.");
    plan.steps
        .push(Step::on(entry, vec![Effect::Pair { until }]).ignoring_disk());
    Ok(plan)
}

pub fn end(ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    if entry.paired_until.is_none() {
        return Err(refuse(format!("{} is not open for editing", entry.name())));
    }
    let mut plan = Plan::new(
        Kind::Pair,
        format!("End the editing of {}", entry.name()),
        ledger,
    );
    plan.say("Whatever changed now waits for your review.");
    plan.steps
        .push(Step::on(entry, vec![Effect::Pair { until: 0 }]).ignoring_disk());
    Ok(plan)
}
