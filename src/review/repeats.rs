//! Folds an edit that the reviewer has read and approved in another item, such as a version bump.
//!
//! The cache says in which version an edit was last shown, and the ledger whether that was then
//! approved. So an edit that was rejected, undone or approved unread is shown again.

use serde::{Deserialize, Serialize};

use crate::catalog::{Entry, Workspace};
use crate::diff::FileChange;
use crate::snapshot::{Digest, Hash};
use crate::store::{Cache, Ledger};

/// A change with more edits than this is no small repeat, and each edit costs a lookup.
const MAX_EDITS: usize = 32;

#[derive(Serialize, Deserialize)]
struct Shown {
    lineage: String,
    digest: Digest,
}

/// The edits that may repeat between items, each with its file and its number of lines.
pub(super) fn edits_of(files: &[FileChange]) -> impl Iterator<Item = (Hash, &FileChange, usize)> {
    let edited = files.iter().filter(|file| file.old.is_some());
    let edits = edited.flat_map(|file| {
        file.edits
            .iter()
            .map(move |(hunk, edit)| (*edit, file, file.lines_to_read_in(&file.hunks[*hunk])))
    });
    edits.take(MAX_EDITS)
}

/// The name of another item in which the edit was approved.
pub(super) fn approved_in(
    cache: &Cache,
    ledger: &Ledger,
    entry: &Entry,
    edit: Hash,
) -> Option<String> {
    let shown: Shown = cache.get(edit, edit)?;
    let lineage = ledger.lineage(&shown.lineage);
    let is_other = entry
        .items()
        .iter()
        .all(|item| item.identity.lineage != shown.lineage);
    (is_other && lineage.was_read(shown.digest)).then(|| lineage.name.clone())
}

pub(super) fn fold_approved(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    files: &mut [FileChange],
) {
    let cache = std::cell::LazyCell::new(|| workspace.store.cache());
    let approved = |(edit, ..): (Hash, &FileChange, usize)| {
        Some((edit, approved_in(&cache, ledger, entry, edit)?))
    };
    let names: std::collections::HashMap<Hash, String> =
        edits_of(files).filter_map(approved).collect();
    for file in files {
        file.fold_edits(|edit| Some(format!("{}, which you approved", names.get(&edit)?)));
    }
}

/// Call this when an item's diff is put before the reviewer.
pub fn note_shown(workspace: &Workspace, entry: &Entry, files: &[FileChange]) {
    let cache = std::cell::LazyCell::new(|| workspace.store.cache());
    for (edit, file, _) in edits_of(files) {
        let (item, _) = entry.item_with(&file.path);
        if let Some(digest) = item.digest() {
            let lineage = item.identity.lineage.clone();
            cache.put(edit, edit, &Shown { lineage, digest });
        }
    }
}
