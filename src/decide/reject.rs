//! Reject: takes a new skill out, puts a trusted version back, or closes a proposal.

use std::path::Path;
use std::sync::Arc;

use super::obstacles::{self, digest_of, refuse};
use crate::catalog::{self, Entry, Status, Workspace, discover};
use crate::error::Result;
use crate::item::Skill;
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::fs;
use crate::text::human;
use crate::tree::{Link, read_if_present};
use crate::txn::plan::{Content, Plan, Step, Write};

pub fn reject(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    let digest = digest_of(entry)?;
    let mut plan = Plan::new(Kind::Reject, format!("Reject {}", entry.name()), ledger);
    if let Some(proposed) = &entry.proposed {
        plan.say(
            "Closes the proposal. Nothing on disk changes, and the proposer can read your reason.",
        );
        let effects = vec![
            Effect::Close {
                proposal: proposed.proposal.id,
            },
            Effect::Reject {
                digest: proposed.proposal.digest,
            },
        ];
        plan.steps
            .push(Step::on(entry, effects).whatever_the_disk());
        return Ok(plan);
    }
    if entry.status == Status::Missing {
        put_back(workspace, &mut plan, entry, digest)?;
        return Ok(plan);
    }
    // With state in it, the digest on disk is not the one that is trusted.
    let revoked = entry
        .trusted
        .filter(|_| !entry.status.awaits_decision())
        .unwrap_or(digest);
    let mut effects = vec![Effect::Reject { digest: revoked }];
    if !entry.status.awaits_decision() {
        let twins = same_but_for_state(workspace, ledger, entry, revoked).into_iter();
        effects.extend(twins.map(|digest| Effect::Reject { digest }));
    }
    let write = match entry.trusted.filter(|_| entry.status == Status::Changed) {
        Some(trusted) => match obstacles::against_writing(workspace, &entry.installation) {
            Some(obstacle) => Err(obstacle),
            None => Ok(restoration(workspace, &mut plan, entry, trusted)?),
        },
        None => removal(workspace, &mut plan, entry).inspect(|_| effects.push(Effect::Vacate)),
    };
    if let Err(obstacle) = &write {
        effects.push(Effect::StillLive);
        plan.say("Records the rejection. Nothing on disk changes.");
        plan.warnings
            .push(format!("Agents can still load it: {obstacle}."));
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

/// The write that brings a trusted version back.
pub(super) fn restoration(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
    trusted: Digest,
) -> Result<Write> {
    let version = workspace.store.snapshot(trusted)?.without(&entry.state);
    if let Some(live) = read_if_present(entry.path()) {
        obstacles::check_links(&live, &version, true)?;
    }
    let kept = if entry.path().exists() {
        " The files that differ are kept, and undo brings them back."
    } else {
        ""
    };
    plan.say(format!(
        "Puts trusted version {} back at {}.{kept}",
        trusted.short(),
        workspace.env.shorten(entry.path())
    ));
    plan.warnings.extend(obstacles::checkout_warning(
        workspace,
        entry.path(),
        Some(&version),
    ));
    if !entry.summary.alarming_state.is_empty() {
        plan.warnings.push(format!(
            "State that raised an alarm is taken out too, and kept: {}.",
            human::some_of(&entry.summary.alarming_state, 4)
        ));
    }
    Ok(Write {
        content: Content::Version(trusted),
        state: entry.state.clone(),
        discard: entry.summary.alarming_state.clone(),
        ..Write::default()
    })
}

/// The write that takes a skill out of every root, or what prevents it.
pub(super) fn removal(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
) -> Result<Write, String> {
    let everywhere = discover::search(workspace, &workspace.known_roots).installations;
    removal_among(workspace, plan, entry, &everywhere)
}

/// `everywhere` is every installation in the known roots, which may hold further links to the
/// skill.
pub(super) fn removal_among(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
    everywhere: &[Arc<catalog::Installation>],
) -> Result<Write, String> {
    let location = &entry.installation.location;
    let mut links: Vec<Link> = location.links.clone();
    let others = everywhere
        .iter()
        .filter(|installation| installation.location.path == location.path)
        .flat_map(|installation| installation.location.links.clone());
    links.extend(others.filter(|link| !location.links.contains(link)));
    if let Some(link) = links
        .iter()
        .find(|link| !link.path.parent().is_some_and(fs::is_writable))
    {
        return Err(format!(
            "the link {} is in a read-only folder",
            workspace.env.shorten(&link.path)
        ));
    }

    let shown = workspace.env.shorten(&location.path);
    let moves_folder = obstacles::lies_in_a_root(workspace, location);
    if moves_folder {
        if let Some(obstacle) = obstacles::against_writing(workspace, &entry.installation)
            .or_else(|| obstacles::against_moving(workspace, &location.path))
        {
            return Err(obstacle);
        }
        plan.say(format!(
            "Moves {shown} out of its root. It is kept whole, and undo brings it back."
        ));
        plan.warnings
            .extend(obstacles::checkout_warning(workspace, &location.path, None));
    } else if !links
        .iter()
        .any(|link| link.path == fs::real_location(&location.route))
    {
        return Err(format!(
            "it is reached through a linked folder that may hold other skills; remove that link, or {shown}, yourself"
        ));
    }
    if !links.is_empty() {
        let named = human::some_of(
            links.iter().map(|link| workspace.env.shorten(&link.path)),
            4,
        );
        let rest = if moves_folder {
            String::new()
        } else {
            format!(" The folder {shown} stays where it is.")
        };
        plan.say(format!("Removes the link at {named}.{rest}"));
    }
    Ok(Write {
        content: if moves_folder {
            Content::Removed
        } else {
            Content::Unchanged
        },
        unlink: links,
        state: entry.state.clone(),
        ..Write::default()
    })
}

fn put_back(workspace: &Workspace, plan: &mut Plan, entry: &Entry, trusted: Digest) -> Result<()> {
    let location = &entry.installation.location;
    let leftover = read_if_present(&location.path);
    let is_intact = leftover
        .as_ref()
        .is_some_and(|folder| Skill::parse(folder).unreadable.is_none());
    let mut write = Write::default();
    if !is_intact {
        let home = if location.path.starts_with(fs::real_path(&location.root))
            && location.route != location.root
        {
            Some(location.root.as_path())
        } else {
            location.path.parent()
        };
        let is_gone = home.filter(|home| !home.is_dir()).map(|home| {
            format!(
                "{} is not there; mount or create it first",
                workspace.env.shorten(home)
            )
        });
        if let Some(obstacle) =
            is_gone.or_else(|| obstacles::against_writing(workspace, &entry.installation))
        {
            return Err(refuse(format!(
                "{} cannot be put back: {obstacle}",
                entry.name()
            )));
        }
        write = restoration(workspace, plan, entry, trusted)?;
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
            "{} is still at {}, but no root leads there; link it again yourself, or approve to forget it",
            entry.name(),
            workspace.env.shorten(&location.path)
        )));
    }
    let step = Step::on(entry, Vec::new()).on_disk_now(workspace, &entry.state);
    plan.steps.push(step.writing(write));
    Ok(())
}
