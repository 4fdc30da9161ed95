//! Identifies an item across worktrees and plugin versions. A lineage is one item through all its
//! versions and locations.

use std::path::{Path, PathBuf};

use super::Workspace;
use crate::clients::plugins::cache;
use crate::snapshot::Hash;
use crate::store::Ledger;
use crate::store::records::Identity;
use crate::sys::git::Checkout;
use crate::sys::names::to_text;
use crate::tree::Location;

/// The anchors always include the plain path, so a skill stays trusted after a later `git init`.
pub fn identify(workspace: &Workspace, ledger: &Ledger, location: &Location) -> Identity {
    let path = &location.path;
    let in_plugin = without_version(workspace, location);
    let checkout = Checkout::containing(path).filter(|_| in_plugin.is_none());
    let in_git = checkout
        .as_ref()
        .and_then(|checkout| Some((&checkout.common_dir, path.strip_prefix(&checkout.top).ok()?)));
    let by_path = |path: &Path| format!("path:{}", to_text(path));
    let lasting = in_plugin.map(|versionless| format!("plugin:{}", to_text(&versionless)));
    let lasting = lasting.or(in_git
        .map(|(repository, inside)| format!("git:{}:{}", to_text(repository), to_text(inside))));
    let anchors: Vec<String> = lasting.into_iter().chain([by_path(path)]).collect();
    // A skill that was trusted before there was a repository is known only by its first path.
    let in_main_worktree = in_git.map(|(repository, inside)| {
        let path = repository.with_file_name(inside);
        by_path(&PathBuf::from_iter(path.components()))
    });
    // A copy that has become a link is known by the link's path.
    let links = || location.paths().filter(|link| *link != path);
    let earlier_paths = in_main_worktree
        .into_iter()
        .chain(links().map(|link| by_path(link)));
    let earlier_paths =
        earlier_paths.chain(as_proposed(workspace, location).map(|path| by_path(&path)));
    let known = (anchors.iter().cloned().chain(earlier_paths))
        .find_map(|anchor| ledger.lineage_at(&anchor))
        .or_else(|| links().find_map(|link| ledger.lineage_linked_from(link)))
        .cloned();
    Identity {
        lineage: known.unwrap_or_else(|| Hash::of(anchors[0].as_bytes()).short(16)),
        anchors,
    }
}

/// For a plugin that a client updates, the item's path with `*` for the version.
fn without_version(workspace: &Workspace, location: &Location) -> Option<PathBuf> {
    let path = &location.path;
    if let Some(cache) = workspace.plugin_cache(path) {
        return cache::without_version(cache, path);
    }
    let plugin = location
        .plugin
        .as_ref()
        .filter(|plugin| plugin.key != plugin.path)?;
    Some(plugin.key.join(path.strip_prefix(&plugin.path).ok()?))
}

/// Where an installed plugin's item was, if the plugin was read as a proposal first.
fn as_proposed(workspace: &Workspace, location: &Location) -> Option<PathBuf> {
    let plugin = location
        .plugin
        .as_ref()
        .filter(|plugin| !plugin.installs.is_empty())?;
    let top = workspace.store.proposed_plugins().join(&plugin.name);
    Some(top.join(location.path_in_plugin()?).components().collect())
}
