//! What the reviewer has marked or left out. Each belongs to the version that was on screen.

use std::collections::{BTreeMap, BTreeSet};

use super::Version;
use crate::catalog::Entry;
use crate::diff::Omission;
use crate::review::Listing;

#[derive(Default)]
pub struct Picks {
    /// Both are by the item's id.
    marked: BTreeMap<String, Version>,
    left_out: BTreeMap<String, (Version, BTreeSet<Omission>)>,
    /// The ids of items that changed after parts of them were left out.
    outdated: BTreeSet<String>,
    /// The ids of items that a decision is being applied to. These are expected to change.
    deciding: Vec<String>,
}

/// The names of the items whose marks or left-out hunks were cleared, because the items changed.
#[derive(Default)]
pub struct ClearedPicks {
    pub marks: Vec<String>,
    pub left_out: Vec<String>,
}

impl Picks {
    pub fn mark_count(&self) -> usize {
        self.marked.len()
    }

    pub fn is_marked(&self, entry: &Entry) -> bool {
        let marked = self.marked.get(&entry.id);
        marked.is_some_and(|version| *version == Version::of(entry))
    }

    pub fn toggle_mark(&mut self, version: Version) {
        if self.marked.remove(&version.id).is_none() {
            self.marked.insert(version.id.clone(), version);
        }
    }

    pub fn clear_marks(&mut self) {
        self.marked.clear();
    }

    /// Hunks are picked by number, which means nothing in another version's diff.
    pub fn left_out_of(&self, version: &Version) -> BTreeSet<Omission> {
        match self.left_out.get(&version.id) {
            Some((picked_in, omitted)) if picked_in == version => omitted.clone(),
            _ => BTreeSet::new(),
        }
    }

    pub fn toggle_left_out(&mut self, version: Version, omission: Omission) {
        let mut omitted = self.left_out_of(&version);
        if !omitted.remove(&omission) {
            omitted.insert(omission);
        }
        self.forget_left_out(&version.id);
        if !omitted.is_empty() {
            self.left_out.insert(version.id.clone(), (version, omitted));
        }
    }

    fn forget_left_out(&mut self, id: &str) {
        self.left_out.remove(id);
        self.outdated.remove(id);
    }

    /// Whether parts of an earlier version were left out, and nothing has been picked since.
    pub fn is_outdated(&self, entry: &Entry) -> bool {
        self.outdated.contains(&entry.id)
    }

    pub fn start_deciding(&mut self, ids: Vec<String>) {
        self.deciding = ids;
    }

    /// A decision that failed leaves its picks for the next try.
    pub fn finish_deciding(&mut self, has_succeeded: bool) {
        for id in std::mem::take(&mut self.deciding) {
            if has_succeeded {
                self.forget_left_out(&id);
            }
        }
        self.clear_marks();
    }

    /// Drops whatever was picked in a version that is no longer in the queue.
    pub fn keep_current(&mut self, listing: &Listing) -> ClearedPicks {
        let waiting = |id: &str| {
            let entry = listing.entry(id);
            entry.filter(|entry| entry.is_waiting())
        };
        let is_current =
            |version: &Version| waiting(&version.id).map(Version::of).as_ref() == Some(version);
        let mut dropped = ClearedPicks::default();
        for (id, version) in self.marked.extract_if(.., |_, marked| !is_current(marked)) {
            if !self.deciding.contains(&id) {
                dropped.marks.push(version.name);
            }
        }
        let stale = (self.left_out).extract_if(.., |_, (picked_in, _)| !is_current(picked_in));
        for (id, (version, _)) in stale {
            if !self.deciding.contains(&id) {
                dropped.left_out.push(version.name);
            }
            self.outdated.insert(id);
        }
        dropped
    }
}
