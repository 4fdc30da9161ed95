//! State: marks a path that a skill writes into itself, so that changes there need no review.

use std::path::Path;

use crate::catalog::{Entry, Workspace};
use crate::error::{Code, Result};
use crate::item::{self, Skill};
use crate::snapshot;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::{fs, names};
use crate::txn::plan::{Plan, Step};

pub fn set_state(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    path: &str,
    is_state: bool,
) -> Result<Plan> {
    // A shell completes the path from the working directory.
    let from_here = fs::real_location(&workspace.env.absolute(Path::new(path)));
    let inside = from_here.strip_prefix(entry.path()).map(names::to_text);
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
    let mut plan = Plan::new(Kind::State, format!("Review {path} again"), ledger);
    let effect = if is_state {
        check_can_be_state(workspace, entry, &path)?;
        plan.title = format!("Mark {path} as state");
        plan.say(
            "Changes there no longer queue the skill, unless they bring a new high \
             finding. It is still listed and scanned, and decisions leave it as it is.",
        );
        Effect::MarkState { path: path.clone() }
    } else {
        plan.say("Changes there queue the skill again.");
        Effect::UnmarkState { path: path.clone() }
    };
    if is_state && !workspace.snapshot_of(entry)?.has(&path) {
        plan.warn(format!("Nothing is at {path} yet; check the spelling."));
    }
    plan.steps
        .push(Step::on(entry, vec![effect]).ignoring_disk());
    Ok(plan)
}

fn check_can_be_state(workspace: &Workspace, entry: &Entry, path: &str) -> Result<()> {
    let refuse = |why: &str| Err(Code::Refused.because(format!("`{path}` cannot be state: {why}")));
    if entry.is_group() {
        return refuse("mark it in the part of the plugin that has it");
    }
    if !entry.status.is_on_disk() || entry.kind().is_file() {
        return refuse("only a skill or a plugin on disk writes into itself");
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
