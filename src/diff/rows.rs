//! The rows of one file's diff: the lines to read, the context around them, and folds for the rest.
//! The terminal UI and the reports both draw these.

use std::ops::Range;

use super::file_change::{FileChange, Reason, Section};
use crate::text::{human, width};

/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;
/// How many rewrapped lines are, so that a sentence can be read whole.
const REWRAPPED_CONTEXT: usize = 1;
const MAX_HEADING_WIDTH: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Row {
    Line(Line),
    Fold(Fold),
}

/// A line's index in each text that has it. Side by side, a changed line may have both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    /// `None` for an unchanged line.
    pub hunk: Option<usize>,
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// It is changed, but only moved, rewrapped or repeated.
    pub is_known: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Unchanged,
    Removed,
    Added,
}

/// Lines that are not shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fold {
    /// Indexes into `all_lines`.
    pub positions: Range<usize>,
    /// `None` if they are all unchanged.
    pub reason: Option<Reason>,
    /// The lines of the new text among them.
    pub new: Range<usize>,
    /// Whether they are all removed or blank.
    is_removal: bool,
}

impl Line {
    pub fn kind(self) -> LineKind {
        match (self.hunk, self.new) {
            (None, _) => LineKind::Unchanged,
            (Some(_), None) => LineKind::Removed,
            (Some(_), Some(_)) => LineKind::Added,
        }
    }

    pub fn needs_reading(self) -> bool {
        self.hunk.is_some() && !self.is_known
    }

    /// The left and the right half of a side-by-side row.
    pub fn halves(self) -> [Line; 2] {
        [Line { new: None, ..self }, Line { old: None, ..self }]
    }
}

impl Fold {
    /// `was_unread` says whether the old file at a path was trusted without being read.
    pub fn phrase(&self, was_unread: impl Fn(&str) -> bool) -> String {
        let lines = human::count(self.positions.len(), "line");
        match &self.reason {
            None => human::count(self.positions.len(), "unchanged line"),
            Some(Reason::Rewrapped) if self.new.is_empty() => format!("{lines} only rewrapped"),
            Some(Reason::Rewrapped) => format!(
                "{}, unchanged or only rewrapped",
                human::count(self.new.len(), "line")
            ),
            Some(Reason::Repeated(place)) => format!("{lines} with the same edit as in {place}"),
            Some(Reason::Moved(moved)) => {
                let [from, to] = [&moved.from, &moved.to]
                    .map(|end| name_of(end, moved.from.path != moved.to.path));
                let direction = if self.is_removal { "out" } else { "in" };
                let is_unread = !self.is_removal && was_unread(&moved.from.path);
                let warning = if is_unread {
                    "; it was only trusted unread"
                } else {
                    ""
                };
                format!("{lines} moved {direction}, from {from} to {to}{warning}")
            }
        }
    }
}

fn name_of(section: &Section, shows_path: bool) -> String {
    let heading = format!("“{}”", width::truncate(&section.heading, MAX_HEADING_WIDTH));
    match (shows_path, section.heading.is_empty()) {
        (true, true) => format!("the top of {}", section.path),
        (true, false) => format!("{} {heading}", section.path),
        (false, true) => "the top".into(),
        (false, false) => heading,
    }
}

#[derive(Default)]
pub struct RowOptions {
    /// An ordinary unified diff, which folds only unchanged lines.
    pub is_plain: bool,
    pub is_side_by_side: bool,
    /// Lines of the new text that are shown with context, as a change is.
    pub important: Vec<Range<usize>>,
    /// Indexes into `all_lines` that are shown without context.
    pub revealed: Vec<Range<usize>>,
    /// Never fold a single unchanged line: in the TUI the fold would take a row anyway.
    pub shows_single_lines: bool,
}

/// Every line of both texts, in the order of a unified diff.
pub fn all_lines(file: &FileChange) -> Vec<Line> {
    let unchanged = |(old, new)| Line {
        hunk: None,
        old: Some(old),
        new: Some(new),
        is_known: false,
    };
    let (mut lines, mut old_end, mut new_end) = (Vec::new(), 0, 0);
    for (index, hunk) in file.hunks.iter().enumerate() {
        lines.extend((old_end..).zip(new_end..hunk.new.start).map(unchanged));
        let removed = hunk.old.clone().map(|line| (Some(line), None));
        let added = hunk.new.clone().map(|line| (None, Some(line)));
        for (old, new) in removed.chain(added) {
            let line = Line {
                hunk: Some(index),
                old,
                new,
                is_known: false,
            };
            lines.push(Line {
                is_known: reason_of(file, line).is_some(),
                ..line
            });
        }
        (old_end, new_end) = (hunk.old.end, hunk.new.end);
    }
    lines.extend(
        (old_end..)
            .zip(new_end..file.new_text.lines().count())
            .map(unchanged),
    );
    lines
}

fn reason_of(file: &FileChange, line: Line) -> Option<&Reason> {
    match line.kind() {
        LineKind::Unchanged => None,
        LineKind::Removed => file.known[0].lines.get(&line.old?),
        LineKind::Added => file.known[1].lines.get(&line.new?),
    }
}

pub fn rows(file: &FileChange, options: &RowOptions) -> Vec<Row> {
    let mut lines = all_lines(file);
    if options.is_plain {
        lines.iter_mut().for_each(|line| line.is_known = false);
    }
    let is_shown = shown_lines(file, &lines, options);
    let is_blank: Vec<bool> = file
        .new_text
        .lines()
        .map(|line| line.trim().is_empty())
        .collect();
    let (mut rows, mut start) = (Vec::new(), 0);
    for run in is_shown.chunk_by(|one, next| one == next) {
        let positions = start..start + run.len();
        start = positions.end;
        let is_single = run.len() == 1 && lines[positions.start].hunk.is_none();
        let is_open = run[0] || (options.shows_single_lines && is_single);
        if !is_open {
            rows.extend(
                folds(file, &lines, &is_blank, positions)
                    .into_iter()
                    .map(Row::Fold),
            );
        } else if options.is_side_by_side {
            rows.extend(side_by_side(&lines[positions]).into_iter().map(Row::Line));
        } else {
            rows.extend(lines[positions].iter().copied().map(Row::Line));
        }
    }
    rows
}

/// For each of `lines`, whether it stays out of the folds.
fn shown_lines(file: &FileChange, lines: &[Line], options: &RowOptions) -> Vec<bool> {
    let is_important = |line: &Line| {
        let has_it = |range: &Range<usize>| line.new.is_some_and(|index| range.contains(&index));
        options.important.iter().any(has_it)
    };
    let mut is_shown = vec![false; lines.len()];
    let mut show_context = |positions: &mut dyn Iterator<Item = usize>| {
        let mut rewrapped = 0;
        for position in positions.take(CONTEXT) {
            let line = lines[position];
            if line.hunk.is_some() {
                rewrapped += 1;
                let is_rewrapped =
                    line.new.is_some() && reason_of(file, line) == Some(&Reason::Rewrapped);
                if !is_rewrapped || rewrapped > REWRAPPED_CONTEXT {
                    break;
                }
            }
            is_shown[position] = true;
        }
    };
    let wanted =
        (0..lines.len()).filter(|at| lines[*at].needs_reading() || is_important(&lines[*at]));
    let wanted: Vec<usize> = wanted.collect();
    for position in &wanted {
        show_context(&mut (0..*position).rev());
        show_context(&mut (position + 1..lines.len()));
    }
    for range in wanted
        .iter()
        .map(|at| *at..at + 1)
        .chain(options.revealed.iter().cloned())
    {
        is_shown[range.start.min(lines.len())..range.end.min(lines.len())].fill(true);
    }
    is_shown
}

/// Each move and each repeat gets a fold of its own, and the rest share them.
fn folds(
    file: &FileChange,
    lines: &[Line],
    is_blank: &[bool],
    positions: Range<usize>,
) -> Vec<Fold> {
    let mut folds: Vec<Fold> = Vec::new();
    for position in positions {
        let line = lines[position];
        let (reason, is_removal) = (reason_of(file, line), line.new.is_none());
        let is_spacing = line.hunk.is_none() && line.new.is_some_and(|index| is_blank[index]);
        let joins = |last: &&mut Fold| match (&last.reason, reason) {
            _ if is_spacing => true,
            (None | Some(Reason::Rewrapped), None | Some(Reason::Rewrapped)) => true,
            (Some(Reason::Repeated(_)), None) => true,
            (Some(Reason::Moved(_)), _) if last.is_removal != is_removal => false,
            (own, other) => own.as_ref() == other,
        };
        let new = line.new.map_or(0..0, |index| index..index + 1);
        match folds.last_mut().filter(joins) {
            Some(last) => {
                last.positions.end += 1;
                last.reason = last.reason.take().or(reason.cloned());
                last.new = if last.new.is_empty() {
                    new
                } else {
                    last.new.start..last.new.end.max(new.end)
                };
            }
            None => folds.push(Fold {
                positions: position..position + 1,
                reason: reason.cloned(),
                new,
                is_removal,
            }),
        }
    }
    folds
}

/// Puts each hunk's removed lines beside its added ones.
fn side_by_side(lines: &[Line]) -> Vec<Line> {
    let mut rows = Vec::new();
    for run in lines.chunk_by(|one, next| (one.hunk, one.is_known) == (next.hunk, next.is_known)) {
        let mut old = run.iter().filter_map(|line| line.old);
        let mut new = run.iter().filter_map(|line| line.new);
        let pairs = std::iter::repeat_with(|| (old.next(), new.next()));
        let pairs = pairs.take_while(|pair| *pair != (None, None));
        rows.extend(pairs.map(|(old, new)| Line { old, new, ..run[0] }));
    }
    rows
}
