//! Plans for what a reviewer notes about a skill: accepted findings, and paths that are its state.

use crate::catalog::{Entry, Workspace};
use crate::error::{Code, Result};
use crate::item::{self, Skill};
use crate::scan::{Category, Finding};
use crate::snapshot;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::txn::plan::{Plan, Step};

pub fn accept(ledger: &Ledger, entry: &Entry, findings: &[&Finding]) -> Result<Plan> {
    if findings
        .iter()
        .any(|finding| finding.category == Category::Catalog)
    {
        return Err(Code::Refused.because("a finding across skills has no text to accept; rename one of them, or lower the rule under [severity]"));
    }
    let open: Vec<&&Finding> = findings
        .iter()
        .filter(|finding| finding.accepted.is_none())
        .collect();
    if open.is_empty() {
        return Err(Code::Refused
            .because("that finding is accepted already; undo that decision to take it back"));
    }
    let mut plan = Plan::new(
        Kind::Accept,
        format!("Accept a finding in {}", entry.name()),
        ledger,
    );
    plan.warnings.extend(open.iter().map(|finding| {
        format!(
            "{} at {}: {}",
            finding.severity.name(),
            finding.location(),
            finding.message
        )
    }));
    plan.say("It stops counting towards the verdict for as long as the text that it points at is unchanged.");
    let effects = open.iter().map(|finding| Effect::Accept {
        finding: finding.id.clone(),
        rule: finding.rule.clone(),
    });
    plan.steps
        .push(Step::on(entry, effects.collect()).whatever_the_disk());
    Ok(plan)
}

pub fn set_state(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    path: &str,
    is_state: bool,
) -> Result<Plan> {
    // A shell completes the path from the working directory.
    let from_here =
        crate::sys::fs::real_location(&workspace.env.absolute(std::path::Path::new(path)));
    let inside = from_here
        .strip_prefix(entry.path())
        .map(crate::sys::names::to_text);
    let path = inside
        .as_deref()
        .unwrap_or(path)
        .trim()
        .trim_start_matches("./")
        .trim_end_matches('/')
        .to_owned();
    if entry.state.contains(&path) == is_state {
        return Err(Code::Refused.because(format!(
            "`{path}` is {} marked as state",
            if is_state { "already" } else { "not" }
        )));
    }
    let (effect, title, consequence) = if !is_state {
        (
            Effect::UnmarkState { path: path.clone() },
            format!("Review {path} again"),
            "Changes there queue the skill again.",
        )
    } else {
        check_can_be_state(workspace, entry, &path)?;
        let consequence = "Changes there no longer queue the skill, unless they bring a new high finding. It is still listed and scanned, and decisions leave it as it is.";
        (
            Effect::MarkState { path: path.clone() },
            format!("Mark {path} as state"),
            consequence,
        )
    };
    let mut plan = Plan::new(Kind::State, title, ledger);
    plan.say(consequence);
    if is_state && !workspace.snapshot_of(entry)?.has(&path) {
        plan.warnings
            .push(format!("Nothing is at {path} yet; check the spelling."));
    }
    plan.steps
        .push(Step::on(entry, vec![effect]).whatever_the_disk());
    Ok(plan)
}

fn check_can_be_state(workspace: &Workspace, entry: &Entry, path: &str) -> Result<()> {
    let refuse = |why: &str| Err(Code::Refused.because(format!("`{path}` cannot be state: {why}")));
    if !entry.status.is_on_disk() {
        return refuse("only a skill on disk writes into itself");
    }
    if path.contains('*') || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return refuse("name one file or folder inside the skill, without wildcards");
    }
    let snapshot = workspace.snapshot_of(entry)?;
    let instructions = snapshot.resolve(&Skill::parse(&snapshot).main_file);
    if item::is_main_file(path) || instructions.is_some_and(|real| snapshot::is_within(&real, path))
    {
        return refuse("SKILL.md is always reviewed");
    }
    match snapshot.link_over(path).filter(|link| *link != path) {
        Some(link) => refuse(&format!("it lies behind the link {link}; mark the link")),
        None => Ok(()),
    }
}
