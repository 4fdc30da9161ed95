//! Approval in part: the new version without the hunks and files that the reviewer left out.

use std::collections::BTreeSet;

use super::file_change::{FileChange, file_of};
use crate::snapshot::{Entries, Entry, File, Snapshot};

/// A file's path, and the hunk of it that is left out; `None` leaves out the whole file.
pub type Omission = (String, Option<usize>);

/// `new`, as it would be without the omitted changes.
pub fn apply_except(
    new: &Snapshot,
    changes: &[FileChange],
    omitted: &BTreeSet<Omission>,
) -> Snapshot {
    let mut entries: Entries = new.entries().clone();
    for change in changes {
        let is_omitted = |hunk| omitted.contains(&(change.path.clone(), hunk));
        if is_omitted(None) {
            entries.remove(&change.path);
            let path = change.renamed_from.as_ref().unwrap_or(&change.path);
            entries.extend(change.old.clone().map(|old| (path.clone(), old)));
        } else if change.can_split() && (0..change.hunks.len()).any(|hunk| is_omitted(Some(hunk))) {
            let text = text_without(change, |hunk| is_omitted(Some(hunk)));
            let executable = file_of(&change.new).is_some_and(|file| file.executable);
            let file = File::new(text.into_bytes(), executable);
            entries.insert(change.path.clone(), Entry::file(file));
        }
    }
    Snapshot::new(entries)
}

/// The new text, with the old lines back where a hunk is left out.
fn text_without(change: &FileChange, is_omitted: impl Fn(usize) -> bool) -> String {
    let old: Vec<&str> = change.old_text.split_inclusive('\n').collect();
    let new: Vec<&str> = change.new_text.split_inclusive('\n').collect();
    let mut lines: Vec<&str> = Vec::new();
    let mut done = 0;
    for (index, hunk) in change.hunks.iter().enumerate() {
        if is_omitted(index) {
            lines.extend(&new[done..hunk.new.start]);
            lines.extend(&old[hunk.old.clone()]);
            done = hunk.new.end;
        }
    }
    lines.extend(&new[done..]);
    let mut text = String::new();
    for line in lines {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.push_str(line);
    }
    text
}
