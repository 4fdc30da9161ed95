//! Plans for going back: undoing a decision, and restoring an earlier version.

use super::plan::{Content, Plan, Step, Write};
use super::proposals::{Draft, Origin};
use super::{garbage, obstacles, reject};
use crate::catalog::discover::Site;
use crate::catalog::{Entry, Status, Workspace, read_if_present};
use crate::error::{Code, Result};
use crate::snapshot::{Digest, Keep, Snapshot};
use crate::store::Ledger;
use crate::store::records::{Action, Decision, Effect, Kind, Written};
use crate::sys::fs;
use crate::text::human;

const DROPPED: &str = "its files were dropped by `skillvet gc --drop-history`";

/// The last decision here that still stands.
pub fn last_here<'l>(workspace: &Workspace, ledger: &'l Ledger) -> Result<&'l Decision> {
    ledger.standing().find(|decision| super::history::is_here(workspace, decision)).ok_or_else(|| Code::NotFound.because("there is no decision to undo in these roots; `skillvet log --all` lists the others"))
}

pub fn undo(workspace: &Workspace, ledger: &Ledger, id: i64) -> Result<Plan> {
    let decision = ledger.decision(id).ok_or_else(|| {
        Code::NotFound.because(format!(
            "there is no decision {id}; `skillvet log` lists them"
        ))
    })?;
    if let Some(undo) = ledger.undone_by(id) {
        return Err(Code::Refused.because(format!(
            "decision {id} was undone already; undo {undo} to redo it"
        )));
    }
    if garbage::undo_needs_dropped_files(workspace, ledger, id) {
        return Err(Code::Refused.because(format!("decision {id} cannot be undone: {DROPPED}")));
    }
    let mut plan = Plan::new(
        Kind::Undo,
        format!("Undo: {}", super::history::headline(decision)),
        ledger,
    );
    plan.undoes = Some(id);
    for action in decision.actions.iter().rev() {
        let reversed = Action {
            before: action.after,
            effects: Vec::new(),
            written: None,
            ..action.clone()
        };
        let mut step = Step {
            action: reversed,
            needs_same_disk: false,
            fresh: None,
            write: None,
        };
        if let Some(written) = &action.written {
            let live = read_if_present(&action.place.path, Keep::Scannable);
            let state = &ledger.lineage(&action.identity.lineage).state;
            if written.changed_folder && !is_as_left(workspace, action, live.as_ref(), state) {
                return offer_instead(workspace, ledger, decision, action);
            }
            (step.action.before, step.needs_same_disk) = (live.map(|live| live.digest()), true);
            step.write = Some(Write {
                state: state.clone(),
                ..reversal(workspace, &mut plan, action, written)?
            });
        }
        plan.steps.push(step);
    }
    if plan.consequences.is_empty() {
        plan.say("Takes the decision back. Nothing on disk changes.");
    }
    for effect in decision.effects() {
        match effect {
            Effect::Close { .. } => plan.say("The proposal is open again."),
            Effect::Note { file } => {
                plan.say(format!("The note {} stays.", workspace.env.shorten(file)))
            }
            _ => {}
        }
    }
    Ok(plan)
}

fn is_as_left(
    workspace: &Workspace,
    action: &Action,
    live: Option<&Snapshot>,
    state: &[String],
) -> bool {
    match (live, action.after) {
        (None, None) => !fs::is_present(&action.place.path),
        (Some(live), Some(after)) => {
            let left = || workspace.store.snapshot(after, Keep::Scannable).ok();
            live.digest() == after
                || (!state.is_empty()
                    && left().is_some_and(|left| {
                        left.without(state).digest() == live.without(state).digest()
                    }))
        }
        _ => false,
    }
}

pub(super) fn reversal(
    workspace: &Workspace,
    plan: &mut Plan,
    action: &Action,
    written: &Written,
) -> Result<Write> {
    let place = &action.place;
    let shown = workspace.env.shorten(&place.path);
    let refuse = |why: String| {
        Err(Code::Refused.because(format!(
            "{} cannot be put back as it was: {why}",
            action.name
        )))
    };
    let content = match written.kept.as_ref().map(|name| workspace.store.kept(name)) {
        _ if !written.changed_folder => Content::Unchanged,
        Some(kept) if !kept.is_dir() => {
            let stored = (action.before).filter(|before| !workspace.store.has_dropped(*before));
            return refuse(stored.map_or(DROPPED.into(), |version| {
                format!(
                    "the kept folder {} is gone, but `skillvet restore {} {}` still has its files",
                    workspace.env.shorten(&kept),
                    action.name,
                    version.short()
                )
            }));
        }
        Some(_) if !place.path.parent().is_some_and(std::path::Path::is_dir) => {
            return refuse(format!(
                "the folder above {shown} is not there; mount or create it first"
            ));
        }
        Some(kept) => {
            plan.say(format!(
                "Puts {shown} back as it was before, so agents load that version again."
            ));
            let version = read_if_present(&kept, Keep::Scannable);
            plan.warnings.extend(obstacles::checkout_warning(
                workspace,
                &place.path,
                version.as_ref(),
            ));
            Content::Kept(kept)
        }
        None => {
            if let Some(obstacle) = obstacles::against_moving(workspace, &place.path) {
                return refuse(obstacle);
            }
            plan.say(format!("Takes {shown} out again. It is kept."));
            plan.warnings
                .extend(obstacles::checkout_warning(workspace, &place.path, None));
            Content::Removed
        }
    };
    if let Some(obstacle) =
        obstacles::against_writing(workspace, &Site::at(workspace, place.clone()))
            .filter(|_| written.changed_folder)
    {
        return refuse(obstacle);
    }
    let link: Vec<_> = written
        .unlinked
        .iter()
        .filter(|link| std::fs::read_link(&link.path).ok().as_ref() != Some(&link.target))
        .cloned()
        .collect();
    if let Some(taken) = link.iter().find(|link| fs::is_present(&link.path)) {
        return refuse(format!(
            "something else is at {} now; move it first",
            workspace.env.shorten(&taken.path)
        ));
    }
    if !link.is_empty() {
        plan.say(format!("Makes {} again.", human::count(link.len(), "link")));
    }
    let unlink = written
        .linked
        .iter()
        .filter(|link| fs::is_present(&link.path))
        .cloned()
        .collect();
    Ok(Write {
        content,
        link,
        unlink,
        ..Write::default()
    })
}

/// Undo never overwrites later work, so the old version goes through the queue.
fn offer_instead(
    workspace: &Workspace,
    ledger: &Ledger,
    decision: &Decision,
    action: &Action,
) -> Result<Plan> {
    let Some(before) = action.before else {
        return Err(Code::Refused.because(format!("{} has changed since that decision, and undoing it would remove later work. Reject the skill to take it out", action.name)));
    };
    let mut plan = offer(
        workspace,
        ledger,
        action,
        before,
        format!("the version from before decision {}", decision.id),
    )?;
    plan.warnings.push(format!(
        "{} has changed since, so the decision cannot simply be undone.",
        action.name
    ));
    Ok(plan)
}

fn offer(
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
    let snapshot = workspace.store.snapshot(version, Keep::All)?.own_part();
    if let Some(gap) = snapshot.gap() {
        return Err(Code::Refused.because(format!(
            "that version was not stored whole, because {gap}; its folder is under {}",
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
        .map(|name| workspace.store.kept(name).join(".git"));
    if let Some(repository) = kept.filter(|repository| repository.exists()) {
        plan.warnings.push(format!(
            "A version has no .git. The skill's own is kept at {}.",
            repository.display()
        ));
    }
    plan.offers
        .push(Draft::new(action.place.clone(), snapshot, &origin));
    Ok(plan)
}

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
            place: entry
                .map_or(&action.place, |entry| &entry.site.place)
                .clone(),
            ..action.clone()
        };
        return offer(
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
        .or_else(|| obstacles::against_writing(workspace, &entry.site))
    {
        return Err(
            Code::Refused.because(format!("{} cannot be restored: {obstacle}", entry.name()))
        );
    }
    let mut plan = Plan::new(Kind::Restore, format!("Restore {}", entry.name()), ledger);
    let write = reject::restoration(workspace, &mut plan, entry, version)?;
    let mut step = Step {
        write: Some(write),
        ..Step::on(
            entry,
            vec![Effect::Trust {
                digest: version,
                level,
            }],
        )
    };
    if entry.status == Status::Missing {
        step.action.before =
            read_if_present(entry.path(), Keep::Scannable).map(|leftover| leftover.digest());
    }
    plan.steps.push(step);
    Ok(plan)
}
