//! Recognises a skill again when its path is not the same.

use std::path::Path;

use super::Workspace;
use crate::clients::plugins;
use crate::snapshot::Hash;
use crate::store::Ledger;
use crate::store::records::Identity;
use crate::sys::git::Checkout;
use crate::sys::names::to_text;

/// A skill keeps its path anchor beside the others, so that a later `git init` costs no trust.
pub fn identify(workspace: &Workspace, ledger: &Ledger, path: &Path) -> Identity {
    let in_plugin = workspace
        .plugin_cache(path)
        .and_then(|cache| plugins::without_version(cache, path));
    let in_git = || {
        let checkout = Checkout::containing(path)?;
        Some(format!(
            "git:{}:{}",
            to_text(&checkout.common_dir),
            to_text(path.strip_prefix(&checkout.top).ok()?)
        ))
    };
    let lasting = in_plugin
        .map(|versionless| format!("plugin:{}", to_text(&versionless)))
        .or_else(in_git);
    let anchors: Vec<String> = lasting
        .into_iter()
        .chain([format!("path:{}", to_text(path))])
        .collect();
    let known = anchors
        .iter()
        .find_map(|anchor| ledger.lineage_at(anchor))
        .cloned();
    Identity {
        lineage: known.unwrap_or_else(|| Hash::of(anchors[0].as_bytes()).short(16)),
        anchors,
    }
}
