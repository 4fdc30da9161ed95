//! What the queue says of an item before it is opened: how much there is to read, and which findings
//! are new. Both take a comparison, so they are cached.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::change::scan_unless_empty;
use super::old_findings::OldFindings;
use super::repeats;
use crate::catalog::{Entry, Workspace};
use crate::diff::{self, FileChange};
use crate::snapshot::Hash;
use crate::store::records::Level;
use crate::store::{Cache, Ledger};

#[derive(Serialize, Deserialize)]
struct Size {
    lines_to_read: usize,
    /// Those that may repeat between items, each with its number of lines.
    edits: Vec<(Hash, usize)>,
}

pub struct Scales<'a> {
    pub workspace: &'a Workspace,
    pub ledger: &'a Ledger,
    pub cache: &'a Cache,
}

/// False for an item that is read whole.
pub fn has_old_version(entry: &Entry) -> bool {
    entry
        .items()
        .iter()
        .any(|item| item.trusted.is_some() || item.compared_with.is_some())
}

impl Scales<'_> {
    /// A group's parts must have been weighed already.
    pub fn weigh(&self, entry: &mut Entry) {
        if !has_old_version(entry) {
            entry.lines_to_read = Some(entry.items().iter().map(|item| item.summary.lines).sum());
            return;
        }
        entry.lines_to_read = self.lines_to_read(entry);
        if !entry.is_group()
            && !entry.report.findings.is_empty()
            && let Some(old) = self.old_findings(entry)
        {
            let kind = entry.kind();
            old.mark_in(Arc::make_mut(&mut entry.report), kind);
        }
    }

    fn lines_to_read(&self, entry: &Entry) -> Option<usize> {
        let size = self.cached("size", entry, entry.digest_without_state(), || {
            let [old, new] = self.workspace.whole_versions_to_compare(entry).ok()?;
            let files = diff::between(&old, &new);
            Some(Size {
                lines_to_read: files.iter().map(FileChange::lines_to_read).sum(),
                edits: repeats::edits_of(&files)
                    .map(|(edit, _, lines)| (edit, lines))
                    .collect(),
            })
        })?;
        let is_approved =
            |edit| repeats::approved_in(self.cache, self.ledger, entry, edit).is_some();
        let repeated = size.edits.iter().filter(|(edit, _)| is_approved(*edit));
        Some(size.lines_to_read - repeated.map(|(_, lines)| lines).sum::<usize>())
    }

    fn old_findings(&self, entry: &Entry) -> Option<OldFindings> {
        let old = self.cached("old findings", entry, (), || {
            let (old, _) = self.workspace.versions_to_compare(entry).ok()?;
            Some(OldFindings::of(
                &scan_unless_empty(self.workspace, &old, &entry.installation),
                entry.kind(),
            ))
        })?;
        let source = entry.compared_with.as_deref().unwrap_or(entry);
        let trusted_disk = entry
            .proposed
            .as_ref()
            .filter(|open| open.is_disk_trusted)
            .and_then(|open| open.on_disk);
        let level = self
            .ledger
            .lineage(&source.identity.lineage)
            .level_of(trusted_disk.or(source.trusted)?);
        Some(if level == Some(Level::Approved) {
            old
        } else {
            old.without_alarms()
        })
    }

    /// `more` is what the result depends on besides the old version.
    fn cached<T: Serialize + DeserializeOwned>(
        &self,
        what: &str,
        entry: &Entry,
        more: impl std::fmt::Debug,
        compute: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let old_version = (
            entry.trusted,
            entry.compared_with.as_ref().map(|other| other.trusted),
            entry
                .proposed
                .as_ref()
                .map(|open| (open.on_disk, open.is_disk_trusted)),
            (entry.status, &entry.state, &entry.summary.alarming_state),
        );
        let slot = Hash::of_parts(&[what, &entry.id]);
        let inputs = Hash::of(
            format!("{:?}", (&self.workspace.book.cache_key, old_version, more)).as_bytes(),
        );
        self.cache
            .get(slot, inputs)
            .or_else(|| compute().inspect(|result| self.cache.put(slot, inputs, result)))
    }
}
