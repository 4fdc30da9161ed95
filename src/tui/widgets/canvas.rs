//! A part of the screen to write rows of text into. Whatever does not fit is cut off.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};
use regex::Regex;
use tui_input::Input;

use super::Pager;
use crate::text::{visible, width};
use crate::tui::document::{Row, Text};
use crate::tui::theme::Theme;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub area: Rect,
    pub theme: &'a Theme,
    /// Its matches are highlighted in documents.
    pub search: Option<&'a Regex>,
    pub is_focused: bool,
}

impl Canvas<'_> {
    pub fn width(&self) -> usize {
        self.area.width.into()
    }

    pub fn height(&self) -> usize {
        self.area.height.into()
    }

    /// A canvas for another area of the screen.
    pub fn at(&mut self, area: Rect) -> Canvas<'_> {
        Canvas {
            buffer: self.buffer,
            area,
            ..*self
        }
    }

    /// This canvas without some columns on each side.
    pub fn inset(&mut self, left: usize, right: u16) -> Canvas<'_> {
        let mut area = self.area;
        area.width = area.width.saturating_sub(right);
        let left = left.min(area.width.into()) as u16;
        (area.x, area.width) = (area.x + left, area.width - left);
        self.at(area)
    }

    pub fn clear(&mut self) {
        Clear.render(self.area, self.buffer);
    }

    pub fn write(&mut self, row: usize, text: &Text) {
        if row < self.height() {
            let Rect { x, y, width, .. } = self.area;
            let line = Line::from(text.clone().truncate(width.into()).spans().to_vec());
            self.buffer.set_line(x, y + row as u16, &line, width);
        }
    }

    /// Styles a whole row, out to the edge.
    pub fn fill(&mut self, row: usize, style: Style) {
        if row < self.height() {
            let Rect { x, y, width, .. } = self.area;
            let area = Rect::new(x, y + row as u16, width, 1);
            self.buffer.set_style(area, style);
        }
    }

    /// Writes one row of a document, with its fill and any search matches.
    pub fn write_row(&mut self, row: usize, content: &Row) {
        let mut matches = Vec::new();
        if let Some(pattern) = self.search {
            let text = content.text.content();
            matches.extend(pattern.find_iter(&text).map(|found| found.range()));
        }
        let text = content.text.highlight(&matches, self.theme.search_match);
        self.write(row, &content.prefix);
        let mut rest = self.inset(content.prefix.width(), 0);
        rest.fill(row, content.fill);
        rest.write(row, &text);
    }

    pub fn pager(&mut self, pager: &Pager) {
        for (row, (_, content)) in pager.visible().enumerate() {
            self.write_row(row, content);
        }
    }

    /// A label and a text field, scrolled so that its cursor is in view. Returns the cursor.
    pub fn text_field(&mut self, row: usize, label: &Text, input: &Input) -> Position {
        self.write(row, label);
        let mut field = self.inset(label.width(), 0);
        let value = input.value();
        let cursor = value.char_indices().nth(input.cursor());
        let (before, after) = value.split_at(cursor.map_or(value.len(), |(offset, _)| offset));
        let before = width::truncate_start(&visible::line(before), field.width().saturating_sub(1));
        field.write(row, &Text::plain(&before).and_plain(after));
        let column = field.area.x + width::of(&before) as u16;
        Position::new(column, field.area.y + row as u16)
    }
}
