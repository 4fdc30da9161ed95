//! Identifies a skill across worktrees and plugin versions. A lineage is one skill through all its
//! versions and locations.

use std::path::{Path, PathBuf};

use super::Workspace;
use crate::clients::plugins;
use crate::snapshot::Hash;
use crate::store::Ledger;
use crate::store::records::Identity;
use crate::sys::git::Checkout;
use crate::sys::names::to_text;

/// The anchors always include the plain path, so a skill stays trusted after a later `git init`.
pub fn identify(workspace: &Workspace, ledger: &Ledger, path: &Path) -> Identity {
    let in_plugin = workspace
        .plugin_cache(path)
        .and_then(|cache| plugins::without_version(cache, path));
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
    let known = anchors
        .iter()
        .chain(&in_main_worktree)
        .find_map(|anchor| ledger.lineage_at(anchor))
        .cloned();
    Identity {
        lineage: known.unwrap_or_else(|| Hash::of(anchors[0].as_bytes()).short(16)),
        anchors,
    }
}
