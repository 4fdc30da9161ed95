//! Undo: reverses a decision on the skill as it is now, so later commits and state files stay.

use std::path::Path;
use std::sync::Arc;

use super::{obstacles, restore};
use crate::catalog::{Installation, Workspace, moved};
use crate::error::{Code, Error, Result};
use crate::snapshot::{self, Snapshot};
use crate::store::records::{Action, Decision, Effect, Kind, Written};
use crate::store::{Ledger, STAGE_PREFIX};
use crate::sys::fs;
use crate::text::human;
use crate::tree::read_if_present;
use crate::txn::garbage;
use crate::txn::plan::{Content, Kept, Plan, Step, Write};

const DROPPED: &str = "its files were dropped by `skillvet gc --drop-history`";

/// The last decision about the current roots that has not been undone.
pub fn last_here<'l>(workspace: &Workspace, ledger: &'l Ledger) -> Result<&'l Decision> {
    ledger.standing().find(|decision| crate::catalog::is_here(workspace, decision)).ok_or_else(|| Code::NotFound.because("there is no decision to undo in these roots; `skillvet log --all` lists the others"))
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
        format!("Undo: {}", crate::store::headline(decision)),
        ledger,
    );
    plan.undoes = Some(id);
    let today = |action: &Action| moved::follow(workspace, action).unwrap_or(action.clone());
    let actions: Vec<Action> = decision.actions.iter().rev().map(today).collect();
    if let Some(action) = (actions.iter()).find(|one| would_cost_later_work(workspace, ledger, one))
    {
        return propose_instead(workspace, ledger, decision, action);
    }
    if let Some(action) = was_trusted_since_enabled(ledger, decision) {
        return Err(Code::Refused.because(format!(
            "{} was approved after it was enabled; use `skillvet disable` to set it aside again",
            action.name
        )));
    }
    let has_moved = |action: &&Action| {
        (action.change_of_folder()).is_some_and(|written| written.moved_from.is_some())
    };
    let arrival = actions.iter().find(has_moved);
    for action in &actions {
        let reversal = Reversal {
            workspace,
            ledger,
            action,
        };
        let step = match arrival {
            Some(arrival) => reversal.of_move(&mut plan, arrival)?,
            None => reversal.step(&mut plan)?,
        };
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

/// Undoing the enable of a skill that was approved since would leave it missing, not disabled.
fn was_trusted_since_enabled<'d>(ledger: &Ledger, decision: &'d Decision) -> Option<&'d Action> {
    let is_trusted_later = |enabled: &&Action| {
        let later = ledger.standing().take_while(|later| later.id > decision.id);
        let mut actions = later.flat_map(|later| &later.actions);
        actions
            .any(|later| later.location.path == enabled.location.path && later.trusts().is_some())
    };
    let is_enabling =
        |action: &&Action| decision.kind != Kind::Move && action.effects.contains(&Effect::Expect);
    let mut enabled = decision.actions.iter().filter(is_enabling);
    enabled.find(is_trusted_later)
}

/// Whether undoing would overwrite later edits. A folder that was only moved or enabled goes back
/// with its edits.
fn would_cost_later_work(workspace: &Workspace, ledger: &Ledger, action: &Action) -> bool {
    let Some(written) = action.change_of_folder() else {
        return false;
    };
    let Some(after) = action.after else {
        return !fs::holds_no_file(&action.location.path);
    };
    let Some(live) = read_if_present(&action.location.path) else {
        return true;
    };
    let only_moved = written.moved_from.is_some() || action.effects.contains(&Effect::Expect);
    if live.digest() == after || (only_moved && !written.is_partial) {
        return false;
    }
    let state = &ledger.lineage(&action.identity.lineage).state;
    let left = workspace.store.snapshot(after);
    !left.is_ok_and(|left| left.without(state).digest() == live.without(state).digest())
}

/// Works out the step that reverses one action.
pub(super) struct Reversal<'a> {
    pub workspace: &'a Workspace,
    pub ledger: &'a Ledger,
    pub action: &'a Action,
}

impl Reversal<'_> {
    pub fn step(&self, plan: &mut Plan) -> Result<Step> {
        let mut step = self.of_links(plan)?;
        let (Some(written), Some(write)) = (self.action.change_of_folder(), &mut step.write) else {
            return Ok(step);
        };
        write.content = match &written.kept {
            Some(name) => self.bring_back(plan, name, written)?,
            None => self.take_out(plan, written)?,
        };
        if matches!(write.content, Content::Version(_)) {
            step.fresh = Some(Arc::default());
        }
        self.check_is_writable()?;
        Ok(step)
    }

    /// One of the two ends of a move; `arrival` is the action that brought the folder.
    fn of_move(&self, plan: &mut Plan, arrival: &Action) -> Result<Step> {
        let mut step = self.of_links(plan)?;
        let (folder, home) = (&arrival.location.path, &self.action.location.path);
        self.check_is_writable()?;
        let (Some(written), Some(write)) = (&arrival.written, &mut step.write) else {
            return Ok(step);
        };
        if home == folder {
            return Ok(step);
        }
        let [from, to] = [folder, home].map(|path| self.workspace.env.shorten(path));
        let obstacle = (!fs::holds_no_file(home))
            .then(|| format!("something else is at {to} now; move it first"))
            .or_else(|| obstacles::against_moving(self.workspace, folder))
            .or_else(|| obstacles::against_relocating(folder));
        if let Some(obstacle) = obstacle {
            return Err(self.cannot(obstacle));
        }
        self.check_has_parent()?;
        plan.say(format!(
            "Moves {from} back to {to}, with all that it holds now."
        ));
        (plan.warnings).extend(obstacles::checkout_warning(self.workspace, folder, None));
        write.from = Some(folder.clone());
        if let Some((name, before)) = written.kept.as_ref().zip(self.action.before) {
            write.content = Content::Reverted(before, self.kept(name, written)?);
        }
        Ok(step)
    }

    /// The step with its links reversed, and the folder left alone.
    fn of_links(&self, plan: &mut Plan) -> Result<Step> {
        let (action, workspace) = (self.action, self.workspace);
        let (identity, location) = (action.identity.clone(), action.location.clone());
        let step = Step::recording(Action {
            before: action.after,
            after: action.after,
            ..Action::new(&action.name, identity, location, Vec::new())
        });
        let Some(written) = &action.written else {
            return Ok(step);
        };
        let mut link = written.unlinked.clone();
        link.retain(|link| std::fs::read_link(&link.path).ok().as_ref() != Some(&link.target));
        if let Some(taken) = link.iter().find(|link| fs::is_present(&link.path)) {
            let shown = workspace.env.shorten(&taken.path);
            return Err(self.cannot(format!("something else is at {shown} now; move it first")));
        }
        if !link.is_empty() {
            plan.say(format!("Makes {} again.", human::count(link.len(), "link")));
        }
        let mut unlink = written.linked.clone();
        unlink.retain(|link| fs::is_present(&link.path));
        let state = self.state().to_vec();
        Ok(step.on_disk_now(workspace, &state).writing(Write {
            link,
            unlink,
            state,
            ..Write::default()
        }))
    }

    fn bring_back(&self, plan: &mut Plan, name: &str, written: &Written) -> Result<Content> {
        let (action, workspace) = (self.action, self.workspace);
        let kept = self.kept(name, written)?;
        self.check_has_parent()?;
        let shown = workspace.env.shorten(&action.location.path);
        plan.say(format!(
            "Puts {shown} back as it was before, so agents load that version again."
        ));
        let stored = |digest| workspace.store.snapshot(digest).ok();
        let version = action.before.and_then(stored);
        let warning =
            obstacles::checkout_warning(workspace, &action.location.path, version.as_ref());
        plan.warnings.extend(warning);
        Ok(match action.before.filter(|_| action.after.is_some()) {
            Some(before) => Content::Reverted(before, kept),
            None => Content::Returned(kept),
        })
    }

    fn take_out(&self, plan: &mut Plan, written: &Written) -> Result<Content> {
        let (workspace, folder) = (self.workspace, &self.action.location.path);
        let shown = workspace.env.shorten(folder);
        (plan.warnings).extend(obstacles::checkout_warning(workspace, folder, None));
        let live = read_if_present(folder).unwrap_or_default();
        let mut by_products = live.disk.by_products.iter();
        let has_later_work = self.state().iter().any(|path| live.has(path))
            || by_products.any(|path| snapshot::base_name(path) == ".git");
        if written.returned.is_none() && has_later_work {
            plan.say(format!(
                "Takes the skill's files out of {shown}, and keeps them. Its state and .git stay."
            ));
            return Ok(Content::Version(Snapshot::default().digest()));
        }
        if let Some(obstacle) = obstacles::against_moving(workspace, folder) {
            return Err(self.cannot(obstacle));
        }
        plan.say(format!(
            "Takes {shown} out again, as it is now. It is kept."
        ));
        Ok(Content::Removed)
    }

    fn kept(&self, name: &str, written: &Written) -> Result<Kept> {
        let (action, store) = (self.action, &self.workspace.store);
        let name = self.ledger.kept_as(name);
        let in_store = store.kept(name);
        // Format 1 left a folder in its stage if it could not be moved on.
        let in_stage = (action.location.path.ancestors())
            .map(|above| above.join(format!("{STAGE_PREFIX}{name}/old")));
        let mut folders = [in_store.clone()].into_iter().chain(in_stage);
        if let Some(folder) = folders.find(|folder| fs::is_folder(folder)) {
            return Ok(Kept {
                name: name.into(),
                folder,
                is_partial: written.is_partial,
            });
        }
        let stored = action.before.filter(|before| !store.has_dropped(*before));
        Err(self.cannot(stored.map_or(DROPPED.into(), |version| {
            format!(
                "the kept folder {} is gone, but `skillvet restore {} {}` still has its files",
                self.workspace.env.shorten(&in_store),
                action.name,
                version.short()
            )
        })))
    }

    fn state(&self) -> &[String] {
        &self.ledger.lineage(&self.action.identity.lineage).state
    }

    fn check_has_parent(&self) -> Result<()> {
        let folder = &self.action.location.path;
        match folder.parent().is_some_and(Path::is_dir) {
            true => Ok(()),
            false => Err(self.cannot(format!(
                "the folder above {} is not there; mount or create it first",
                self.workspace.env.shorten(folder)
            ))),
        }
    }

    fn check_is_writable(&self) -> Result<()> {
        let installation = Installation::at(self.workspace, self.action.location.clone());
        let obstacle = obstacles::against_writing(self.workspace, &installation);
        obstacle.map_or(Ok(()), |obstacle| Err(self.cannot(obstacle)))
    }

    fn cannot(&self, why: String) -> Error {
        let name = &self.action.name;
        Code::Refused.because(format!("{name} cannot be put back as it was: {why}"))
    }
}

/// Undo never overwrites later work, so the old version goes through the queue.
fn propose_instead(
    workspace: &Workspace,
    ledger: &Ledger,
    decision: &Decision,
    action: &Action,
) -> Result<Plan> {
    let Some(before) = action.before else {
        return Err(Code::Refused.because(format!("{} has changed since that decision, and undoing it would remove later work. Reject the skill to take it out", action.name)));
    };
    let mut plan = restore::propose_version(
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
