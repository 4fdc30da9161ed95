//! Spares the scan of a skill that was scanned before. Its files are still read and hashed, since
//! only their bytes can say that nothing changed.

use std::sync::Arc;

use super::discover::Site;
use super::{Depth, Reading, Workspace};
use crate::snapshot::{Hash, Snapshot, Surroundings};
use crate::store::Cache;
use crate::sys::names;

pub fn reading(workspace: &Workspace, cache: &Cache, snapshot: &Snapshot, site: &Site) -> Reading {
    if !cache.is_open() {
        return workspace.summarise(snapshot, site, Depth::Findings);
    }
    let slot = Hash::of(names::to_text(&site.place.path).as_bytes());
    let inputs = inputs(workspace, snapshot, site);
    if let Some(mut reading) = cache.get::<Reading>(slot, inputs) {
        Arc::make_mut(&mut reading.summary).note_surroundings_of(snapshot);
        workspace.book.restore(Arc::make_mut(&mut reading.report));
        return reading;
    }
    let reading = workspace.summarise(snapshot, site, Depth::Findings);
    cache.put(slot, inputs, &reading);
    reading
}

/// Everything that a reading is computed from.
fn inputs(workspace: &Workspace, snapshot: &Snapshot, site: &Site) -> Hash {
    let surroundings = Surroundings {
        modified: 0,
        ..snapshot.surroundings.clone()
    };
    let entries = snapshot.entries().values();
    let unread: Vec<_> = entries.filter_map(|entry| entry.unread.as_ref()).collect();
    let skill = (snapshot.digest(), surroundings, unread);
    let place = (site.scope, &site.place.route, site.folder_names());
    Hash::of(format!("{:?}", (&workspace.book.edition, skill, place)).as_bytes())
}
