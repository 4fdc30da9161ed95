//! A diff's document, what each of its blocks stands for, and the options that shape it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::diff::{Line, Omission};
use crate::store::records::Comment;
use crate::tui::document::Doc;

#[derive(Clone)]
pub struct DiffDoc {
    pub doc: Arc<Doc>,
    /// One for each block.
    pub parts: Arc<Vec<Part>>,
}

/// What a block stands for. The first number in each is the index of a file in the change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// A blank line.
    Other,
    /// With its index in the brief.
    Fact(usize),
    Header(usize),
    Remark(usize),
    Line(usize, Line),
    /// With their positions in `diff::all_lines`.
    FoldedLines(usize, Range<usize>),
    FoldedFile(usize),
    /// With the path of their folder.
    FoldedDependencies(String),
    /// With the finding's index in the report.
    Finding(usize, usize),
    /// With its index among the unsent comments.
    Comment(usize, usize),
}

impl Part {
    pub fn line(&self) -> Option<Line> {
        match self {
            Part::Line(_, line) => Some(*line),
            _ => None,
        }
    }

    pub fn file(&self) -> Option<usize> {
        match self {
            Part::Header(file)
            | Part::Remark(file)
            | Part::Line(file, _)
            | Part::FoldedLines(file, _)
            | Part::Finding(file, _)
            | Part::Comment(file, _)
            | Part::FoldedFile(file) => Some(*file),
            Part::Other | Part::Fact(_) | Part::FoldedDependencies(_) => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DiffOptions {
    pub is_side_by_side: bool,
    /// Large or removed files, and dependency folders, whose fold was opened.
    pub unfolded: BTreeSet<String>,
    /// Files that are shown with no fold at all.
    pub whole: BTreeSet<String>,
    /// The positions of lines whose fold was opened, each with its file's path.
    pub revealed: Vec<(String, Range<usize>)>,
    pub left_out: BTreeSet<Omission>,
    pub comments: Vec<Comment>,
}
