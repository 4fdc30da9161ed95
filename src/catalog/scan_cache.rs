//! Caches scan results, so that an unchanged skill is not scanned again. Its files are still read
//! and hashed, since only that proves them unchanged.

use std::sync::Arc;

use super::{Depth, Installation, ScanResult, Workspace};
use crate::snapshot::{DiskDetails, Hash, Snapshot};
use crate::store::Cache;
use crate::sys::names;

pub fn get_or_scan(
    workspace: &Workspace,
    cache: &Cache,
    snapshot: &Snapshot,
    installation: &Installation,
) -> ScanResult {
    if !cache.is_open() {
        return workspace.summarise(snapshot, installation, Depth::Findings);
    }
    let slot = Hash::of(names::to_text(&installation.location.path).as_bytes());
    let inputs = cache_key(workspace, snapshot, installation);
    if let Some(mut result) = cache.get::<ScanResult>(slot, inputs) {
        Arc::make_mut(&mut result.summary).note_disk_details(snapshot);
        workspace.book.restore(Arc::make_mut(&mut result.report));
        return result;
    }
    let result = workspace.summarise(snapshot, installation, Depth::Findings);
    cache.put(slot, inputs, &result);
    result
}

/// A hash of everything that the scan result depends on.
fn cache_key(workspace: &Workspace, snapshot: &Snapshot, installation: &Installation) -> Hash {
    let disk = DiskDetails {
        modified: 0,
        ..snapshot.disk.clone()
    };
    let entries = snapshot.entries().values();
    let unread: Vec<_> = entries.filter_map(|entry| entry.unread.as_ref()).collect();
    let skill = (snapshot.digest(), disk, unread);
    let location = (
        installation.scope,
        &installation.location.route,
        installation.folder_names(),
    );
    Hash::of(format!("{:?}", (&workspace.book.cache_key, skill, location)).as_bytes())
}
