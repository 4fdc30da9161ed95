//! One changed file: both of its versions, and the hunks between them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::hunks::{self, Hunk};
use crate::item;
use crate::snapshot::{self, Entry, File, Hash};

#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub renamed_from: Option<String>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// Empty for a side that is absent or not text.
    pub old_text: Arc<str>,
    pub new_text: Arc<str>,
    pub hunks: Vec<Hunk>,
    /// Of the old side and of the new.
    pub(super) known: [Known; 2],
    /// What identifies a hunk's edit in other files, by the hunk's index.
    pub edits: BTreeMap<usize, Hash>,
}

/// For each line, by its index, some of its bytes.
pub type WordsByLine = BTreeMap<usize, Vec<Range<usize>>>;

/// The text on one side of a file's hunks that the reader has met already.
#[derive(Debug, Clone, Default)]
pub(super) struct Known {
    /// The lines that have nothing else.
    pub lines: BTreeMap<usize, Reason>,
    /// What is left to read on the lines that are known in part.
    pub new_words: WordsByLine,
}

/// Why a changed line need not be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    Rewrapped,
    Moved(Arc<Move>),
    /// With where the same edit is shown.
    Repeated(Arc<str>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Move {
    pub from: Section,
    pub to: Section,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Section {
    pub path: String,
    /// Empty above the first heading.
    pub heading: String,
}

/// Whether a client puts the file in the prompt, where other files are read only on demand.
pub fn is_loaded(path: &str) -> bool {
    let is_prompt_folder = |folder| {
        matches!(
            snapshot::base_name(folder),
            "commands" | "agents" | "prompts"
        )
    };
    item::is_main_file(snapshot::base_name(path)) || snapshot::ancestors(path).any(is_prompt_folder)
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
            old_text: old_text.into(),
            new_text: new_text.into(),
            hunks,
            known: Default::default(),
            edits: BTreeMap::new(),
        }
    }

    /// A file that is shown although it has not changed.
    pub fn unchanged(path: &str, snapshot: &snapshot::Snapshot) -> Option<FileChange> {
        let entry = snapshot.entries().get(path)?;
        Some(FileChange::new(path, None, Some(entry), Some(entry)))
    }

    pub fn old_path(&self) -> &str {
        self.renamed_from.as_ref().unwrap_or(&self.path)
    }

    /// The changed lines, less those that were only moved, rewrapped or repeated.
    pub fn lines_to_read(&self) -> usize {
        let known: usize = self.known.iter().map(|side| side.lines.len()).sum();
        self.lines_added() + self.lines_removed() - known
    }

    /// The removed lines whose text is nowhere in the new version.
    pub fn lines_lost(&self) -> usize {
        let kept = self.known[0]
            .lines
            .values()
            .filter(|reason| !matches!(reason, Reason::Repeated(_)));
        self.lines_removed() - kept.count()
    }

    pub fn lines_to_read_in(&self, hunk: &Hunk) -> usize {
        let [old, new] = &self.known;
        let known =
            old.lines.range(hunk.old.clone()).count() + new.lines.range(hunk.new.clone()).count();
        hunk.old.len() + hunk.new.len() - known
    }

    /// One for each changed line that need not be read.
    pub fn reasons(&self) -> impl Iterator<Item = &Reason> {
        self.known.iter().flat_map(|side| side.lines.values())
    }

    /// Whether the new text's line of this index is added, and has to be read.
    pub fn is_new_line(&self, line: usize) -> bool {
        let hunk = self
            .hunks
            .get(self.hunks.partition_point(|hunk| hunk.new.end <= line));
        hunk.is_some_and(|hunk| hunk.new.contains(&line))
            && !self.known[1].lines.contains_key(&line)
    }

    /// Folds each edit for which `shown_in` names another place.
    pub fn fold_edits(&mut self, shown_in: impl Fn(Hash) -> Option<String>) {
        self.edits.retain(|hunk, edit| {
            let Some(place) = shown_in(*edit) else {
                return true;
            };
            let (Hunk { old, new }, reason) =
                (self.hunks[*hunk].clone(), Reason::Repeated(place.into()));
            for (side, lines) in self.known.iter_mut().zip([old, new]) {
                side.lines.extend(lines.map(|line| (line, reason.clone())));
            }
            false
        });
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
            ChangeKind::Modified if self.old == self.new => "unchanged",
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
