//! What the reviewer has read. A mark is a hash of content, so it outlasts quitting and renames, and
//! a further edit makes only that file unread again.

use std::collections::HashSet;

use super::change::Change;
use crate::catalog::Workspace;
use crate::diff::{self, FileChange};
use crate::snapshot::{self, Hash};

#[derive(Debug, Clone, Default)]
pub struct ReadMarks(pub HashSet<Hash>);

/// The mark for having read a file's change.
pub fn mark_of_change(file: &FileChange) -> Hash {
    let content = |entry: &Option<snapshot::Entry>| {
        entry.as_ref().map(|entry| {
            (
                entry.link.clone(),
                entry.file.as_ref().map(|file| (file.hash, file.executable)),
            )
        })
    };
    // What is folded depends on the other files, so the number of open lines is part of it.
    let shown = (
        snapshot::base_name(&file.path),
        diff::is_loaded(&file.path),
        file.lines_to_read(),
    );
    Hash::of(format!("read {:?}", (shown, content(&file.old), content(&file.new))).as_bytes())
}

/// The mark for having read a file to its end in the catalog.
pub fn mark_of_whole(file: &snapshot::File) -> Hash {
    Hash::of_parts(&["read whole", &file.hash.to_string()])
}

/// The marks of which any one makes the file read.
fn marks_of(file: &FileChange) -> impl Iterator<Item = Hash> {
    // The catalog shows a link's content but not where it leads, so that is not enough.
    let whole = file
        .new
        .as_ref()
        .filter(|entry| entry.link.is_none())
        .and_then(|entry| entry.file.as_ref());
    whole
        .map(mark_of_whole)
        .into_iter()
        .chain([mark_of_change(file)])
}

/// The marks for these changes that were saved.
pub fn load<'f>(workspace: &Workspace, files: impl Iterator<Item = &'f FileChange>) -> Vec<Hash> {
    let cache = std::cell::LazyCell::new(|| workspace.store.cache());
    files
        .flat_map(marks_of)
        .filter(|mark| cache.get::<()>(*mark, *mark).is_some())
        .collect()
}

pub fn save(workspace: &Workspace, marks: &[Hash]) {
    let cache = workspace.store.cache();
    marks.iter().for_each(|mark| cache.put(*mark, *mark, &()));
}

impl ReadMarks {
    pub fn has_read(&self, file: &FileChange) -> bool {
        let is_all_known = file.lines_to_read() == 0 && file.remarks().is_empty();
        is_all_known || marks_of(file).any(|mark| self.0.contains(&mark))
    }

    /// For each of the changes that are decided on together, its unread files. An edit that was read
    /// in one counts for the others.
    pub fn unread<'c>(&self, changes: &'c [Change]) -> Vec<Vec<&'c FileChange>> {
        let read = changes
            .iter()
            .flat_map(|change| &change.files)
            .filter(|file| self.has_read(file));
        let edits: HashSet<&Hash> = read.flat_map(|file| file.edits.values()).collect();
        let only_repeats = |file: &FileChange| {
            let repeated = file.edits.iter().filter(|(_, edit)| edits.contains(edit));
            let lines: usize = repeated
                .map(|(hunk, _)| file.lines_to_read_in(&file.hunks[*hunk]))
                .sum();
            lines == file.lines_to_read() && file.remarks().is_empty()
        };
        let unread_in = |change: &'c Change| {
            change
                .files
                .iter()
                .filter(|file| !self.has_read(file) && !only_repeats(file))
                .collect()
        };
        changes.iter().map(unread_in).collect()
    }
}
