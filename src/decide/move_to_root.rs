//! Move: puts a skill in another root, unchanged.

use std::path::{Path, PathBuf};

use super::common::checks::{self, cannot_be, check_is_on_disk};
use super::common::writes::removal_write;
use crate::catalog::{Entry, Installation, Workspace, lineage};
use crate::clients::{DEFAULT_CLIENT, Root, Scope};
use crate::error::Result;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::fs;
use crate::text::human;
use crate::tree::{Link, Location};
use crate::txn::plan::{Content, Plan, Step, Write};

/// The skill keeps its lineage, and so its trust, history and accepted findings.
pub fn move_to_root(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    root: &Path,
) -> Result<Plan> {
    let root = workspace.env.absolute(root);
    let route = root.join(entry.location().route.file_name().unwrap_or_default());
    move_to(workspace, ledger, entry, root, route)
}

pub(super) fn move_to(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    root: PathBuf,
    route: PathBuf,
) -> Result<Plan> {
    check_is_on_disk(entry)?;
    checks::check_is_skill_folder(entry, "moved")?;
    let cannot = |why| cannot_be(entry, "moved", why);
    let shown = workspace.env.shorten(&route);
    if fs::is_present(&route) {
        return Err(cannot(format!("{shown} exists already")));
    }
    if fs::real_path(&route).starts_with(entry.path()) {
        return Err(cannot("it would lie inside itself".into()));
    }
    let mut plan = Plan::new(Kind::Move, format!("Move {}", entry.name()), ledger);
    let mut leaving = Plan::new(Kind::Move, String::new(), ledger);
    let mut removal = removal_write(workspace, &mut leaving, entry).map_err(cannot)?;
    let mut location = Location::new(root, route);
    let installation = Installation::at(workspace, location.clone());
    if let Some(obstacle) = checks::why_not_writable(workspace, &installation) {
        return Err(cannot(obstacle));
    }
    let mut arrival = Step::on(entry, vec![Effect::Expect]);
    if matches!(removal.content, Content::Removed) {
        if let Some(obstacle) = checks::why_not_movable(entry.path()) {
            return Err(cannot(obstacle));
        }
        plan.say(format!(
            "Moves {} to {shown}, as it is. It stays {}.",
            workspace.env.shorten(entry.path()),
            entry.status.name()
        ));
        arrival.action.identity.anchors = lineage::identify(workspace, ledger, &location).anchors;
        arrival.action.before = None;
        removal.content = Content::Unchanged;
        arrival.fingerprint = None;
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
    let lost = human::some_of(lost, 12);
    if entry.installation.clients.is_empty() && !installation.clients.is_empty() {
        let clients = human::some_of(&*installation.clients, 12);
        plan.say(format!("Only these clients look there: {clients}."));
    }
    plan.warnings
        .extend((!lost.is_empty()).then(|| format!("These clients do not look there: {lost}.")));
    plan.warnings.extend(leaving.warnings);
    let departure = Step::on(entry, vec![Effect::Vacate]).writing(removal);
    plan.steps.extend([departure, arrival]);
    Ok(plan)
}

/// The root in `scope` that most of the same clients look in.
pub fn equivalent_root(workspace: &Workspace, entry: &Entry, scope: Scope) -> Option<PathBuf> {
    let own = workspace.root_at(entry.location().root.clone()).clients;
    let own = if own.is_empty() {
        vec![DEFAULT_CLIENT]
    } else {
        own
    };
    let fit = |root: &&Root| {
        let shared = root
            .clients
            .iter()
            .filter(|client| own.contains(client))
            .count();
        let is_namesake = root.path.parent().map(Path::file_name)
            == entry.location().root.parent().map(Path::file_name);
        // Of a project's folders, the outermost has the shortest path.
        (
            is_namesake,
            shared,
            root.clients.len(),
            std::cmp::Reverse(root.path.components().count()),
        )
    };
    let project = workspace.env.project();
    let roots = workspace
        .known_roots
        .iter()
        .filter(|root| root.scope == scope && root.takes_skills())
        .filter(|root| scope != Scope::Project || root.path.starts_with(&project));
    roots.max_by_key(fit).map(|root| root.path.clone())
}
