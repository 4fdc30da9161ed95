//! Turns a request into plans, for the dialog to show. It runs on a worker.

use std::path::Path;

use super::request::{Batch, Request};
use crate::catalog::{Entry, Status, Workspace};
use crate::decide::{self, Choices, bulk, forget, pair, restore, roles, undo};
use crate::error::{Code, Result};
use crate::review::change::Change;
use crate::review::progress::{self, ReadMarks};
use crate::review::{Fact, Listing, brief, new_skill_advice, rounds};
use crate::txn::Plan;

/// A request with its plans worked out.
pub struct Prepared {
    pub request: Request,
    pub plans: Vec<Plan>,
    /// The queue item that each plan decides on, if the plans are about queue items.
    pub items: Vec<Entry>,
    /// Names that are left out, with the reason.
    pub skipped: Vec<(String, String)>,
    /// One for each approval.
    pub cautions: Vec<Cautions>,
    /// For a new skill.
    pub advice: Vec<Fact>,
}

/// What to know before approving one item.
pub struct Cautions {
    pub warnings: Vec<Fact>,
    pub file_count: usize,
    /// The files that were never on screen, and their lines to read.
    pub unread: Vec<(String, usize)>,
}

pub fn prepare(
    workspace: &Workspace,
    listing: &Listing,
    request: Request,
    marks: ReadMarks,
) -> Result<Prepared> {
    let mut changes = Vec::new();
    let mut prepared = plan(workspace, listing, request, &mut changes)?;
    add_cautions(workspace, &mut prepared, &changes, marks);
    Ok(prepared)
}

/// Also marks what is unread in the plans, for the history.
fn add_cautions(
    workspace: &Workspace,
    prepared: &mut Prepared,
    changes: &[Change],
    mut marks: ReadMarks,
) {
    marks.0.extend(progress::load(
        workspace,
        changes.iter().flat_map(|change| &change.files),
    ));
    for (entry, change) in prepared.items.iter().zip(changes) {
        marks
            .0
            .extend(rounds::marks_earned(workspace, entry, change, &marks));
    }
    for (index, unread) in marks.unread(changes).into_iter().enumerate() {
        let (entry, change) = (&prepared.items[index], &changes[index]);
        let holders: Vec<&Path> = unread
            .iter()
            .map(|file| entry.item_with(&file.path).0.path())
            .collect();
        for action in prepared.plans[index]
            .steps
            .iter_mut()
            .map(|step| &mut step.action)
        {
            let is_about_it = holders.contains(&&*action.location.path) || !entry.is_group();
            action.is_unread = !unread.is_empty() && is_about_it && action.trusts().is_some();
        }
        prepared.cautions.push(Cautions {
            warnings: brief::warnings(workspace, entry, change),
            file_count: change.files.len(),
            unread: unread
                .iter()
                .map(|file| (file.path.clone(), file.lines_to_read()))
                .collect(),
        });
    }
}

/// `changes` gets what each approval would trust.
fn plan(
    workspace: &Workspace,
    listing: &Listing,
    request: Request,
    changes: &mut Vec<Change>,
) -> Result<Prepared> {
    let ledger = &listing.ledger;
    let mut prepared = Prepared {
        request: request.clone(),
        plans: Vec::new(),
        items: Vec::new(),
        skipped: Vec::new(),
        cautions: Vec::new(),
        advice: Vec::new(),
    };
    let plan = match &request {
        Request::Approve(entry, _) if entry.status == Status::Unavailable => {
            forget::forget(workspace, ledger, &entry.installation.location.root)?
        }
        Request::Approve(entry, choices) => {
            let (plan, change) = approve(workspace, listing, entry, choices)?;
            changes.push(change);
            let is_newcomer = matches!(entry.status, Status::New | Status::Proposed)
                && entry.trusted.is_none()
                && entry.renamed_from().is_none();
            if is_newcomer && entry.kind().is_skill() && choices.into.is_none() {
                prepared.advice = new_skill_advice::facts(entry, &listing.entries);
            }
            plan
        }
        Request::ApproveAll(items) => {
            for (choices, entry) in items {
                match approve_in_bulk(workspace, listing, entry, choices) {
                    Ok((plan, change)) => changes
                        .extend(add_or_skip(&mut prepared, entry, Ok(plan)).then_some(change)),
                    Err(reason) => _ = add_or_skip(&mut prepared, entry, Err(reason)),
                }
            }
            return Ok(prepared);
        }
        Request::RejectAll(entries) => {
            for entry in entries {
                let planned = decide::reject(workspace, ledger, entry);
                let planned =
                    planned.and_then(|plan| plan.check_is_possible_in(workspace).map(|()| plan));
                add_or_skip(&mut prepared, entry, planned.map_err(|error| error.message));
            }
            return Ok(prepared);
        }
        Request::Reject(entry) => decide::reject(workspace, ledger, entry)?,
        Request::Revise(entry, comments) => decide::revise(ledger, entry, comments.clone())?,
        Request::TogglePairing(entry) if entry.paired_until.is_some() => pair::end(ledger, entry)?,
        Request::TogglePairing(entry) => pair::start(ledger, entry, pair::DEFAULT_MINUTES)?,
        Request::RenameFolder(entry) => decide::rename_folder(workspace, ledger, entry)?,
        Request::DisableAll(entries) => {
            let plan = decide::disable_all(workspace, ledger, entries);
            if plan.is_empty() && !plan.warnings.is_empty() {
                return Err(Code::Refused.because(plan.warnings.join(" ").trim_end_matches('.')));
            }
            plan
        }
        Request::Note(entry) => decide::save_as_note(workspace, ledger, entry)?,
        Request::Fix(entry) => {
            let plan = decide::fix(workspace, ledger, [&**entry])?;
            match plan.warnings.first().filter(|_| plan.is_empty()) {
                Some(obstacle) => return Err(Code::Refused.because(obstacle.trim_end_matches('.'))),
                None => plan,
            }
        }
        Request::Disable(entry) => decide::disable(workspace, ledger, entry)?,
        Request::Enable(entry) => decide::enable(workspace, ledger, entry)?,
        Request::Move(entry, root) => decide::move_to_root(workspace, ledger, entry, root)?,
        Request::SaveRole(name, skills) => {
            roles::save(workspace, ledger, &listing.entries, name, skills.clone())?
        }
        Request::SwitchRole(name) => {
            roles::switch(workspace, ledger, &listing.entries, name.as_deref())?
        }
        Request::Baseline(batch) => trust_whole(batch, |entries| decide::baseline(ledger, entries)),
        Request::Adopt(batch) => trust_whole(batch, |entries| decide::adopt(ledger, entries)),
        Request::AdoptLock(batch) => trust_whole(batch, |entries| {
            decide::adopt_lock(workspace, ledger, entries)
        }),
        Request::Accept(entry, finding) => decide::accept(ledger, entry, &[finding])?,
        Request::ToggleState(entry, path) => {
            let is_marked = (entry.state.iter()).any(|marked| marked == path.trim_end_matches('/'));
            decide::set_state(workspace, ledger, entry, path, !is_marked)?
        }
        Request::Undo(id) => {
            // The listing may not have caught up with a decision made a moment ago.
            let ledger = workspace.store.ledger()?;
            let id = match id {
                Some(id) => *id,
                None => undo::last_here(workspace, &ledger)?.id,
            };
            undo::undo(workspace, &ledger, id)?
        }
        Request::Restore(action, version) => {
            let is_the_skill = |entry: &&Entry| {
                entry.identity.lineage == action.identity.lineage
                    && entry.status != Status::Proposed
            };
            let entry = listing.entries.iter().find(is_the_skill);
            restore::restore(workspace, ledger, entry, action, *version)?
        }
    };
    plan.check_is_possible_in(workspace)?;
    // A repaired item stays in the queue.
    if !matches!(request, Request::Fix(_)) {
        prepared.items.extend(request.entry().cloned());
    }
    prepared.skipped.clone_from(&plan.skipped);
    if !plan.is_empty() {
        prepared.plans.push(plan);
    }
    Ok(prepared)
}

/// Returns whether the plan was added.
fn add_or_skip(prepared: &mut Prepared, entry: &Entry, planned: Result<Plan, String>) -> bool {
    let reason = match planned {
        Ok(plan)
            if prepared
                .plans
                .iter()
                .any(|other| bulk::overlap(other, &plan)) =>
        {
            "another marked item is about the same folder".into()
        }
        Ok(plan) => {
            prepared.plans.push(plan);
            prepared.items.push(entry.clone());
            return true;
        }
        Err(reason) => reason,
    };
    prepared.skipped.push((entry.name().into(), reason));
    false
}

fn approve(
    workspace: &Workspace,
    listing: &Listing,
    entry: &Entry,
    choices: &Choices,
) -> Result<(Plan, Change)> {
    let plan = decide::approve(workspace, &listing.ledger, entry, choices)?;
    Ok((plan, Change::of(workspace, &listing.ledger, entry)?))
}

/// The error is why the item is skipped.
fn approve_in_bulk(
    workspace: &Workspace,
    listing: &Listing,
    entry: &Entry,
    choices: &Choices,
) -> Result<(Plan, Change), String> {
    if let Some(reason) = decide::why_not_in_bulk(entry) {
        return Err(reason);
    }
    let (plan, change) =
        approve(workspace, listing, entry, choices).map_err(|error| error.message)?;
    plan.check_is_possible_in(workspace)
        .map_err(|error| error.message)?;
    match plan.confirmation {
        Some(_) => Err("it has a high finding without what you left out".into()),
        None => Ok((plan, change)),
    }
}

/// Skips items with left-out hunks, since `trust` can only take an item whole.
fn trust_whole(batch: &Batch, trust: impl Fn(&[Entry]) -> Plan) -> Plan {
    let mut plan = trust(&batch.whole);
    for entry in &batch.in_part {
        if !trust(std::slice::from_ref(entry)).is_empty() {
            let reason = "you left parts of it out, and this trusts only whole skills";
            plan.skipped.push((entry.name().into(), reason.into()));
        }
    }
    plan
}
