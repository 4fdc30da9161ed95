//! What has been on screen: the marks of the files that are read, and the lines of those that are
//! not yet.

use std::collections::{HashMap, HashSet};

use crate::diff::{FileChange, Line};
use crate::review::progress::ReadMarks;
use crate::snapshot::Hash;

#[derive(Default)]
pub struct ReadProgress {
    pub marks: ReadMarks,
    /// The marks that a worker has yet to save.
    pub unsaved: Vec<Hash>,
    /// By the mark that reading them all earns.
    lines: HashMap<Hash, HashSet<ChangedLine>>,
}

#[derive(PartialEq, Eq, Hash)]
enum ChangedLine {
    Old(usize),
    New(usize),
}

fn changed_lines(line: Line) -> impl Iterator<Item = ChangedLine> {
    let sides = [
        line.old.map(ChangedLine::Old),
        line.new.map(ChangedLine::New),
    ];
    sides
        .into_iter()
        .flatten()
        .filter(move |_| line.needs_reading())
}

impl ReadProgress {
    pub fn add(&mut self, mark: Hash) {
        if self.marks.0.insert(mark) {
            self.unsaved.push(mark);
            self.lines.remove(&mark);
        }
    }

    /// Records that some row about a file was shown, and which line if it was one. Returns whether
    /// the file is now read.
    pub fn record(&mut self, mark: Hash, file: &FileChange, line: Option<Line>) -> bool {
        self.lines
            .entry(mark)
            .or_default()
            .extend(line.into_iter().flat_map(changed_lines));
        // For a removed file, the reviewer need only see that it was removed.
        let is_read = file.new.is_none() || self.lines_left(mark, file) == 0;
        if is_read {
            self.add(mark);
        }
        is_read
    }

    pub fn lines_left(&self, mark: Hash, file: &FileChange) -> usize {
        file.lines_to_read()
            .saturating_sub(self.lines.get(&mark).map_or(0, HashSet::len))
    }

    pub fn has_shown(&self, mark: Hash, line: Line) -> bool {
        changed_lines(line).all(|line| {
            self.lines
                .get(&mark)
                .is_some_and(|shown| shown.contains(&line))
        })
    }
}
