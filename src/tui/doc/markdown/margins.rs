//! Quotes and lists, which put a margin before the rows inside them, and the gaps between blocks.

use std::ops::Range;

use ratatui::style::Style;

use super::{MAX_NESTING, Renderer};
use crate::text::pattern;
use crate::tui::doc::{Paragraph, Shape, Text};

/// A quote or a list item that is open.
pub struct Container {
    /// Drawn once, on its first row.
    marker: Option<Text>,
    indent: Text,
}

impl Renderer<'_> {
    pub(super) fn open_quote(&mut self) {
        self.leave_gap();
        self.containers.push(Container {
            marker: None,
            indent: Text::of("▎ ", self.theme.muted),
        });
    }

    /// An item keeps the number that it is written with, since that is what the agent reads.
    pub(super) fn open_item(&mut self, at: Range<usize>) {
        let marker = match pattern!(r"^[\s>]*[0-9]+").find(&self.text[at]) {
            Some(number) => format!(
                "{}. ",
                number
                    .as_str()
                    .trim_start_matches(|sign: char| !sign.is_ascii_digit())
            ),
            None if self.open_lists % 2 == 1 => "• ".into(),
            None => "◦ ".into(),
        };
        let indent = Text::plain(&" ".repeat(marker.chars().count()));
        let mut marker = Some(Text::of(&marker, self.theme.accent));
        if self.containers.len() >= MAX_NESTING {
            self.inline = marker.take().unwrap_or_default();
        }
        self.containers.push(Container { marker, indent });
    }

    pub(super) fn close_container(&mut self) {
        let is_undrawn = self
            .containers
            .last()
            .is_some_and(|open| open.marker.is_some());
        if is_undrawn && self.inline.is_empty() {
            self.add_paragraph(Text::default(), Style::new());
        }
        self.flush();
        self.containers.pop();
    }

    /// The margin for a first row and for later rows; the first uses up any list markers.
    pub(super) fn margins(&mut self) -> (Text, Text) {
        let (mut lead, mut hang) = (Text::default(), Text::default());
        for container in self.containers.iter_mut().take(MAX_NESTING) {
            lead = lead.then(
                container
                    .marker
                    .take()
                    .unwrap_or_else(|| container.indent.clone()),
            );
            hang = hang.then(container.indent.clone());
        }
        (lead, hang)
    }

    pub(super) fn flush(&mut self) {
        if !self.inline.is_empty() {
            let text = std::mem::take(&mut self.inline);
            self.add_paragraph(text, Style::new());
        }
    }

    pub(super) fn add_paragraph(&mut self, text: Text, fill: Style) {
        let (lead, hang) = self.margins();
        self.add(Shape::Paragraph(Paragraph {
            lead,
            hang,
            text,
            fill,
        }));
    }

    pub(super) fn leave_gap(&mut self) {
        let above = self.doc.blocks.last().map(|block| block.anchor);
        if let Some(anchor) = above.filter(|_| std::mem::take(&mut self.wants_gap)) {
            let lead = self
                .containers
                .iter()
                .take(MAX_NESTING)
                .fold(Text::default(), |lead, container| {
                    lead.then(container.indent.clone())
                });
            self.doc.add(
                Shape::Paragraph(Paragraph {
                    lead,
                    ..Paragraph::default()
                }),
                anchor,
            );
        }
        self.wants_gap = false;
    }

    pub(super) fn add(&mut self, shape: Shape) {
        self.leave_gap();
        self.doc.add(shape, (0, self.line));
    }
}
