//! The centred box that a dialog is drawn in.

use ratatui::layout::Constraint::Length;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;

use super::{Canvas, Scroll, hint_line, inside_frame};
use crate::tui::document::Text;

/// The rows at the bottom of a box that do not scroll: a blank one and the hints.
pub const HINT_ROWS: usize = 2;

fn popup_area(terminal: Rect, rows: usize) -> Rect {
    let width = terminal.width.saturating_sub(4).min(92);
    let height = (rows + 2).min(terminal.height.saturating_sub(2).into()) as u16;
    terminal.centered(Length(width), Length(height))
}

/// The room for text in a box that would like this many rows.
pub fn inside_popup(terminal: Rect, rows: usize) -> Rect {
    inside_frame(popup_area(terminal, rows)).inner(Margin::new(1, 0))
}

impl Canvas<'_> {
    /// Dims this canvas and draws an empty box on it, with its hints. Returns the room for text.
    pub fn popup(
        &mut self,
        title: &str,
        rows: usize,
        scroll: Scroll,
        hints: &[(&str, &str)],
    ) -> Canvas<'_> {
        let (terminal, theme) = (self.area, self.theme);
        let area = popup_area(terminal, rows);
        self.is_focused = true;
        self.buffer.set_style(terminal, Style::new().dim());
        // A wide character just outside would otherwise spill over the border.
        let with_margin = area.outer(Margin::new(1, 0));
        self.at(with_margin.intersection(terminal)).clear();
        let corner = match scroll.length.saturating_sub(scroll.visible().end) {
            0 => Text::default(),
            more => Text::of(&format!("↓ {more} more"), theme.warning),
        };
        self.at(area).frame(title, "", corner, scroll);
        let mut inside = self.at(inside_popup(terminal, rows));
        let last_row = inside.height().saturating_sub(1);
        inside.write(last_row, &hint_line(hints, inside.width(), theme));
        inside
    }
}
