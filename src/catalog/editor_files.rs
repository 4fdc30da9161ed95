//! Tells an open editor's swap files from look-alikes that came in a proposal or a commit.

use std::path::Path;

use super::Workspace;
use crate::item::{ItemKind, editor_files};
use crate::snapshot::Snapshot;
use crate::store::{Ledger, Lineage};
use crate::sys::git::Checkout;
use crate::sys::{Env, fs, names};
use crate::tree::Location;

/// Those in `live`, and those that the trusted version had because it was approved while open.
pub fn find(
    workspace: &Workspace,
    ledger: &Ledger,
    lineage: &Lineage,
    location: &Location,
    live: &Snapshot,
) -> Vec<String> {
    if location.kind != ItemKind::Skill || workspace.since.is_some() {
        return Vec::new();
    }
    let mut found = written_here(&workspace.env, location, live);
    if lineage.level_of(live.digest()).is_none()
        && let Some(trusted) = lineage
            .latest()
            .and_then(|digest| workspace.store.snapshot(digest).ok())
    {
        let closed = written_here(&workspace.env, location, &trusted).into_iter();
        found.extend(closed.filter(|path| !live.has(path)));
    }
    let was_proposed = |path: &String| {
        let proposals = ledger.proposals.iter().filter(|one| {
            one.location.path == location.path && ledger.outcome(one.id).is_approval()
        });
        let mut versions = proposals.filter_map(|one| workspace.store.snapshot(one.digest).ok());
        versions.any(|version| version.has(path))
    };
    let is_committed = |path: &String| {
        Checkout::containing(&location.path)
            .is_some_and(|checkout| checkout.tracks(&location.path.join(names::to_path(path))))
    };
    found.retain(|path| !was_proposed(path) && !is_committed(path));
    found
}

fn written_here(env: &Env, location: &Location, snapshot: &Snapshot) -> Vec<String> {
    let is_here = |(path, entry): &(&String, &_)| {
        editor_files::open_file(path, entry).is_some_and(|open| {
            let file = location.path.join(names::to_path(&open.path));
            open.recorded
                .is_none_or(|recorded| is_path_of(env, &recorded, &file))
        })
    };
    snapshot
        .entries()
        .iter()
        .filter(is_here)
        .map(|(path, _)| path.clone())
        .collect()
}

/// Vim writes the home folder as `~` and the user's name.
fn is_path_of(env: &Env, recorded: &str, file: &Path) -> bool {
    let in_home = recorded
        .strip_prefix('~')
        .and_then(|rest| rest.split_once('/'));
    let path = in_home.map_or(recorded.into(), |(_, rest)| env.home.join(rest));
    path.is_absolute() && fs::resolve(&path) == fs::resolve(file)
}
