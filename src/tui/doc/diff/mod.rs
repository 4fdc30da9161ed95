//! One continuous diff over all files, with findings at their lines.

pub mod colour;

use std::collections::BTreeSet;
use std::ops::Range;

use ratatui::style::Style;

use super::{Doc, Paragraph, Shape, Text};
use crate::review::change::Change;
use crate::scan::Severity;
use crate::snapshot::dependency_folder;
use crate::snapshot::diff::{FileChange, Omission};
use crate::text::human;
use crate::tui::theme::Theme;
use colour::Sides;

const CONTEXT: usize = 3;
/// A larger change to one file starts out folded, and unread.
const MAX_UNFOLDED_LINES: usize = 3000;

/// What a block of the diff stands for. Files and findings are indexes into the change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Spot {
    Other,
    Header(usize),
    /// Something that the header's counts do not say.
    Remark(usize),
    Line {
        file: usize,
        hunk: Option<usize>,
        old: Option<usize>,
        new: Option<usize>,
    },
    /// Unchanged lines of the new side that are not shown.
    Gap(usize, Range<usize>),
    /// A whole file that is not shown.
    Folded(usize),
    Dependencies(String),
    Finding(Option<usize>, usize),
}

impl Spot {
    pub fn file(&self) -> Option<usize> {
        match self {
            Spot::Header(file)
            | Spot::Remark(file)
            | Spot::Line { file, .. }
            | Spot::Gap(file, _)
            | Spot::Folded(file) => Some(*file),
            Spot::Finding(file, _) => *file,
            Spot::Other | Spot::Dependencies(_) => None,
        }
    }
}

/// How the reviewer has arranged the diff.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Arrangement {
    pub is_side_by_side: bool,
    /// Files and dependency folders that are shown in full.
    pub unfolded: BTreeSet<String>,
    pub revealed: Vec<(String, Range<usize>)>,
    pub omitted: BTreeSet<Omission>,
}

struct Builder<'a> {
    change: &'a Change,
    arrangement: &'a Arrangement,
    theme: &'a Theme,
    doc: Doc,
    spots: Vec<Spot>,
    anchor: super::Anchor,
}

/// The document, and what each of its blocks stands for.
pub fn build(
    change: &Change,
    sides: &[Sides],
    arrangement: &Arrangement,
    theme: &Theme,
) -> (Doc, Vec<Spot>) {
    let mut doc = Doc::default();
    doc.facts(&change.facts, theme);
    let (spots, anchor) = (vec![Spot::Other; doc.blocks.len()], (0, doc.blocks.len()));
    let mut builder = Builder {
        change,
        arrangement,
        theme,
        doc,
        spots,
        anchor,
    };

    let is_folded = |path: &str| {
        dependency_folder(path).is_some_and(|folder| !arrangement.unfolded.contains(folder))
    };
    let is_in_view =
        |path: &str| change.files.iter().any(|file| file.path == path) && !is_folded(path);
    for (index, finding) in change.report.findings.iter().enumerate() {
        if change.is_fresh(finding)
            && finding.severity > Severity::Info
            && !is_in_view(finding.place_in_skill().0)
        {
            builder.finding(None, index, 0);
        }
    }
    let mut index = 0;
    for files in change.files.chunk_by(|one, next| {
        is_folded(&one.path) && dependency_folder(&one.path) == dependency_folder(&next.path)
    }) {
        builder.anchor = (index + 1, 0);
        builder.add(Shape::Paragraph(Paragraph::default()), Spot::Other);
        match dependency_folder(&files[0].path).filter(|_| is_folded(&files[0].path)) {
            Some(folder) => builder.dependencies(folder, files),
            None => builder.file(index, &sides[index]),
        }
        index += files.len();
    }
    (builder.doc, builder.spots)
}

impl Builder<'_> {
    fn add(&mut self, shape: Shape, spot: Spot) {
        self.doc.add(shape, self.anchor);
        self.spots.push(spot);
    }

    fn counts(&self, files: &[FileChange]) -> Text {
        let (added, removed): (usize, usize) = (
            files.iter().map(FileChange::lines_added).sum(),
            files.iter().map(FileChange::lines_removed).sum(),
        );
        let part = |sign: &str, count: usize| {
            if count > 0 {
                format!("{sign}{count} ")
            } else {
                String::new()
            }
        };
        Text::of(&part("+", added), self.theme.good).and(&part("−", removed), self.theme.danger)
    }

    fn dependencies(&mut self, folder: &str, files: &[FileChange]) {
        let summary = format!(
            "  {} of dependencies, folded ",
            human::count(files.len(), "file")
        );
        let label = Text::of(&format!("▸ {folder}/"), Style::new().bold())
            .and(&summary, self.theme.muted)
            .then(self.counts(files));
        self.add(
            Shape::Rule(label, self.theme.border),
            Spot::Dependencies(folder.into()),
        );
    }

    fn is_omitted(&self, file: usize, hunk: Option<usize>) -> bool {
        let path = &self.change.files[file].path;
        [None, hunk]
            .into_iter()
            .any(|hunk| self.arrangement.omitted.contains(&(path.clone(), hunk)))
    }

    fn file(&mut self, index: usize, sides: &Sides) {
        let (file, theme) = (&self.change.files[index], self.theme);
        let verb = if file.verb() == "modified" {
            "  ".into()
        } else {
            format!("  {} ", file.verb())
        };
        let label = Text::of(&file.path, theme.accent.bold())
            .and(&verb, theme.muted)
            .then(self.counts(std::slice::from_ref(file)));
        self.anchor.1 = 1;
        self.add(
            Shape::Rule(
                label.and(
                    if self.is_omitted(index, None) {
                        "left out "
                    } else {
                        ""
                    },
                    theme.warning.bold(),
                ),
                theme.border,
            ),
            Spot::Header(index),
        );
        for remark in file.remarks() {
            self.add(
                Shape::Paragraph(Paragraph::hanging(
                    Text::of("  ◆ ", theme.warning),
                    Text::of(&remark, theme.warning),
                )),
                Spot::Remark(index),
            );
        }

        let is_unfolded = self.arrangement.unfolded.contains(&file.path);
        let changed = file.lines_added() + file.lines_removed();
        let is_folded =
            !is_unfolded && changed > 0 && (file.new.is_none() || changed > MAX_UNFOLDED_LINES);
        let findings = self
            .change
            .report
            .findings
            .iter()
            .enumerate()
            .filter(|(_, finding)| {
                finding.place_in_skill().0 == file.path && finding.severity > Severity::Info
            });
        let (mut at_lines, mut wanted) = (Vec::new(), vec![is_unfolded; sides.new.len()]);
        for (number, finding) in findings {
            match finding
                .place_in_skill()
                .1
                .filter(|line| *line <= sides.new.len() && !is_folded)
            {
                Some(line) => at_lines.push((
                    finding
                        .span
                        .as_ref()
                        .map_or(line, |span| span.end_line.min(line + 3))
                        .min(sides.new.len())
                        - 1,
                    line - 1,
                    number,
                )),
                None => self.finding(Some(index), number, 2),
            }
        }
        if is_folded {
            return self.fold(&human::count(changed, "line"), 2, Spot::Folded(index));
        }
        let fresh = at_lines
            .iter()
            .filter(|at| self.change.is_fresh(&self.change.report.findings[at.2]))
            .map(|at| at.1..at.0 + 1);
        let around = file
            .hunks
            .iter()
            .map(|hunk| hunk.new.clone())
            .chain(fresh)
            .map(|range| range.start.saturating_sub(CONTEXT)..range.end + CONTEXT);
        let revealed = self
            .arrangement
            .revealed
            .iter()
            .filter(|(path, _)| *path == file.path)
            .map(|(_, range)| range.clone());
        for range in around.chain(revealed) {
            wanted
                .iter_mut()
                .take(range.end)
                .skip(range.start)
                .for_each(|is_wanted| *is_wanted = true);
        }
        let digits = sides.old.len().max(sides.new.len()).to_string().len();
        FileLines {
            builder: self,
            index,
            sides,
            digits,
            findings: at_lines.into_iter().map(|at| (at.0, at.2)).collect(),
        }
        .add_all(&wanted);
    }

    fn fold(&mut self, what: &str, indent: usize, spot: Spot) {
        let text = Text::of(&format!("{:indent$}⋯ {what}", ""), self.theme.muted);
        self.add(Shape::Paragraph(Paragraph::of(text)), spot);
    }

    fn finding(&mut self, file: Option<usize>, index: usize, indent: usize) {
        let finding = &self.change.report.findings[index];
        let is_fresh = self.change.is_fresh(finding);
        let style = if is_fresh {
            self.theme.severity(finding.severity)
        } else {
            self.theme.muted
        };
        let standing = match &finding.accepted {
            Some(reason) => format!(" · accepted: {reason}"),
            None if is_fresh => String::new(),
            None => " · as before".into(),
        };
        let place = if file.is_none() || finding.file != finding.place_in_skill().0 {
            format!("{}  ", finding.place())
        } else {
            String::new()
        };
        let lead = Text::of(
            &format!("{:indent$}▲ {} ", "", finding.severity.name()),
            style,
        );
        let text = Text::of(&place, self.theme.muted)
            .and(&finding.message, style.not_bold())
            .and(&standing, self.theme.muted);
        self.add(
            Shape::Paragraph(Paragraph::hanging(lead, text)),
            Spot::Finding(file, index),
        );
    }
}

/// The lines of one file.
struct FileLines<'b, 'a> {
    builder: &'b mut Builder<'a>,
    index: usize,
    sides: &'b Sides,
    digits: usize,
    /// Each with the line that it is drawn under.
    findings: Vec<(usize, usize)>,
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

    fn add_all(&mut self, wanted: &[bool]) {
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
