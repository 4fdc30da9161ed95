//! The cursor and the visible part of a column of rows.

use std::ops::Range;

/// Rows kept in view beyond the cursor.
const MARGIN: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// Moves the cursor, where there is one.
    By(isize),
    /// Moves the view.
    Scroll(isize),
    Pages(isize),
    Top,
    Bottom,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Scroll {
    pub cursor: usize,
    pub top: usize,
    pub height: usize,
    pub length: usize,
}

impl Scroll {
    pub fn visible(&self) -> Range<usize> {
        self.top.min(self.length)..(self.top + self.height).min(self.length)
    }

    fn last_top(&self) -> usize {
        self.length.saturating_sub(self.height)
    }

    pub fn resize(&mut self, length: usize, height: usize) {
        let has_shrunk = height < self.height;
        (self.length, self.height) = (length, height);
        self.cursor = self.cursor.min(length.saturating_sub(1));
        self.top = self.top.min(self.last_top());
        if has_shrunk && height > 0 {
            self.top = self.top.max((self.cursor + 1).saturating_sub(height));
        }
    }

    pub fn select(&mut self, row: usize) {
        self.cursor = row.min(self.length.saturating_sub(1));
        let margin = MARGIN.min(self.height.saturating_sub(1) / 2);
        let lowest = (self.cursor + margin + 1).saturating_sub(self.height.max(1));
        self.top = self
            .top
            .max(lowest)
            .min(self.cursor.saturating_sub(margin))
            .min(self.last_top());
    }

    /// Selects a row, and if it was out of view, brings it near the top with what follows it.
    pub fn jump(&mut self, row: usize) {
        if !(self.top..self.top + self.height * 2 / 3).contains(&row) {
            self.top = row
                .saturating_sub(MARGIN.min(self.height / 3))
                .min(self.last_top());
        }
        self.cursor = row.min(self.length.saturating_sub(1));
    }

    pub fn apply(&mut self, motion: Motion) {
        match motion {
            Motion::By(rows) => self.select(self.cursor.saturating_add_signed(rows)),
            Motion::Top => self.select(0),
            Motion::Bottom => self.select(usize::MAX),
            Motion::Scroll(rows) => {
                self.top = self.top.saturating_add_signed(rows).min(self.last_top());
                self.cursor = self
                    .cursor
                    .clamp(self.top, self.visible().end.saturating_sub(1).max(self.top));
            }
            Motion::Pages(pages) => {
                let rows = pages * self.height.saturating_sub(1).max(1) as isize;
                self.cursor = self.cursor.saturating_add_signed(rows);
                self.apply(Motion::Scroll(rows));
            }
        }
    }
}
