//! The renderer's state, and how it adds paragraphs inside the open quotes and lists.

use std::ops::Range;

use pulldown_cmark::Alignment;
use ratatui::style::Style;

use super::hidden_ranges::HiddenRanges;
use crate::text::{LineIndex, pattern};
use crate::tui::document::highlight::Highlighter;
use crate::tui::document::{BlockKind, Doc, Paragraph, Text};
use crate::tui::theme::Theme;

/// Deeper quotes and lists are drawn, but not indented further.
pub const MAX_NESTING: usize = 12;

/// A quote or a list item that is open.
pub struct Container {
    /// Drawn once, on its first row.
    marker: Option<Text>,
    indent: Text,
}

/// The table being read.
#[derive(Default)]
pub struct Table {
    pub alignments: Vec<Alignment>,
    /// Each with its line.
    pub rows: Vec<(usize, Vec<Text>)>,
    /// Cells beyond the last column, which are drawn below the table.
    pub extra_cells: Vec<Range<usize>>,
}

pub struct Renderer<'a> {
    pub text: &'a str,
    pub lines: LineIndex,
    pub highlighter: &'a Highlighter<'a>,
    pub theme: &'a Theme,
    pub doc: Doc,
    pub containers: Vec<Container>,
    pub open_lists: usize,
    pub styles: Vec<Style>,
    /// The paragraph being gathered, and the line that it starts on.
    pub inline: Text,
    pub line: usize,
    /// What follows the text of each open link.
    pub link_targets: Vec<String>,
    /// The label, if it is fenced, and the content of the code block being read.
    pub open_code_block: Option<(Option<String>, String)>,
    pub hidden: HiddenRanges,
    pub table: Option<Table>,
    pub wants_blank_line: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(text: &'a str, highlighter: &'a Highlighter<'a>) -> Self {
        Renderer {
            text,
            lines: LineIndex::new(text),
            highlighter,
            theme: highlighter.theme,
            doc: Doc::default(),
            containers: Vec::new(),
            open_lists: 0,
            styles: Vec::new(),
            inline: Text::default(),
            line: 1,
            link_targets: Vec::new(),
            open_code_block: None,
            hidden: HiddenRanges::default(),
            table: None,
            wants_blank_line: false,
        }
    }

    pub(super) fn open_quote(&mut self) {
        self.add_pending_blank_line();
        self.containers.push(Container {
            marker: None,
            indent: Text::of("▎ ", self.theme.muted),
        });
    }

    /// An item keeps the number that it is written with, since that is what the agent reads.
    pub(super) fn open_item(&mut self, at: Range<usize>) {
        let marker = match pattern!(r"^[\s>]*[0-9]+").find(&self.text[at]) {
            Some(number) => {
                let is_margin = |sign: char| !sign.is_ascii_digit();
                format!("{}. ", number.as_str().trim_start_matches(is_margin))
            }
            None if self.open_lists % 2 == 1 => "• ".into(),
            None => "◦ ".into(),
        };
        let indent = Text::spaces(marker.chars().count());
        let mut marker = Some(Text::of(&marker, self.theme.accent));
        if self.containers.len() >= MAX_NESTING {
            self.inline = marker.take().unwrap_or_default();
        }
        self.containers.push(Container { marker, indent });
    }

    pub(super) fn close_container(&mut self) {
        let innermost = self.containers.last();
        let is_marker_undrawn = innermost.is_some_and(|open| open.marker.is_some());
        if is_marker_undrawn && self.inline.is_empty() {
            self.add_paragraph(Text::default(), Style::new());
        }
        self.flush();
        self.containers.pop();
    }

    /// The margin for a first row and for later rows; the first uses up any list markers.
    pub(super) fn margins(&mut self) -> (Text, Text) {
        let (mut prefix, mut wrap_prefix) = (Text::default(), Text::default());
        for container in self.containers.iter_mut().take(MAX_NESTING) {
            let marker = container.marker.take();
            prefix = prefix.then(marker.unwrap_or_else(|| container.indent.clone()));
            wrap_prefix = wrap_prefix.then(container.indent.clone());
        }
        (prefix, wrap_prefix)
    }

    pub(super) fn flush(&mut self) {
        if !self.inline.is_empty() {
            let text = std::mem::take(&mut self.inline);
            self.add_paragraph(text, Style::new());
        }
    }

    pub(super) fn add_paragraph(&mut self, text: Text, fill: Style) {
        let (prefix, wrap_prefix) = self.margins();
        self.add(BlockKind::Paragraph(Paragraph {
            prefix,
            wrap_prefix,
            text,
            fill,
        }));
    }

    pub(super) fn add_pending_blank_line(&mut self) {
        let above = self.doc.blocks.last().map(|block| block.anchor);
        if let Some(anchor) = above.filter(|_| std::mem::take(&mut self.wants_blank_line)) {
            let mut blank = Paragraph::default();
            for container in self.containers.iter().take(MAX_NESTING) {
                blank.prefix = blank.prefix.then(container.indent.clone());
            }
            self.doc.add(BlockKind::Paragraph(blank), anchor);
        }
        self.wants_blank_line = false;
    }

    pub(super) fn add(&mut self, kind: BlockKind) {
        self.add_pending_blank_line();
        self.doc.add(kind, (0, self.line));
    }
}
