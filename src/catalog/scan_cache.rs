//! Caches scan results, so that an unchanged skill is not scanned again. Its files are still read
//! and hashed, since only that proves them unchanged.

use std::sync::Arc;

use super::{Depth, Installation, ScanResult, Workspace, summarise};
use crate::item::ItemKind;
use crate::snapshot::{DiskDetails, Hash, Snapshot};
use crate::store::Cache;
use crate::sys::names;

pub fn get_or_scan(
    workspace: &Workspace,
    cache: &Cache,
    snapshot: &Snapshot,
    installation: &Installation,
) -> ScanResult {
    let mut result = get_or_scan_alone(workspace, cache, snapshot, installation);
    summarise::add_surroundings(workspace, installation, &mut result);
    result
}

fn get_or_scan_alone(
    workspace: &Workspace,
    cache: &Cache,
    snapshot: &Snapshot,
    installation: &Installation,
) -> ScanResult {
    // A config's findings quote lines that may hold secrets.
    if !cache.is_open() || installation.location.kind == ItemKind::Config {
        return workspace.summarise_alone(snapshot, installation, Depth::Findings);
    }
    let slot = Hash::of(names::to_text(&installation.location.path).as_bytes());
    let inputs = cache_key(workspace, snapshot, installation);
    if let Some(mut result) = cache.get::<ScanResult>(slot, inputs) {
        Arc::make_mut(&mut result.summary).note_disk_details(snapshot);
        workspace.book.restore(Arc::make_mut(&mut result.report));
        return result;
    }
    let result = workspace.summarise_alone(snapshot, installation, Depth::Findings);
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
        (
            installation.location.kind,
            installation.location.default_name(),
        ),
        installation.location.path_in_plugin(),
    );
    Hash::of(format!("{:?}", (&workspace.book.cache_key, skill, location)).as_bytes())
}
