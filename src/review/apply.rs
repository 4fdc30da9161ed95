//! Carries a plan out: check, stage, swap, record, clear up. Any failure puts everything back.

use std::io::Write as _;
use std::path::Path;

use super::plan::{Content, Plan, Step, Write};
use super::proposals::{self, Receipt};
use super::{history, journal, stage};
use crate::catalog::{Workspace, read_if_present};
use crate::error::{Code, Doing, Result};
use crate::snapshot::{Keep, Snapshot};
use crate::store::records::{Action, Decision, Effect, Journal, Kind, Move, Via, Written};
use crate::store::{Ledger, Outcome, Writer};
use crate::sys::{self, fs};

#[derive(Debug, Clone, Default)]
pub struct Applied {
    /// `None` when the plan only queued a proposal.
    pub decision: Option<i64>,
    /// "approved pdf".
    pub headline: String,
    pub remarks: Vec<String>,
    pub is_undo: bool,
}

pub fn apply(workspace: &Workspace, plan: &Plan, reason: &str, via: Via) -> Result<Applied> {
    plan.check_is_possible_in(workspace)?;
    let writer = workspace.store.writer()?;
    let mut remarks = journal::settle(workspace, &writer)?;
    if writer.journal()?.is_some() {
        let advice = "Make room for the store, and try again";
        return Err(Code::Busy.because(format!("{} {advice}", remarks.join(" "))));
    }
    if !plan.offers.is_empty() {
        let headline = match proposals::submit_with(&writer, &plan.offers)?[..] {
            [Receipt::Staged(Some(id), _) | Receipt::AlreadyQueued(id)] => {
                format!("queued the earlier version as proposal p{id}")
            }
            _ => "that version is on disk already".into(),
        };
        return Ok(Applied {
            decision: None,
            headline,
            remarks,
            is_undo: false,
        });
    }
    let ledger = writer.ledger()?;
    check_nothing_intervened(plan, &ledger)?;
    let steps = writer.atomically(|| secure(&writer, plan, &mut remarks))?;

    let env = &workspace.env;
    let mut decision = Decision {
        id: 0,
        kind: plan.kind,
        at: sys::now(),
        by: env.user().into(),
        via,
        cwd: env.cwd.clone(),
        reason: reason.trim().into(),
        undoes: plan.undoes,
        actions: Vec::new(),
        role: plan.role.clone(),
    };
    let outcome = commit(workspace, &writer, &ledger, plan, &steps, &mut decision);
    // On success this clears up, and on failure it reverts.
    remarks.extend(journal::settle_own(workspace, &writer)?);
    Ok(Applied {
        decision: Some(outcome?),
        headline: history::headline(&decision),
        remarks,
        is_undo: plan.kind == Kind::Undo,
    })
}

fn stale(name: &str, what: &str) -> crate::error::Error {
    Code::Stale.because(format!(
        "{name} {what} since you reviewed it, so nothing was decided. Look at it again"
    ))
}

fn check_nothing_intervened(plan: &Plan, ledger: &Ledger) -> Result<()> {
    let since = ledger
        .decisions
        .iter()
        .filter(|decision| decision.id > plan.seen)
        .flat_map(|decision| &decision.actions);
    let decided: Vec<&Action> = since.collect();
    for action in plan.actions() {
        if decided
            .iter()
            .any(|other| other.place.path == action.place.path)
        {
            return Err(stale(&action.name, "has been decided on"));
        }
        let is_closed = |effect: &Effect| matches!(effect, Effect::Close { proposal } if !matches!(ledger.outcome(*proposal), Outcome::Open));
        if action.effects.iter().any(is_closed) {
            return Err(stale(&action.name, "has been proposed anew"));
        }
    }
    Ok(())
}

/// Checks each skill against what was reviewed, and stores it. Returns the steps that go ahead.
fn secure<'p>(writer: &Writer, plan: &'p Plan, remarks: &mut Vec<String>) -> Result<Vec<&'p Step>> {
    let mut steps = Vec::new();
    for step in &plan.steps {
        let action = &step.action;
        if step.needs_same_disk {
            let live = read_if_present(&action.place.path, Keep::All);
            // A link put in the folder's place would send the write somewhere else.
            let is_same = live.as_ref().map(Snapshot::digest) == action.before
                && fs::real_path(&action.place.path) == action.place.path;
            match live {
                _ if !is_same && plan.kind == Kind::Baseline && plan.steps.len() > 1 => {
                    remarks.push(format!(
                        "{} changed meanwhile, and stays queued.",
                        action.name
                    ));
                    continue;
                }
                _ if !is_same => return Err(stale(&action.name, "has changed")),
                Some(live) => writer.save(&live)?,
                None => {}
            }
        }
        steps.push(step);
    }
    steps
        .iter()
        .filter_map(|step| step.fresh.as_ref())
        .try_for_each(|fresh| writer.save(fresh))?;
    Ok(steps)
}

fn commit(
    workspace: &Workspace,
    writer: &Writer,
    ledger: &Ledger,
    plan: &Plan,
    steps: &[&Step],
    decision: &mut Decision,
) -> Result<i64> {
    let mut journal = Journal::default();
    let mut moves = Vec::new();
    for step in steps {
        let mut action = step.action.clone();
        if let Some(write) = &step.write {
            action.written = Some(prepare(
                workspace,
                writer,
                &mut journal,
                &mut moves,
                &action,
                write,
            )?);
        }
        decision.actions.push(action);
    }
    sys::fault_point("staged");

    if !moves.is_empty() {
        // Staging takes a while, and the skill may have been saved again during it.
        for step in steps.iter().filter(|step| step.write.is_some()) {
            if read_if_present(&step.action.place.path, Keep::Scannable).map(|live| live.digest())
                != step.action.before
            {
                return Err(stale(&step.action.name, "has changed"));
            }
        }
        journal.moves = moves;
        writer.set_journal(Some(&journal))?;
        journal::perform(&journal.moves)?;
    }

    writer
        .atomically(|| {
            for (step, action) in steps.iter().zip(&mut decision.actions) {
                let Some(write) = &step.write else { continue };
                let result = read_if_present(&action.place.path, Keep::All);
                verify(workspace, write, action, result.as_ref())?;
                action.after = result.as_ref().map(Snapshot::digest);
                result.iter().try_for_each(|result| writer.save(result))?;
            }
            decision
                .actions
                .iter_mut()
                .filter(|_| plan.kind != Kind::Undo)
                .for_each(|action| note_fulfilled(ledger, action));
            if let Some((file, text)) = &plan.note {
                write_note(file, text).doing("write", file)?;
            }
            if !journal.moves.is_empty() {
                writer.set_journal(Some(&Journal {
                    is_committed: true,
                    ..journal.clone()
                }))?;
            }
            sys::fault_point("recording");
            writer.add_decision(decision)
        })
        .inspect(|_| sys::fault_point("committed"))
}

/// Ends any proposal for the very bytes that the action leaves trusted, or it would come back
/// with the skill's next edit.
fn note_fulfilled(ledger: &Ledger, action: &mut Action) {
    let Some(after) = action.after else { return };
    let is_trusted = action
        .effects
        .iter()
        .any(|effect| matches!(effect, Effect::Trust { .. }))
        || ledger
            .lineage(&action.identity.lineage)
            .level_of(after)
            .is_some();
    let same = ledger
        .open_proposals()
        .filter(|open| is_trusted && open.digest == after && open.place.path == action.place.path);
    let unclosed: Vec<i64> = same
        .map(|open| open.id)
        .filter(|id| !action.effects.contains(&Effect::Close { proposal: *id }))
        .collect();
    action.effects.extend(
        unclosed
            .into_iter()
            .map(|proposal| Effect::Fulfil { proposal }),
    );
}

/// Stages one write, and adds the moves that will make it live.
fn prepare(
    workspace: &Workspace,
    writer: &Writer,
    journal: &mut Journal,
    moves: &mut Vec<Move>,
    action: &Action,
    write: &Write,
) -> Result<Written> {
    let mut written = Written {
        changed_folder: false,
        kept: None,
        unlinked: write.unlink.clone(),
        linked: write.link.clone(),
    };
    moves.extend(write.unlink.iter().cloned().map(Move::Unlink));
    if !matches!(write.content, Content::Unchanged) {
        let stage = stage::choose(workspace, &action.place.path)?;
        journal.stages.push(stage.clone());
        writer.set_journal(Some(journal))?;
        moves.extend(stage::fill(workspace, &stage, &action.place.path, write)?);
        written.changed_folder = true;
        written.kept = action.before.map(|_| stage.name);
    }
    moves.extend(write.link.iter().cloned().map(Move::Link));
    Ok(written)
}

/// What is live now must be the version, byte for byte, including what its links lead to.
fn verify(
    workspace: &Workspace,
    write: &Write,
    action: &Action,
    result: Option<&Snapshot>,
) -> Result<()> {
    let Content::Version(digest, _) = &write.content else {
        return Ok(());
    };
    let wanted = workspace
        .store
        .snapshot(*digest, Keep::Scannable)?
        .without(&write.state);
    let found = result
        .map(|result| result.without(&write.state))
        .unwrap_or_default();
    // A proposal's links were never followed, so what they lead to is reviewed next, as a change.
    let has_followed_links = wanted.own_part().digest() != wanted.digest();
    let found = if has_followed_links {
        found
    } else {
        found.own_part()
    };
    match found.digest() == wanted.digest() {
        true => Ok(()),
        false => Err(Code::Refused.because(format!("{} did not come out as reviewed, perhaps because a link's target changed; nothing was decided", action.name))),
    }
}

fn write_note(file: &Path, text: &str) -> std::io::Result<()> {
    fs::create_private_folder(file.parent().unwrap_or(file))?;
    let mut note = std::fs::File::create_new(file)?;
    note.write_all(text.as_bytes())?;
    note.sync_all()
}
