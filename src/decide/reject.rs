//! Reject: takes a new skill out, puts a trusted version back, or closes a proposal.

use std::path::Path;

use super::common::checks::{self, cannot_be, digest_of, refuse};
use super::common::writes::{removal_write, restore_write};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::Result;
use crate::item::Skill;
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::fs;
use crate::tree::read_if_present;
use crate::txn::plan::{Plan, Step, Write};

pub fn reject(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    let digest = digest_of(entry)?;
    let mut plan = Plan::new(Kind::Reject, format!("Reject {}", entry.name()), ledger);
    if let Some(proposed) = &entry.proposed {
        plan.say(
            "Closes the proposal. Nothing on disk changes, and the proposer can read your reason.",
        );
        let (proposal, digest) = (proposed.proposal.id, proposed.proposal.digest);
        let effects = vec![Effect::Close { proposal }, Effect::Reject { digest }];
        plan.steps.push(Step::on(entry, effects).ignoring_disk());
        return Ok(plan);
    }
    if entry.status == Status::Missing {
        put_back(workspace, &mut plan, entry, digest)?;
        return Ok(plan);
    }
    // If state files have changed, the digest on disk differs from the trusted one.
    let revoked = entry
        .trusted
        .filter(|_| !entry.status.awaits_decision())
        .unwrap_or(digest);
    let mut effects = vec![Effect::Reject { digest: revoked }];
    if !entry.status.awaits_decision() {
        let equivalent = same_but_for_state(workspace, ledger, entry, revoked).into_iter();
        effects.extend(equivalent.map(|digest| Effect::Reject { digest }));
    }
    let write = match entry.trusted.filter(|_| entry.status == Status::Changed) {
        Some(trusted) => match checks::why_not_writable(workspace, &entry.installation) {
            Some(obstacle) => Err(obstacle),
            None => Ok(restore_write(workspace, &mut plan, entry, trusted)?),
        },
        None => {
            removal_write(workspace, &mut plan, entry).inspect(|_| effects.push(Effect::Vacate))
        }
    };
    if let Err(obstacle) = &write {
        effects.push(Effect::StillLive);
        plan.say("Records the rejection. Nothing on disk changes.");
        plan.warn(format!("Agents can still load it: {obstacle}."));
    }
    plan.steps.push(Step {
        write: write.ok(),
        ..Step::on(entry, effects)
    });
    Ok(plan)
}

/// The trusted versions that differ from `version` only in state. They must be revoked with it.
fn same_but_for_state(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    version: Digest,
) -> Vec<Digest> {
    if entry.state.is_empty() {
        return Vec::new();
    }
    let rest = |digest: Digest| {
        let stored = workspace.store.snapshot(digest).ok()?;
        Some(stored.without(&entry.state).digest())
    };
    let wanted = rest(version);
    let trusted = ledger.lineage(&entry.identity.lineage).trusted.iter();
    let others = trusted.map(|one| one.0).filter(|one| *one != version);
    others.filter(|other| rest(*other) == wanted).collect()
}

fn put_back(workspace: &Workspace, plan: &mut Plan, entry: &Entry, trusted: Digest) -> Result<()> {
    let location = entry.location();
    let leftover = read_if_present(&location.path);
    let is_intact = leftover
        .as_ref()
        .is_some_and(|folder| Skill::parse(folder).unreadable.is_none());
    let mut write = Write::default();
    if !is_intact {
        let parent = if location.path.starts_with(fs::real_path(&location.root))
            && location.route != location.root
        {
            Some(location.root.as_path())
        } else {
            location.path.parent()
        };
        let is_gone = parent.filter(|parent| !parent.is_dir()).map(|parent| {
            format!(
                "{} is not there; mount or create it first",
                workspace.env.shorten(parent)
            )
        });
        if let Some(obstacle) =
            is_gone.or_else(|| checks::why_not_writable(workspace, &entry.installation))
        {
            return Err(cannot_be(entry, "put back", obstacle));
        }
        write = restore_write(workspace, plan, entry, trusted)?;
    }
    write.link = location
        .links
        .iter()
        .filter(|link| !fs::is_present(&link.path) && link.path.parent().is_some_and(Path::is_dir))
        .cloned()
        .collect();
    for link in &write.link {
        plan.say(format!(
            "Makes the link at {} again.",
            workspace.env.shorten(&link.path)
        ));
    }
    if is_intact && write.link.is_empty() {
        return Err(refuse(format!(
            "{} is still at {}, but no root leads there; link it again yourself, or \
             approve to forget it",
            entry.name(),
            workspace.env.shorten(&location.path)
        )));
    }
    let step = Step::on(entry, Vec::new()).on_disk_now(workspace, &entry.state);
    plan.steps.push(step.writing(write));
    Ok(())
}
