//! A document as a list of blocks, each of which is wrapped by itself.

use std::sync::Arc;

use ratatui::style::Style;

use super::table::TableRow;
use super::{Paragraph, Row, Text, wrap};
use crate::review::{Fact, leads};
use crate::text::{visible, width};
use crate::tui::theme::Theme;

const MAX_PLACE_WIDTH: usize = 30;

#[derive(Clone)]
pub enum BlockKind {
    /// Text that is cut off and not wrapped.
    OneRow(Text),
    /// Built when it comes into view, so that a long document takes little memory.
    Deferred(Arc<dyn Fn() -> BlockKind + Send + Sync>),
    Paragraph(Paragraph),
    SideBySide(Box<[Paragraph; 2]>),
    /// One row of a table, with the natural width of every column.
    TableRow(TableRow),
    /// A line across, after any text.
    Rule(Text, Style),
}

impl BlockKind {
    pub fn rows(&self, width: usize) -> Vec<Row> {
        match self {
            BlockKind::OneRow(text) => Paragraph::of(text.clone().truncate(width)).rows(width),
            BlockKind::Deferred(build) => build().rows(width),
            BlockKind::Paragraph(paragraph) => paragraph.rows(width),
            BlockKind::SideBySide(halves) => wrap::side_by_side(&halves[0], &halves[1], width),
            BlockKind::TableRow(row) => row.rows(width),
            BlockKind::Rule(label, style) => {
                let mut rows = Paragraph::of(label.clone()).rows(width);
                if let Some(last) = rows.last_mut() {
                    let line = "─".repeat(width.saturating_sub(last.text.width()));
                    last.text.push(&line, *style);
                }
                rows
            }
        }
    }
}

/// A file's number and a line's number. It keeps the reader's place when a document is rebuilt.
pub type Anchor = (usize, usize);

#[derive(Clone)]
pub struct Block {
    pub kind: BlockKind,
    pub anchor: Anchor,
}

#[derive(Clone, Default)]
pub struct Doc {
    pub blocks: Vec<Block>,
}

impl Drop for Doc {
    fn drop(&mut self) {
        // Freeing a very long document would take the UI thread several frames.
        if self.blocks.len() > 5000 {
            let blocks = std::mem::take(&mut self.blocks);
            rayon::spawn(move || drop(blocks));
        }
    }
}

impl Doc {
    pub fn rows(&self, width: usize) -> Vec<Row> {
        let blocks = self.blocks.iter();
        blocks.flat_map(|block| block.kind.rows(width)).collect()
    }

    pub fn add(&mut self, kind: BlockKind, anchor: Anchor) {
        self.blocks.push(Block { kind, anchor });
    }

    pub fn paragraph(&mut self, paragraph: Paragraph) {
        self.add(BlockKind::Paragraph(paragraph), (0, self.blocks.len()));
    }

    pub fn line(&mut self, text: Text) {
        self.paragraph(Paragraph::of(text));
    }

    pub fn blank_line(&mut self) {
        self.line(Text::default());
    }

    /// Text that wraps beside a sign or a label.
    pub fn item(&mut self, prefix: Text, text: Text) {
        self.paragraph(Paragraph::hanging(prefix, text));
    }

    pub fn labelled(&mut self, label: &str, text: Text, theme: &Theme) {
        self.item(Text::of(&format!("{label:<10}"), theme.muted), text);
    }

    pub fn facts(&mut self, facts: &[Fact], theme: &Theme) {
        for fact in facts {
            let style = theme.tone(fact.tone);
            let label_style = if fact.finding.is_some() {
                style
            } else {
                theme.muted
            };
            let label = Text::of(&format!("{:<10}", fact.label), label_style);
            let place = fact.place.iter().map(|place| {
                width::truncate_start(&visible::line(&place.to_string()), MAX_PLACE_WIDTH) + "  "
            });
            let text = Text::of(&place.collect::<String>(), theme.accent).and(&fact.text, style);
            match fact.label {
                // The passage itself is one key away.
                leads::READ => {
                    self.add(BlockKind::OneRow(label.then(text)), (0, self.blocks.len()))
                }
                _ => self.item(label, text),
            }
        }
    }
}
