//! One changed file: both of its versions, and the hunks between them.

use super::hunks::{self, Hunk};
use crate::snapshot::{Entry, File};

#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub renamed_from: Option<String>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// Empty for a side that is absent or not text.
    pub old_text: String,
    pub new_text: String,
    pub hunks: Vec<Hunk>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    Modified,
}

pub fn file_of(entry: &Option<Entry>) -> Option<&File> {
    entry.as_ref()?.file.as_ref()
}

impl FileChange {
    pub(super) fn new(
        path: &str,
        renamed_from: Option<String>,
        old: Option<&Entry>,
        new: Option<&Entry>,
    ) -> Self {
        let (old, new) = (old.cloned(), new.cloned());
        let text_of = |entry| file_of(entry).and_then(File::text).unwrap_or_default();
        let (old_text, new_text) = (text_of(&old), text_of(&new));
        let hunks = hunks::between(&old_text, &new_text);
        FileChange {
            path: path.into(),
            renamed_from,
            old,
            new,
            old_text,
            new_text,
            hunks,
        }
    }

    pub fn kind(&self) -> ChangeKind {
        match (&self.old, &self.new, &self.renamed_from) {
            (None, ..) => ChangeKind::Added,
            (_, None, _) => ChangeKind::Removed,
            (.., Some(_)) => ChangeKind::Renamed,
            _ => ChangeKind::Modified,
        }
    }

    pub fn verb(&self) -> &'static str {
        match self.kind() {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Renamed => "renamed",
            ChangeKind::Modified => "modified",
        }
    }

    pub fn lines_added(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.new.len()).sum()
    }

    pub fn lines_removed(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.old.len()).sum()
    }

    /// Whether single hunks can be left out: only where text maps back to bytes exactly.
    pub fn can_split(&self) -> bool {
        let is_plain = |entry: &Option<Entry>, text: &str| {
            entry.as_ref().is_some_and(|entry| entry.link.is_none())
                && file_of(entry).and_then(File::scannable) == Some(text.as_bytes())
        };
        is_plain(&self.old, &self.old_text) && is_plain(&self.new, &self.new_text)
    }
}
