//! Reject: takes a new skill out, puts a trusted version back, or closes a proposal.

use std::path::Path;

use super::common::checks::{self, cannot_be, digest_of, refuse};
use super::common::writes::{removal_write, restore_write};
use crate::catalog::{Entry, Status, Workspace, configs};
use crate::clients::Scope;
use crate::error::{Error, Result};
use crate::item::{ItemKind, Skill, config};
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::fs;
use crate::text::human;
use crate::tree::Plugin;
use crate::txn::plan::{Plan, Step, Write};

pub fn reject(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    if entry.is_group() {
        return reject_group(workspace, ledger, entry);
    }
    let mut plan = reject_one(workspace, ledger, entry, None)?;
    if let Some(old) = entry.renamed_from() {
        match reject_one(workspace, ledger, old, None) {
            Ok(put_back) => {
                plan.consequences.extend_from_slice(&put_back.consequences);
                plan.add_old_name(put_back);
            }
            Err(error) => plan.warn(format!("{error}.")),
        }
    }
    Ok(plan)
}

/// With an `obstacle`, nothing on disk is changed.
fn reject_one(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    obstacle: Option<&str>,
) -> Result<Plan> {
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
        put_back(workspace, &mut plan, entry, digest)
            .map_err(|error| with_next_step(workspace, entry, error))?;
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
        _ if let Some(obstacle) = obstacle => Err(obstacle.into()),
        Some(trusted) => match why_not_restorable(workspace, entry, trusted)? {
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
        let is_loaded =
            !entry.installation.clients.is_empty() && !entry.installation.is_turned_off(|_| true);
        let state = if is_loaded {
            "Agents can still load it"
        } else {
            "It stays where it is"
        };
        plan.warn(format!("{state}: {obstacle}."));
        if entry.kind() == ItemKind::Config && entry.summary.why_incomplete.is_none() {
            plan.warnings
                .extend(what_to_undo_by_hand(workspace, entry)?);
        }
    }
    plan.steps.push(Step {
        write: write.ok(),
        ..Step::on(entry, effects)
    });
    Ok(plan)
}

/// One decision for all the parts, so one undo takes it back.
fn reject_group(workspace: &Workspace, ledger: &Ledger, group: &Entry) -> Result<Plan> {
    let title = group.plugin().map(Plugin::title).unwrap_or_default();
    let mut plan = Plan::new(Kind::Reject, format!("Reject {title}"), ledger);
    let is_managed = group.installation.scope == Scope::Plugin;
    // Taking only the skills out would leave what runs unasked.
    let has_own_files = group
        .items()
        .iter()
        .any(|part| part.kind() == ItemKind::Plugin);
    let obstacle = (has_own_files && !is_managed).then_some(checks::NOT_REWRITTEN);
    let stays = is_managed || has_own_files;
    let parts = group.items().iter();
    for part in parts.filter(|part| !stays || part.status != Status::Missing) {
        let own = reject_one(workspace, ledger, part, obstacle)?;
        for consequence in &own.consequences {
            if !plan.consequences.contains(consequence) {
                plan.say(consequence);
            }
        }
        plan.add_part(own);
    }
    Ok(plan)
}

fn why_not_restorable(
    workspace: &Workspace,
    entry: &Entry,
    trusted: Digest,
) -> Result<Option<String>> {
    match checks::why_not_writable(workspace, &entry.installation) {
        None => Ok(checks::why_not_restorable(
            entry,
            &workspace.store.snapshot(trusted)?,
        )),
        obstacle => Ok(obstacle),
    }
}

/// For a config that cannot be put back, says what it had.
fn with_next_step(workspace: &Workspace, entry: &Entry, mut error: Error) -> Error {
    if entry.kind() == ItemKind::Config {
        let edits = what_to_undo_by_hand(workspace, entry).unwrap_or_default();
        error.message += &format!(". {} Or approve, to forget it", edits.join(" "));
    }
    error
}

/// The edits that would make a config what was trusted.
fn what_to_undo_by_hand(workspace: &Workspace, entry: &Entry) -> Result<Vec<String>> {
    let (old, new) = workspace.versions_to_compare(entry)?;
    // Rejecting a trusted version leaves nothing trusted.
    let old = if matches!(entry.status, Status::Changed | Status::Missing) {
        configs::document(&old)
    } else {
        Default::default()
    };
    let (name, new) = (entry.location().file_name(), configs::document(&new));
    let [old, new] = [&old, &new].map(|document| config::described(&name, document));
    let added = new.keys().filter(|one| !old.contains_key(*one));
    let changed = new
        .iter()
        .filter(|(one, now)| old.get(*one).is_some_and(|was| was != *now));
    let removed = old.keys().filter(|one| !new.contains_key(*one));
    let edits: [(&str, Vec<&String>); 3] = [
        ("remove", added.collect()),
        ("change back", changed.map(|(one, _)| one).collect()),
        ("put back", removed.collect()),
    ];
    let file = workspace.env.shorten(&entry.location().route);
    let needed = edits.into_iter().filter(|(_, entries)| !entries.is_empty());
    Ok(needed
        .map(|(verb, entries)| format!("In {file}, {verb} {}.", human::some_of(entries, 8)))
        .collect())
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
    let leftover = workspace.read_if_present(location);
    let is_intact = leftover.as_ref().is_some_and(|folder| {
        Skill::parse_item(folder, location.kind)
            .unreadable
            .is_none()
    });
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
