//! A position in a list of rows, and a document that can be scrolled and searched.

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use crate::tui::doc::wrap::{self, Row};
use crate::tui::doc::{Anchor, Doc};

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

#[derive(Default)]
pub struct Pager {
    pub doc: Arc<Doc>,
    pub rows: Vec<Row>,
    pub scroll: Scroll,
    width: usize,
}

impl Pager {
    pub fn of(doc: Doc) -> Pager {
        Pager {
            doc: Arc::new(doc),
            ..Pager::default()
        }
    }

    pub fn fit(&mut self, width: usize, height: usize) {
        if width != self.width && width > 0 {
            self.width = width;
            self.replace(self.doc.clone());
        }
        self.scroll.resize(self.rows.len(), height);
    }

    /// Shows another version of the document, at the same place in it.
    pub fn replace(&mut self, doc: Arc<Doc>) {
        let places = [self.scroll.top, self.scroll.cursor].map(|row| {
            self.anchor_at(row)
                .map(|anchor| (anchor, row - self.first_row_of(anchor)))
        });
        self.rows = if self.width > 0 {
            wrap::rows(&doc, self.width)
        } else {
            Vec::new()
        };
        self.doc = doc;
        [self.scroll.top, self.scroll.cursor] = places.map(|place| {
            place.map_or(0, |(anchor, offset)| {
                (self.first_row_of(anchor) + offset).min(
                    self.first_row_of((anchor.0, anchor.1 + 1))
                        .saturating_sub(1)
                        .max(self.first_row_of(anchor)),
                )
            })
        });
        self.scroll.resize(self.rows.len(), self.scroll.height);
    }

    pub fn anchor_at(&self, row: usize) -> Option<Anchor> {
        Some(self.doc.blocks[self.rows.get(row)?.block].anchor)
    }

    fn first_row_of(&self, anchor: Anchor) -> usize {
        self.rows
            .partition_point(|row| self.doc.blocks[row.block].anchor < anchor)
    }

    /// The first row of the block that holds a line.
    pub fn row_of_line(&self, line: usize) -> usize {
        let last = self.first_row_of((0, line + 1)).saturating_sub(1);
        self.anchor_at(last)
            .map_or(0, |anchor| self.first_row_of(anchor))
    }

    /// Moves the view, for a pager that has no cursor.
    pub fn slide(&mut self, motion: Motion) {
        self.scroll.apply(if let Motion::By(rows) = motion {
            Motion::Scroll(rows)
        } else {
            motion
        });
    }

    /// Whether a match starts in this row; it may run on into the next.
    pub fn matches(&self, row: usize, pattern: &Regex) -> bool {
        let text = self.rows[row].text.content();
        let next = self
            .rows
            .get(row + 1)
            .filter(|next| next.block == self.rows[row].block)
            .map(|next| next.text.content())
            .unwrap_or_default();
        ["", " "].iter().any(|joint| {
            pattern
                .find(&format!("{text}{joint}{next}"))
                .is_some_and(|found| found.start() < text.len())
        })
    }

    /// Jumps to the next or previous wanted row, going round the ends.
    pub fn seek(&mut self, is_forward: bool, is_wanted: impl Fn(&Pager, usize) -> bool) -> bool {
        let (length, cursor) = (self.rows.len(), self.scroll.cursor);
        let found = (1..=length)
            .map(|step| (cursor + if is_forward { step } else { length - step }) % length)
            .find(|row| is_wanted(self, *row));
        found.inspect(|row| self.scroll.jump(*row)).is_some()
    }

    pub fn starts_block(&self, row: usize) -> bool {
        row == 0 || self.rows[row - 1].block != self.rows[row].block
    }

    /// The blocks whose last row is on screen.
    pub fn blocks_in_view(&self) -> impl Iterator<Item = usize> {
        let ends_block = |row: &usize| {
            self.rows
                .get(row + 1)
                .is_none_or(|next| next.block != self.rows[*row].block)
        };
        self.scroll
            .visible()
            .filter(ends_block)
            .map(|row| self.rows[row].block)
    }
}
