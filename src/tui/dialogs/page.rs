//! A box with a title and text that scrolls. Most dialogs are no more than this.

use ratatui::layout::Rect;

use crate::tui::document::Doc;
use crate::tui::widgets::{Canvas, Pager, inside_popup};

pub struct Page {
    pub title: String,
    pub pager: Pager,
}

impl Page {
    pub fn new(title: impl Into<String>, doc: Doc) -> Page {
        let (title, pager) = (title.into(), Pager::of(doc));
        Page { title, pager }
    }

    /// `fixed_rows` are those under the text, which do not scroll.
    pub fn fit(&mut self, terminal: Rect, fixed_rows: usize) {
        // The height depends on how the text wraps, so the width comes first.
        let width = inside_popup(terminal, 1).width.into();
        self.pager.fit(width, self.pager.scroll.height);
        let height = inside_popup(terminal, self.pager.row_count() + fixed_rows).height;
        self.pager
            .fit(width, usize::from(height).saturating_sub(fixed_rows));
    }

    /// Returns the inside of the box.
    pub fn draw<'c>(
        &self,
        canvas: &'c mut Canvas,
        fixed_rows: usize,
        hints: &[(&str, &str)],
    ) -> Canvas<'c> {
        let rows = self.pager.row_count() + fixed_rows;
        let mut inside = canvas.popup(&self.title, rows, self.pager.scroll, hints);
        inside.pager(&self.pager);
        inside
    }
}
