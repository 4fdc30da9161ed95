//! The two versions of a skill that a review compares.

use std::sync::Arc;

use super::{Entry, Status, Workspace};
use crate::clients::Scope;
use crate::error::Result;
use crate::snapshot::{self, Entries, Snapshot};

impl Workspace {
    /// Like `versions_to_compare`, with each of a group's parts in its folder.
    pub fn whole_versions_to_compare(&self, entry: &Entry) -> Result<[Snapshot; 2]> {
        let (mut old, mut new) = (Entries::new(), Entries::new());
        for item in entry.items() {
            let (its_old, its_new) = self.versions_to_compare(item)?;
            old.extend(its_old.placed_in(&entry.folder_of(item)));
            new.extend(its_new.placed_in(&entry.folder_of(item)));
        }
        Ok([old, new].map(Snapshot::new))
    }

    /// The trusted version, and the one that approving would trust. State files are left out unless
    /// they need review.
    pub fn versions_to_compare(&self, entry: &Entry) -> Result<(Snapshot, Snapshot)> {
        let current = self.snapshot_of(entry)?;
        // A proposal is shown against the disk only if the disk is trusted. Otherwise approving it
        // would also approve whatever is there, unseen.
        let trusted_disk = entry
            .proposed
            .as_ref()
            .filter(|proposed| proposed.is_disk_trusted)
            .and_then(|_| self.read_if_present(entry.location()));
        let trusted_disk = trusted_disk.filter(|disk| {
            Some(disk.digest()) == entry.on_disk()
                || self.has_only_new_state(entry.disk_fingerprint(), disk, &entry.installation)
        });
        let is_fresh_install = entry.proposed.is_some()
            && entry.on_disk().is_none()
            && entry.installation.scope != Scope::Plugin;
        let other = entry.compared_with.as_ref().and_then(|other| other.trusted);
        let old = match (
            trusted_disk,
            other.or(entry.trusted.filter(|_| !is_fresh_install)),
        ) {
            (Some(disk), _) => disk,
            (None, Some(digest)) => self.store.snapshot(digest)?,
            (None, None) => Snapshot::default(),
        };
        let new = if entry.status == Status::Missing {
            Arc::default()
        } else {
            current
        };
        let is_quiet_state = |path: &String| {
            snapshot::is_within_any(path, &entry.state)
                && !entry.summary.alarming_state.contains(path)
        };
        let reviewed = |side: &Snapshot| {
            Snapshot::new(
                side.entries()
                    .iter()
                    .filter(|(path, _)| !is_quiet_state(path))
                    .map(|(path, entry)| (path.clone(), entry.clone()))
                    .collect(),
            )
        };
        Ok((reviewed(&old), reviewed(&new)))
    }
}
