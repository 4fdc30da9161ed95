//! How one line of a diff looks: its numbers, its sign and its background.

use std::sync::Arc;

use ratatui::style::Style;

use super::ColouredFile;
use crate::diff::{Line, LineKind};
use crate::tui::document::{BlockKind, Paragraph, Text};
use crate::tui::theme::Theme;

pub struct LinePainter {
    file: Arc<ColouredFile>,
    theme: Theme,
    /// The width of a line number.
    digits: usize,
    /// False for a file that was added or removed whole.
    has_two_sides: bool,
    pub is_side_by_side: bool,
}

impl LinePainter {
    pub fn new(file: &Arc<ColouredFile>, wants_side_by_side: bool, theme: &Theme) -> Arc<Self> {
        let (old, new) = (file.old.line_count, file.new.line_count);
        let has_two_sides = old > 0 && new > 0;
        Arc::new(LinePainter {
            file: file.clone(),
            theme: theme.clone(),
            digits: old.max(new).to_string().len(),
            has_two_sides,
            is_side_by_side: wants_side_by_side && has_two_sides,
        })
    }

    fn shows_both_numbers(&self) -> bool {
        self.has_two_sides && !self.is_side_by_side
    }

    /// The width of the line numbers at the left edge.
    pub fn margin(&self) -> usize {
        (self.digits + 1) * if self.shows_both_numbers() { 2 } else { 1 }
    }

    pub fn paint(self: &Arc<Self>, line: Line, is_left_out: bool) -> BlockKind {
        let painter = self.clone();
        BlockKind::Deferred(Arc::new(move || painter.paint_now(line, is_left_out)))
    }

    fn paint_now(&self, line: Line, is_left_out: bool) -> BlockKind {
        if !self.is_side_by_side {
            return BlockKind::Paragraph(self.paragraph(line, is_left_out));
        }
        BlockKind::SideBySide(Box::new(
            line.halves().map(|half| self.paragraph(half, is_left_out)),
        ))
    }

    fn paragraph(&self, line: Line, is_left_out: bool) -> Paragraph {
        let theme = &self.theme;
        let text = match (line.old, line.new) {
            (_, Some(index)) => self.file.new.line(index),
            (Some(index), None) => self.file.old.line(index),
            (None, None) => return Paragraph::default(),
        };
        let (sign, sign_style, background) = match line.kind() {
            LineKind::Unchanged => ("  ", Style::new(), Style::new()),
            LineKind::Added if line.is_known => ("~ ", theme.muted, Style::new()),
            LineKind::Removed if line.is_known => ("− ", theme.muted, Style::new()),
            LineKind::Added => ("+ ", theme.good, theme.added),
            LineKind::Removed => ("− ", theme.danger, theme.removed),
        };
        let numbers = Text::of(&self.numbers(line), theme.muted);
        if is_left_out {
            let crossed_out = theme.muted.crossed_out();
            let text = Text::of(&format!("{sign}{}", text.content()), crossed_out);
            return Paragraph::hanging(numbers.and("✗ ", theme.warning), text);
        }
        let mut paragraph = Paragraph::hanging(numbers.and(sign, sign_style), text);
        // A whole file in green is harder to read, and says no more than its signs do.
        if self.has_two_sides {
            paragraph.fill = background;
        }
        paragraph
    }

    fn numbers(&self, line: Line) -> String {
        let number = |index: Option<usize>| match index {
            Some(index) => format!("{:>1$} ", index + 1, self.digits),
            None => " ".repeat(self.digits + 1),
        };
        match self.shows_both_numbers() {
            true => number(line.old) + &number(line.new),
            false => number(line.old.or(line.new)),
        }
    }
}
