//! One file of a diff: its header, its findings, and which of its lines are shown.

use std::ops::Range;

use super::colour::Sides;
use super::lines::FileLines;
use super::{Builder, Spot};
use crate::diff::FileChange;
use crate::scan::{Finding, Severity};
use crate::text::human;
use crate::tui::doc::{Paragraph, Shape, Text};

const CONTEXT: usize = 3;
/// A larger change to one file starts out folded, and unread.
const MAX_UNFOLDED_LINES: usize = 3000;
/// A longer finding is drawn after this many more of its lines.
const MAX_LINES_ABOVE_FINDING: usize = 3;

/// A finding's index, and the lines of the new side that it is drawn under.
type Placed = (usize, Range<usize>);

fn lines_of(finding: &Finding, line_count: usize) -> Option<Range<usize>> {
    let line = finding
        .place_in_skill()
        .1
        .filter(|line| *line <= line_count)?;
    let last = finding.span.as_ref().map_or(line, |span| span.end_line);
    Some(line - 1..last.min(line + MAX_LINES_ABOVE_FINDING).min(line_count))
}

impl Builder<'_> {
    pub(super) fn file(&mut self, index: usize, sides: &Sides) {
        let file = &self.change.files[index];
        self.header(index);
        let changed = file.lines_added() + file.lines_removed();
        let is_folded = !self.arrangement.unfolded.contains(&file.path)
            && changed > 0
            && (file.new.is_none() || changed > MAX_UNFOLDED_LINES);

        let mut placed: Vec<Placed> = Vec::new();
        for (number, finding) in self.change.report.findings.iter().enumerate() {
            if finding.place_in_skill().0 != file.path || finding.severity == Severity::Info {
                continue;
            }
            match lines_of(finding, sides.new.len()).filter(|_| !is_folded) {
                Some(lines) => placed.push((number, lines)),
                None => self.finding(Some(index), number, 2),
            }
        }
        if is_folded {
            return self.fold(&human::count(changed, "line"), 2, Spot::Folded(index));
        }
        let wanted = self.wanted_lines(file, &placed, sides.new.len());
        let under_last_line = |(number, lines): Placed| (lines.end - 1, number);
        let mut lines = FileLines {
            builder: self,
            index,
            sides,
            digits: sides.old.len().max(sides.new.len()).to_string().len(),
            findings: placed.into_iter().map(under_last_line).collect(),
        };
        lines.add_all(&wanted);
    }

    fn header(&mut self, index: usize) {
        let (file, theme) = (&self.change.files[index], self.theme);
        let verb = match file.verb() {
            "modified" => "  ".into(),
            verb => format!("  {verb} "),
        };
        let omission = if self.is_omitted(index, None) {
            "left out "
        } else {
            ""
        };
        let label = Text::of(&file.path, theme.accent.bold())
            .and(&verb, theme.muted)
            .then(self.counts(std::slice::from_ref(file)))
            .and(omission, theme.warning.bold());
        self.anchor.1 = 1;
        self.add(Shape::Rule(label, theme.border), Spot::Header(index));
        for remark in file.remarks() {
            let [sign, words] = ["  ◆ ", &remark].map(|text| Text::of(text, theme.warning));
            self.add(
                Shape::Paragraph(Paragraph::hanging(sign, words)),
                Spot::Remark(index),
            );
        }
    }

    /// For each line of the new side, whether it is near a change or a fresh finding, or asked for.
    fn wanted_lines(&self, file: &FileChange, placed: &[Placed], count: usize) -> Vec<bool> {
        let findings = &self.change.report.findings;
        let fresh = placed
            .iter()
            .filter(|(number, _)| self.change.is_fresh(&findings[*number]));
        let changed = file.hunks.iter().map(|hunk| &hunk.new);
        let around = changed
            .chain(fresh.map(|(_, lines)| lines))
            .map(|lines| lines.start.saturating_sub(CONTEXT)..lines.end + CONTEXT);
        let revealed = (self.arrangement.revealed.iter())
            .filter(|(path, _)| *path == file.path)
            .map(|(_, lines)| lines.clone());

        let mut wanted = vec![self.arrangement.unfolded.contains(&file.path); count];
        for lines in around.chain(revealed) {
            wanted[lines.start.min(count)..lines.end.min(count)].fill(true);
        }
        wanted
    }
}
