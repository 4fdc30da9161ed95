//! Plans for setting a skill aside, bringing it back and moving it. None changes a file of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::obstacles::{self, refuse};
use super::reject;
use super::undo::Reversal;
use crate::catalog::{Entry, Installation, Status, Workspace, discover, lineage, moved};
use crate::clients::{Root, Scope};
use crate::error::Result;
use crate::store::records::{Action, Effect, Kind};
use crate::store::{DisabledSkill, Ledger};
use crate::sys::fs;
use crate::tree::{Link, Location};
use crate::txn::plan::{Content, Plan, Step, Write};

pub(super) fn check_is_on_disk(entry: &Entry) -> Result<()> {
    match entry.status.is_on_disk() {
        true => Ok(()),
        false => Err(refuse(format!(
            "{} is {}, and not a skill in a root",
            entry.name(),
            entry.status.name()
        ))),
    }
}

pub fn disable(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    check_is_on_disk(entry)?;
    let mut plan = Plan::new(Kind::Disable, format!("Disable {}", entry.name()), ledger);
    let everywhere = discover::search(workspace, &workspace.known_roots).installations;
    let step = disable_step(workspace, &mut plan, entry, &everywhere, false)
        .map_err(|obstacle| refuse(format!("{} cannot be disabled: {obstacle}", entry.name())))?;
    plan.say("No agent loads it until you enable it, which puts it back as it is now.");
    plan.steps.push(step);
    Ok(plan)
}

pub(super) fn disable_step(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
    everywhere: &[Arc<Installation>],
    by_role: bool,
) -> Result<Step, String> {
    Ok(Step {
        write: Some(reject::removal_among(workspace, plan, entry, everywhere)?),
        ..Step::on(entry, vec![Effect::Disable { by_role }])
    })
}

pub fn enable(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    let disabled = moved::disabled(workspace, ledger).remove(entry.path());
    let disabled = disabled.filter(|_| entry.status == Status::Disabled);
    let disabled = disabled.ok_or_else(|| refuse(format!("{} is not disabled", entry.name())))?;
    let mut plan = Plan::new(Kind::Enable, format!("Enable {}", entry.name()), ledger);
    let today = moved::follow(workspace, &disabled.action).or_else(|| {
        let here = moved::into_this_project(workspace, &disabled.action)?;
        plan.warnings.push(format!(
            "It was at {}, whose project is not there now, so it goes into this one.",
            disabled.action.location.path.display()
        ));
        Some(here)
    });
    let today = today.as_ref().unwrap_or(&disabled.action);
    let steps = enable_step(workspace, ledger, &mut plan, disabled, today)?;
    plan.steps.extend(steps);
    Ok(plan)
}

/// `current` is the action that disabled the skill, with its paths updated for any renamed project.
pub(super) fn enable_step(
    workspace: &Workspace,
    ledger: &Ledger,
    plan: &mut Plan,
    disabled: &DisabledSkill,
    today: &Action,
) -> Result<Vec<Step>> {
    let path = &today.location.path;
    if today.change_of_folder().is_some() && !fs::holds_no_file(path) {
        let location = workspace.env.shorten(path);
        return Err(refuse(format!(
            "something else is at {location} now; move it first"
        )));
    }
    let reversal = Reversal {
        workspace,
        ledger,
        action: today,
    };
    let mut step = reversal.step(plan)?;
    step.action.effects = vec![Effect::Expect];
    let old = &disabled.action;
    if old.location.path == *path {
        return Ok(vec![step]);
    }
    // It keeps its lineage, and so its trust.
    step.action.identity.anchors = lineage::identify(workspace, ledger, path).anchors;
    let effects = vec![Effect::Vacate];
    let vacated = Action::new(
        &old.name,
        old.identity.clone(),
        old.location.clone(),
        effects,
    );
    Ok(vec![step, Step::recording(vacated)])
}

/// The root in `scope` that most of the same clients look in.
pub fn counterpart(workspace: &Workspace, entry: &Entry, scope: Scope) -> Option<PathBuf> {
    let own = workspace
        .root_at(entry.installation.location.root.clone())
        .clients;
    let own = if own.is_empty() { vec!["codex"] } else { own };
    let fit = |root: &&Root| {
        let shared = root
            .clients
            .iter()
            .filter(|client| own.contains(client))
            .count();
        let is_namesake = root.path.parent().map(Path::file_name)
            == entry
                .installation
                .location
                .root
                .parent()
                .map(Path::file_name);
        // Of a project's folders, the outermost has the shortest path.
        (
            is_namesake,
            shared,
            root.clients.len(),
            std::cmp::Reverse(root.path.components().count()),
        )
    };
    let roots = workspace
        .known_roots
        .iter()
        .filter(|root| root.scope == scope);
    roots.max_by_key(fit).map(|root| root.path.clone())
}

/// The skill keeps its lineage, and so its trust, history and accepted findings.
pub fn relocate(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    root: &Path,
) -> Result<Plan> {
    check_is_on_disk(entry)?;
    let cannot = |why: String| refuse(format!("{} cannot be moved: {why}", entry.name()));
    let root = workspace.env.absolute(root);
    let route = root.join(
        entry
            .installation
            .location
            .route
            .file_name()
            .unwrap_or_default(),
    );
    let shown = workspace.env.shorten(&route);
    if fs::is_present(&route) {
        return Err(cannot(format!("{shown} exists already")));
    }
    if fs::real_path(&route).starts_with(entry.path()) {
        return Err(cannot("it would lie inside itself".into()));
    }
    let mut plan = Plan::new(Kind::Move, format!("Move {}", entry.name()), ledger);
    let mut leaving = Plan::new(Kind::Move, String::new(), ledger);
    let mut removal = reject::removal(workspace, &mut leaving, entry).map_err(cannot)?;
    let mut location = Location {
        path: fs::real_path(&route),
        route,
        root,
        links: Vec::new(),
    };
    let installation = Installation::at(workspace, location.clone());
    if let Some(obstacle) = obstacles::against_writing(workspace, &installation) {
        return Err(cannot(obstacle));
    }
    let mut arrival = Step::on(entry, vec![Effect::Expect]);
    if matches!(removal.content, Content::Removed) {
        if let Some(obstacle) = obstacles::against_relocating(entry.path()) {
            return Err(cannot(obstacle));
        }
        plan.say(format!(
            "Moves {} to {shown}, as it is. It stays {}.",
            workspace.env.shorten(entry.path()),
            entry.status.name()
        ));
        arrival.action.identity.anchors =
            lineage::identify(workspace, ledger, &location.path).anchors;
        arrival.action.before = None;
        removal.content = Content::Unchanged;
        arrival.reviewed = None;
        arrival.write = Some(Write {
            from: Some(entry.path().into()),
            state: entry.state.clone(),
            ..Write::default()
        });
    } else {
        // The real folder lies outside every root, so only the link to it moves.
        plan.say(format!(
            "Links {shown} to it instead. Its folder stays where it is."
        ));
        let link = Link {
            path: std::mem::replace(&mut location.path, entry.path().into()),
            target: entry.path().into(),
        };
        location.links.push(link.clone());
        arrival.write = Some(Write {
            link: vec![link],
            state: entry.state.clone(),
            ..Write::default()
        });
    }
    arrival.action.location = location;
    let lost = entry.installation.clients.difference(&installation.clients);
    let lost = crate::text::human::some_of(lost, 12);
    if entry.installation.clients.is_empty() && !installation.clients.is_empty() {
        let clients = crate::text::human::some_of(&*installation.clients, 12);
        plan.say(format!("Only these clients look there: {clients}."));
    }
    plan.warnings
        .extend((!lost.is_empty()).then(|| format!("These clients do not look there: {lost}.")));
    plan.warnings.extend(leaving.warnings);
    let departure = Step {
        write: Some(removal),
        ..Step::on(entry, vec![Effect::Vacate])
    };
    plan.steps.extend([departure, arrival]);
    Ok(plan)
}
