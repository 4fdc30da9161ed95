//! The border around a pane or a dialog, with its title and its scrollbar.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Widget};

use super::{Canvas, Scroll};
use crate::tui::document::Text;

pub fn inside_frame(area: Rect) -> Rect {
    area.inner(Margin::new(1, 1))
}

impl Canvas<'_> {
    /// Draws the border, with `title` and `detail` at its top left and `corner` at its top right.
    /// Returns the inside.
    pub fn frame(&mut self, title: &str, detail: &str, corner: Text, scroll: Scroll) -> Canvas<'_> {
        let theme = self.theme;
        let (border, title_style, thumb) = match self.is_focused {
            true => (theme.accent, theme.accent.bold(), theme.accent),
            false => (theme.border, Style::new(), theme.muted),
        };
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(border)
            .render(self.area, self.buffer);

        let inside = inside_frame(self.area);
        let title = Text::of(title, title_style).and(detail, theme.muted);
        let top_edge = Rect::new(inside.x, self.area.y, inside.width, 1);
        self.at(top_edge).titles(title, corner);
        let right_edge = Rect::new(
            self.area.right().saturating_sub(1),
            inside.y,
            1,
            inside.height,
        );
        self.at(right_edge).scrollbar(scroll, thumb);
        self.at(inside)
    }

    /// The corner is dropped if it would leave too little of the title.
    fn titles(&mut self, title: Text, corner: Text) {
        let mut room = self.width().saturating_sub(2);
        if !corner.is_empty() && title.width().min(room * 2 / 3) + corner.width() + 3 <= room {
            room -= corner.width();
            self.inset(room, 0).border_label(corner);
            room -= 3;
        }
        self.border_label(title.truncate(room));
    }

    fn border_label(&mut self, text: Text) {
        let text = Text::plain(" ").then(text).and_plain(" ");
        // The label takes the terminal's own colour, not the border's.
        let width = text.width().min(self.width()) as u16;
        let area = Rect { width, ..self.area };
        self.buffer.set_style(area, Style::reset());
        self.write(0, &text);
    }

    fn scrollbar(&mut self, scroll: Scroll, style: Style) {
        let track = self.height();
        if scroll.length > scroll.height && scroll.height > 0 && track > 1 {
            let size = (track * scroll.height / scroll.length).max(1);
            let start = (track - size) * scroll.top / (scroll.length - scroll.height);
            for row in start..start + size {
                self.write(row, &Text::of("┃", style));
            }
        }
    }
}
