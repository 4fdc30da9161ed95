//! One continuous diff over all files, with findings at their lines.

pub mod colour;
mod file;
mod lines;

use std::collections::BTreeSet;
use std::ops::Range;

use ratatui::style::Style;

use super::{Doc, Paragraph, Shape, Text};
use crate::diff::{FileChange, Omission};
use crate::review::change::Change;
use crate::scan::Severity;
use crate::text::human;
use crate::tree::dependency_folder;
use crate::tui::theme::Theme;
use colour::Sides;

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
        let location = if file.is_none() || finding.file != finding.place_in_skill().0 {
            format!("{}  ", finding.location())
        } else {
            String::new()
        };
        let lead = Text::of(
            &format!("{:indent$}▲ {} ", "", finding.severity.name()),
            style,
        );
        let text = Text::of(&location, self.theme.muted)
            .and(&finding.message, style.not_bold())
            .and(&standing, self.theme.muted);
        self.add(
            Shape::Paragraph(Paragraph::hanging(lead, text)),
            Spot::Finding(file, index),
        );
    }
}
