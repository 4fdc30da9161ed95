//! The rows of one file's diff: changed lines, the context around them, and folds for the rest.
//! The terminal UI and the reports both draw these.

use std::ops::Range;

use super::FileChange;

/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Row {
    Line(Line),
    /// Unchanged lines that are not shown, by their indexes in the new text.
    Fold(Range<usize>),
}

/// A line's index in each text that has it. Side by side, a changed line may have both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    /// `None` for an unchanged line.
    pub hunk: Option<usize>,
    pub old: Option<usize>,
    pub new: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Unchanged,
    Removed,
    Added,
}

impl Row {
    pub fn line(&self) -> Option<Line> {
        match self {
            Row::Line(line) => Some(*line),
            Row::Fold(_) => None,
        }
    }
}

impl Line {
    pub fn kind(self) -> LineKind {
        match (self.hunk, self.new) {
            (None, _) => LineKind::Unchanged,
            (Some(_), None) => LineKind::Removed,
            (Some(_), Some(_)) => LineKind::Added,
        }
    }

    /// The left and the right half of a side-by-side row.
    pub fn halves(self) -> [Line; 2] {
        [Line { new: None, ..self }, Line { old: None, ..self }]
    }
}

/// The default gives the rows of an ordinary unified diff. Ranges are lines of the new text.
#[derive(Default)]
pub struct RowOptions {
    pub is_side_by_side: bool,
    /// Shown with context, as a change is.
    pub important: Vec<Range<usize>>,
    /// Shown without context.
    pub revealed: Vec<Range<usize>>,
    /// Never fold a single line: in the TUI the fold would take a row anyway.
    pub shows_single_lines: bool,
}

pub fn rows(file: &FileChange, options: &RowOptions) -> Vec<Row> {
    let is_shown = shown_lines(file, options);
    let unchanged = |old_start, new| unchanged_rows(old_start, new, &is_shown, options);
    let mut rows = Vec::new();
    let (mut old_end, mut new_end) = (0, 0);
    for (index, lines) in file.hunks.iter().enumerate() {
        let (hunk, mut old, mut new) = (Some(index), lines.old.clone(), lines.new.clone());
        rows.extend(unchanged(old_end, new_end..new.start));
        (old_end, new_end) = (old.end, new.end);
        let changed = |old, new| Row::Line(Line { hunk, old, new });
        if options.is_side_by_side {
            let height = old.len().max(new.len());
            rows.extend((0..height).map(|_| changed(old.next(), new.next())));
        } else {
            rows.extend(old.map(|line| changed(Some(line), None)));
            rows.extend(new.map(|line| changed(None, Some(line))));
        }
    }
    rows.extend(unchanged(old_end, new_end..is_shown.len()));
    rows
}

/// For each line of the new text, whether it stays out of the folds.
fn shown_lines(file: &FileChange, options: &RowOptions) -> Vec<bool> {
    let count = file.new_text.lines().count();
    let changed = file.hunks.iter().map(|hunk| &hunk.new);
    let with_context = changed
        .chain(&options.important)
        .map(|lines| lines.start.saturating_sub(CONTEXT)..lines.end + CONTEXT);
    let mut is_shown = vec![false; count];
    for lines in with_context.chain(options.revealed.iter().cloned()) {
        is_shown[lines.start.min(count)..lines.end.min(count)].fill(true);
    }
    is_shown
}

/// The rows for the lines `new`, which the old text has too, from `old_start` on.
fn unchanged_rows(
    old_start: usize,
    new: Range<usize>,
    is_shown: &[bool],
    options: &RowOptions,
) -> Vec<Row> {
    let line = |index: usize| Line {
        hunk: None,
        old: Some(old_start + index - new.start),
        new: Some(index),
    };
    let mut rows = Vec::new();
    let mut start = new.start;
    for run in is_shown[new.clone()].chunk_by(|one, next| one == next) {
        let lines = start..start + run.len();
        start = lines.end;
        if run[0] || (options.shows_single_lines && run.len() == 1) {
            rows.extend(lines.map(line).map(Row::Line));
        } else {
            rows.push(Row::Fold(lines));
        }
    }
    rows
}
