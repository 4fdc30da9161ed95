//! The writes that several decisions plan: installing, restoring and removing a skill.

use std::sync::Arc;

use super::checks::{self, cannot_be, refuse};
use crate::catalog::{Entry, Installation, Workspace, discover};
use crate::clients::Scope;
use crate::error::Result;
use crate::intake::proposals;
use crate::item::ItemKind;
use crate::snapshot::{Digest, Snapshot};
use crate::store::Ledger;
use crate::store::records::Effect;
use crate::sys::fs;
use crate::sys::git::Checkout;
use crate::text::human;
use crate::tree::Link;
use crate::txn::plan::{Content, Plan, Step, Write};

/// The step that writes a version to the entry's location.
pub fn install(
    workspace: &Workspace,
    ledger: &Ledger,
    plan: &mut Plan,
    entry: &Entry,
    version: Arc<Snapshot>,
    effects: Vec<Effect>,
) -> Result<Step> {
    let location = entry.location();
    if let Some(obstacle) = checks::why_not_writable(workspace, &entry.installation) {
        return Err(cannot_be(entry, "written", obstacle));
    }
    let expected_there = ledger
        .expected_locations()
        .any(|known| known.root == location.root);
    if expected_there && !location.root.is_dir() && Checkout::containing(&location.root).is_none() {
        return Err(refuse(format!(
            "{} is unavailable. Mount it, or create the folder again",
            workspace.env.shorten(&location.root)
        )));
    }
    let live = workspace.read_if_present(location);
    // A draft that was based on this folder includes its files, even if it had no SKILL.md.
    let base = entry
        .proposed
        .as_ref()
        .and_then(|proposed| proposed.proposal.base);
    if base.is_none() || base != live.as_ref().map(Snapshot::digest) {
        let rest = live.as_ref().map(|live| live.without(&entry.state));
        proposals::check_is_a_skill(workspace, location, rest.as_ref())?;
    }
    if let Some(live) = &live {
        if let Some(limit) = &live.disk.limit {
            return Err(refuse(format!(
                "the skill on disk cannot be replaced, because {limit}; reject it first"
            )));
        }
        checks::check_links(live, &version, false)?;
        plan.say("What it replaces is kept, and undo brings it back.");
    }
    plan.warnings.extend(checks::checkout_warning(
        workspace,
        location,
        Some(&version),
    ));
    let write = Write {
        content: Content::Version(version.digest()),
        state: entry.state.clone(),
        ..Write::default()
    };
    Ok(Step {
        fresh: Some(version),
        write: Some(write),
        ..Step::on(entry, effects)
    })
}

/// The write that brings a trusted version back.
pub fn restore_write(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
    trusted: Digest,
) -> Result<Write> {
    let version = workspace.store.snapshot(trusted)?.without(&entry.state);
    if let Some(obstacle) = checks::why_not_restorable(entry, &version) {
        return Err(cannot_be(entry, "restored", obstacle));
    }
    if let Some(live) = workspace.read_if_present(entry.location()) {
        checks::check_links(&live, &version, true)?;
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
    plan.warnings.extend(checks::checkout_warning(
        workspace,
        entry.location(),
        Some(&version),
    ));
    if !entry.summary.alarming_state.is_empty() {
        plan.warn(format!(
            "State files with a new high finding are taken out too, and kept: {}.",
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
pub fn removal_write(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
) -> Result<Write, String> {
    let everywhere = discover::search(workspace, &workspace.known_roots).installations;
    removal_write_among(workspace, plan, entry, &everywhere)
}

/// `everywhere` is every installation in the known roots, which may hold further links to the
/// skill.
pub fn removal_write_among(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
    everywhere: &[Arc<Installation>],
) -> Result<Write, String> {
    let location = entry.location();
    // Taking a link away would leave the client's record of it.
    if matches!(location.kind, ItemKind::Plugin | ItemKind::Config)
        || entry.installation.scope == Scope::Plugin
    {
        checks::why_not_writable(workspace, &entry.installation).map_or(Ok(()), Err)?;
    }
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
    let moves_folder = checks::lies_in_a_root(workspace, location);
    if moves_folder {
        if let Some(obstacle) = checks::why_not_writable(workspace, &entry.installation)
            .or_else(|| checks::why_not_removable(workspace, &location.path))
        {
            return Err(obstacle);
        }
        plan.say(format!(
            "Moves {shown} out of its root. It is kept whole, and undo brings it back."
        ));
        plan.warnings
            .extend(checks::checkout_warning(workspace, location, None));
    } else if !links
        .iter()
        .any(|link| link.path == fs::real_location(&location.route))
    {
        return Err(format!(
            "it is reached through a linked folder that may hold other skills; remove \
             that link, or {shown}, yourself"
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
