//! Applies a plan: checks it, stages the files, moves them, records the decision and cleans up. Any
//! failure puts everything back.

use super::journal::Transaction;
use super::plan::{Content, Plan, Step, Write};
use super::stage::{self, Staging};
use super::{installer_records, permissions, recover};
use crate::catalog::{Installation, Workspace};
use crate::error::{Code, Result};
use crate::intake::proposals::{self, Receipt};
use crate::item::ItemKind;
use crate::snapshot::{self, Snapshot};
use crate::store::records::{Action, Decision, Effect, Journal, Kind, Via};
use crate::store::{self, Ledger, Outcome, Writer};
use crate::sys::git::Checkout;
use crate::sys::{self, fs};

#[derive(Debug, Clone, Default)]
pub struct Applied {
    /// `None` when the plan only queued a proposal.
    pub decision: Option<i64>,
    /// A short summary, such as "approved pdf".
    pub headline: String,
    pub remarks: Vec<String>,
    pub is_undo: bool,
}

/// An error means that nothing was decided.
pub fn apply(workspace: &Workspace, plan: &Plan, reason: &str, via: Via) -> Result<Applied> {
    plan.check_is_possible_in(workspace)?;
    let writer = workspace.store.writer()?;
    let mut remarks = recover::recover_all(workspace, &writer)?;
    if !plan.proposals.is_empty() {
        let headline = match proposals::submit_with(&writer, &plan.proposals)?[..] {
            [Receipt::Staged(Some(id), _) | Receipt::AlreadyQueued(id)] => {
                format!("queued the earlier version as proposal p{id}")
            }
            _ => "that version is on disk already".into(),
        };
        return Ok(Applied {
            headline,
            remarks,
            ..Applied::default()
        });
    }
    let ledger = writer.ledger()?;
    check_no_newer_decision(plan, &ledger)?;
    let steps = writer.atomically(|| check_and_store(workspace, &writer, plan, &mut remarks))?;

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
        actions: steps.iter().map(|step| step.action.clone()).collect(),
        role: plan.role.clone(),
        knows_all_kinds: true,
    };
    let id = match plan.note.is_some() || steps.iter().any(|step| step.write.is_some()) {
        true => write_and_record(
            workspace,
            &writer,
            &ledger,
            plan,
            &steps,
            &mut decision,
            &mut remarks,
        )?,
        false => writer.atomically(|| record(&writer, &ledger, &mut decision))?,
    };
    remarks.extend(installer_records::refresh(&ledger, &decision));
    Ok(Applied {
        decision: Some(id),
        headline: store::headline(&decision),
        remarks,
        is_undo: plan.kind == Kind::Undo,
    })
}

fn stale_error(name: &str, what: &str) -> crate::error::Error {
    Code::Stale.because(format!(
        "{name} {what} since you reviewed it, so nothing was decided. Look at it again"
    ))
}

fn check_no_newer_decision(plan: &Plan, ledger: &Ledger) -> Result<()> {
    let since = ledger
        .decisions
        .iter()
        .filter(|decision| decision.id > plan.seen)
        .flat_map(|decision| &decision.actions);
    let decided: Vec<_> = since.map(|action| &action.location.path).collect();
    for action in plan.actions() {
        if decided.contains(&&action.location.path) {
            return Err(stale_error(&action.name, "has been decided on"));
        }
        let is_closed = |effect: &Effect| match effect {
            Effect::Close { proposal } => !matches!(ledger.outcome(*proposal), Outcome::Open),
            _ => false,
        };
        if action.effects.iter().any(is_closed) {
            return Err(stale_error(&action.name, "has been proposed again"));
        }
    }
    Ok(())
}

/// Reads the step's folder, and fails if it is no longer what was reviewed.
fn read_as_reviewed(workspace: &Workspace, step: &Step) -> Result<Option<Snapshot>> {
    let location = &step.action.location;
    let live = workspace.read_if_present(location);
    let has_only_new_state = |live: &Snapshot| {
        let installation = Installation::at(workspace, location.clone());
        workspace.has_only_new_state(step.fingerprint.as_ref(), live, &installation)
    };
    let is_same = live.as_ref().map(Snapshot::digest) == step.action.before
        || live.as_ref().is_some_and(has_only_new_state);
    // If the folder was replaced by a link, the write would go somewhere else.
    match is_same && fs::real_path(&location.path) == location.path {
        true => Ok(live),
        false => Err(stale_error(&step.action.name, "has changed")),
    }
}

/// Checks each skill against what was reviewed, and stores it. Returns the steps that go ahead.
fn check_and_store(
    workspace: &Workspace,
    writer: &Writer,
    plan: &Plan,
    remarks: &mut Vec<String>,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for step in &plan.steps {
        match check_and_store_one(workspace, writer, step.clone()) {
            Ok(step) => steps.push(step),
            Err(error)
                if error.code == Code::Stale
                    && plan.kind == Kind::Baseline
                    && plan.steps.len() > 1 =>
            {
                let name = &step.action.name;
                remarks.push(format!("{name} changed meanwhile, and stays queued."));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(steps)
}

fn check_and_store_one(workspace: &Workspace, writer: &Writer, mut step: Step) -> Result<Step> {
    if step.needs_same_disk
        && let Some(live) = read_as_reviewed(workspace, &step)?
    {
        let state = (step.fingerprint.as_ref()).map_or(&[][..], |reviewed| &reviewed.state);
        let stored = store_snapshot(writer, &live, state)?.digest();
        // Records the digest that was stored, since state files may have changed after the review.
        let action = &mut step.action;
        let reviewed = action.before;
        let named = action.effects.iter_mut().filter_map(|effect| match effect {
            Effect::Trust { digest, .. } | Effect::Reject { digest } => Some(digest),
            _ => None,
        });
        let digests = named.chain(&mut action.before).chain(&mut action.after);
        for digest in digests.filter(|digest| Some(**digest) == reviewed) {
            *digest = stored;
        }
    }
    if let Some(fresh) = &step.fresh {
        writer.save(fresh)?;
    }
    Ok(step)
}

/// A large state file is stored with its latest content, since it may never stop changing.
fn store_snapshot(writer: &Writer, live: &Snapshot, state: &[String]) -> Result<Snapshot> {
    let mut entries = live.entries().clone();
    for (path, entry) in &mut entries {
        if let Some(file) = &mut entry.file
            && snapshot::is_within_any(path, state)
        {
            *file = writer.add_file(file)?;
        }
    }
    let stored = Snapshot::new(entries);
    writer.save(&stored)?;
    Ok(stored)
}

/// Records a decision that changes the disk, and makes the change, both or neither.
fn write_and_record(
    workspace: &Workspace,
    writer: &Writer,
    ledger: &Ledger,
    plan: &Plan,
    steps: &[Step],
    decision: &mut Decision,
    remarks: &mut Vec<String>,
) -> Result<i64> {
    let writes = steps.iter().filter(|step| step.write.is_some()).count();
    let stages = writes + usize::from(plan.note.is_some());
    let mut journal = Journal {
        stages: (0..stages).map(|_| stage::name(workspace)).collect(),
        store: Some(workspace.env.data_dir.clone()),
        ..Journal::default()
    };
    journal.id = writer.add_journal(&journal)?;
    let mut transaction = Transaction {
        workspace,
        writer,
        journal,
    };
    let outcome = stage_and_move(&mut transaction, plan, steps, decision, remarks)
        .and_then(|()| commit(&mut transaction, ledger, steps, decision));
    match outcome {
        Ok(id) => {
            sys::fault_point("committed");
            // The decision stands, and the next command clears up if this cannot.
            remarks.extend(transaction.clean_up().unwrap_or_default());
            Ok(id)
        }
        Err(mut error) => {
            let mut left = transaction.revert()?;
            left.extend(transaction.clean_up().unwrap_or_default());
            error
                .message
                .extend(left.iter().map(|one| format!("\n{one}")));
            Err(error)
        }
    }
}

fn stage_and_move(
    transaction: &mut Transaction,
    plan: &Plan,
    steps: &[Step],
    decision: &mut Decision,
    remarks: &mut Vec<String>,
) -> Result<()> {
    let (workspace, journal) = (transaction.workspace, &mut transaction.journal);
    let mut staging = Staging::new(workspace, transaction.writer);
    let writes = (steps.iter().zip(&mut decision.actions))
        .filter_map(|(step, action)| Some((step.write.as_ref()?, action)));
    for ((write, action), stage) in writes.zip(&journal.stages) {
        let written = staging.add(stage, action, write)?;
        journal.projects.extend(written.project.clone());
        action.written = Some(Box::new(written));
    }
    if let Some(((file, text), stage)) = plan.note.as_ref().zip(journal.stages.last()) {
        staging.add_note(stage, file, text)?;
    }
    sys::fault_point("staged");

    // Staging takes a while, and the skill may have been saved again during it.
    for step in steps.iter().filter(|step| step.write.is_some()) {
        read_as_reviewed(workspace, step)?;
    }
    journal.projects.dedup();
    journal.moves = staging.moves();
    if let Err(error) = transaction.writer.update_journal(journal) {
        journal.moves.clear();
        return Err(error);
    }
    remarks.extend(staging.clear_bytecode());
    transaction.perform()
}

/// Checks the result, and in one transaction records it and marks the journal as committed.
fn commit(
    transaction: &mut Transaction,
    ledger: &Ledger,
    steps: &[Step],
    decision: &mut Decision,
) -> Result<i64> {
    let (workspace, writer) = (transaction.workspace, transaction.writer);
    let committed = Journal {
        is_committed: true,
        ..transaction.journal.clone()
    };
    let id = writer.atomically(|| {
        for (step, action) in steps.iter().zip(&mut decision.actions) {
            let Some(write) = &step.write else { continue };
            // A mount point stays behind as an empty folder.
            let result = workspace
                .read_if_present(&action.location)
                .filter(|_| !matches!(write.content, Content::Removed));
            verify(workspace, write, action, result.as_ref())?;
            let stored = result.map(|result| store_snapshot(writer, &result, &write.state));
            action.after = stored.transpose()?.map(|stored| stored.digest());
        }
        writer.update_journal(&committed)?;
        record(writer, ledger, decision)
    })?;
    transaction.journal = committed;
    Ok(id)
}

fn record(writer: &Writer, ledger: &Ledger, decision: &mut Decision) -> Result<i64> {
    for action in &mut decision.actions {
        if decision.kind != Kind::Undo {
            note_fulfilled(ledger, action);
        }
        if let Some(digest) = action.trusts() {
            let folder = &action.location.path;
            // A plugin is never restored, and may be a whole repository.
            if action.location.kind != ItemKind::Plugin {
                writer.save_modes(&action.identity.lineage, digest, &permissions::read(folder))?;
            }
            action.branch = Checkout::containing(folder).and_then(|checkout| checkout.head());
        }
    }
    sys::fault_point("recording");
    writer.add_decision(decision)
}

/// Marks as fulfilled any open proposal for the version that the action leaves trusted. Otherwise
/// it would return to the queue with the skill's next edit.
fn note_fulfilled(ledger: &Ledger, action: &mut Action) {
    let Some(after) = action.after else { return };
    let lineage = ledger.lineage(&action.identity.lineage);
    let is_trusted = action.trusts().is_some() || lineage.level_of(after).is_some();
    let same = ledger.open_proposals().filter(|open| {
        is_trusted && open.digest == after && open.location.path == action.location.path
    });
    for proposal in same.map(|open| open.id) {
        if !action.effects.contains(&Effect::Close { proposal }) {
            action.effects.push(Effect::Fulfil { proposal });
        }
    }
}

/// Checks that the folder now holds exactly the intended version, including what its links lead to.
fn verify(
    workspace: &Workspace,
    write: &Write,
    action: &Action,
    result: Option<&Snapshot>,
) -> Result<()> {
    let digest = match &write.content {
        Content::Version(digest) => digest,
        Content::Reverted(digest, _) if write.from.is_none() => digest,
        _ => return Ok(()),
    };
    let wanted = workspace.store.snapshot(*digest)?.without(&write.state);
    let found = result
        .map(|result| result.without(&write.state))
        .unwrap_or_default();
    if matches!(write.content, Content::Reverted(..)) {
        return match found.without_link_targets().digest() == wanted.without_link_targets().digest()
        {
            true => Ok(()),
            false => Err(Code::Refused.because(format!(
                "the files kept for {name} have changed, so nothing was undone; \
                 `skillvet restore {name} {version}` still has that version",
                name = action.name,
                version = digest.short()
            ))),
        };
    }
    // A proposal's links were never followed, so what they lead to is reviewed next, as a change.
    let has_followed_links = wanted.without_link_targets().digest() != wanted.digest();
    let found = if has_followed_links {
        found
    } else {
        found.without_link_targets()
    };
    match found.digest() == wanted.digest() {
        true => Ok(()),
        false => Err(Code::Refused.because(format!(
            "{} did not come out as reviewed, perhaps because a link's target changed; \
             nothing was decided",
            action.name
        ))),
    }
}
