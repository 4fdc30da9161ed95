//! Accept: stops a finding from counting toward the verdict.

use super::common::checks::finding_warning;
use crate::catalog::Entry;
use crate::error::{Code, Result};
use crate::scan::{Category, Finding};
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::txn::plan::{Plan, Step};

pub fn accept(ledger: &Ledger, entry: &Entry, findings: &[&Finding]) -> Result<Plan> {
    if findings
        .iter()
        .any(|finding| finding.category == Category::Catalog)
    {
        return Err(Code::Refused.because(
            "a finding across skills has no text to accept; rename one of them, or lower \
             the rule under [severity]",
        ));
    }
    let open: Vec<&&Finding> = findings
        .iter()
        .filter(|finding| finding.accepted.is_none())
        .collect();
    if open.is_empty() {
        return Err(Code::Refused
            .because("that finding is accepted already; undo that decision to take it back"));
    }
    // A group's findings belong to its parts.
    let (entry, _) = entry.item_with(&open[0].file);
    if open
        .iter()
        .any(|finding| entry.report.findings.iter().all(|own| own.id != finding.id))
    {
        return Err(Code::Refused
            .because("those findings are in several parts of the plugin; accept them in each"));
    }
    let mut plan = Plan::new(
        Kind::Accept,
        format!("Accept a finding in {}", entry.name()),
        ledger,
    );
    plan.warnings
        .extend(open.iter().map(|finding| finding_warning(finding)));
    plan.say(
        "It stops counting towards the verdict for as long as the text that it \
             points at is unchanged.",
    );
    let effects = open.iter().map(|finding| Effect::Accept {
        finding: finding.id.clone(),
        rule: finding.rule.clone(),
    });
    plan.steps
        .push(Step::on(entry, effects.collect()).ignoring_disk());
    Ok(plan)
}
