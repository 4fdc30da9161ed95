//! The lines of one file, unified or side by side, with folds where they are not wanted.

use std::ops::Range;

use ratatui::style::Style;

use super::colour::Sides;
use super::{Builder, Spot};
use crate::diff::FileChange;
use crate::text::human;
use crate::tui::doc::{Paragraph, Shape, Text};

pub(super) struct FileLines<'b, 'a> {
    pub builder: &'b mut Builder<'a>,
    pub index: usize,
    pub sides: &'b Sides,
    pub digits: usize,
    /// Each with the line that it is drawn under.
    pub findings: Vec<(usize, usize)>,
}

impl FileLines<'_, '_> {
    fn file(&self) -> &FileChange {
        &self.builder.change.files[self.index]
    }

    fn has_two_sides(&self) -> bool {
        !self.sides.old.is_empty() && !self.sides.new.is_empty()
    }

    fn is_split(&self) -> bool {
        self.builder.arrangement.is_side_by_side && self.has_two_sides()
    }

    pub fn add_all(&mut self, wanted: &[bool]) {
        let mut at = (0, 0);
        for (number, hunk) in self.file().hunks.clone().into_iter().enumerate() {
            self.add_context(at.0, at.1..hunk.new.start, wanted);
            if self.is_split() {
                for step in 0..hunk.old.len().max(hunk.new.len()) {
                    self.add_line(
                        Some(number),
                        hunk.old.clone().nth(step),
                        hunk.new.clone().nth(step),
                    );
                }
            } else {
                hunk.old
                    .clone()
                    .for_each(|old| self.add_line(Some(number), Some(old), None));
                hunk.new
                    .clone()
                    .for_each(|new| self.add_line(Some(number), None, Some(new)));
            }
            at = (hunk.old.end, hunk.new.end);
        }
        self.add_context(at.0, at.1..self.sides.new.len(), wanted);
    }

    fn add_context(&mut self, old_start: usize, lines: Range<usize>, wanted: &[bool]) {
        let mut start = lines.start;
        for run in wanted[lines.clone()].chunk_by(|one, next| one == next) {
            let range = start..start + run.len();
            start = range.end;
            // A fold takes a row itself.
            if run[0] || run.len() == 1 {
                range.for_each(|new| {
                    self.add_line(None, Some(old_start + new - lines.start), Some(new))
                });
            } else {
                self.builder.anchor.1 = range.start + 2;
                self.builder.fold(
                    &human::count(run.len(), "unchanged line"),
                    self.margin(),
                    Spot::Gap(self.index, range),
                );
            }
        }
    }

    fn margin(&self) -> usize {
        (self.digits + 1)
            * if self.has_two_sides() && !self.is_split() {
                2
            } else {
                1
            }
    }

    fn add_line(&mut self, hunk: Option<usize>, old: Option<usize>, new: Option<usize>) {
        self.builder.anchor.1 = new.map_or(self.builder.anchor.1, |new| new + 2);
        let shape = match (self.is_split(), self.has_two_sides()) {
            (true, _) => Shape::SideBySide(
                self.half(hunk, old, None, &[old]),
                self.half(hunk, None, new, &[new]),
            ),
            (false, true) => Shape::Paragraph(self.half(hunk, old, new, &[old, new])),
            (false, false) => Shape::Paragraph(self.half(hunk, old, new, &[old.or(new)])),
        };
        self.builder.add(
            shape,
            Spot::Line {
                file: self.index,
                hunk,
                old,
                new,
            },
        );
        for (_, finding) in self.findings.iter().filter(|(line, _)| Some(*line) == new) {
            self.builder
                .finding(Some(self.index), *finding, self.margin());
        }
    }

    fn half(
        &self,
        hunk: Option<usize>,
        old: Option<usize>,
        new: Option<usize>,
        numbers: &[Option<usize>],
    ) -> Paragraph {
        let theme = self.builder.theme;
        let Some(text) = new
            .and_then(|new| self.sides.new.get(new))
            .or(old.and_then(|old| self.sides.old.get(old)))
            .cloned()
        else {
            return Paragraph::default();
        };
        let (sign, style, tint) = match (hunk, new) {
            (None, _) => ("  ", Style::new(), Style::new()),
            (Some(_), Some(_)) => ("+ ", theme.good, theme.added),
            (Some(_), None) => ("− ", theme.danger, theme.removed),
        };
        let number = |line: &Option<usize>| {
            format!(
                "{:>1$} ",
                line.map(|line| (line + 1).to_string()).unwrap_or_default(),
                self.digits
            )
        };
        let lead = Text::of(&numbers.iter().map(number).collect::<String>(), theme.muted);
        if hunk.is_some() && self.builder.is_omitted(self.index, hunk) {
            return Paragraph::hanging(
                lead.and("✗ ", theme.warning),
                Text::of(
                    &format!("{sign}{}", text.content()),
                    theme.muted.crossed_out(),
                ),
            );
        }
        // A whole file in green is harder to read, and says no more than its signs do.
        Paragraph {
            fill: if self.has_two_sides() {
                tint
            } else {
                Style::new()
            },
            ..Paragraph::hanging(lead.and(sign, style), text)
        }
    }
}
