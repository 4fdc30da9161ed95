//! A document that can be scrolled and searched. A long one is laid out only where it is looked
//! at, so that no key waits for 100,000 lines to be wrapped.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use super::scroll::{Motion, Scroll};
use crate::tui::document::{Anchor, BlockKind, Doc, Row};

/// A document of up to this many blocks is laid out whole, so its length is exact.
const MAX_EAGER_BLOCKS: usize = 1000;

#[derive(Default)]
pub struct Pager {
    pub doc: Arc<Doc>,
    pub scroll: Scroll,
    width: usize,
    /// The first row of each block, and then the number of rows. A block counts as one row until
    /// it is laid out.
    starts: Vec<usize>,
    laid_out: HashMap<usize, Vec<Row>>,
    /// For each block that was only partly in view, which of its rows have been.
    shown_rows: HashMap<usize, HashSet<usize>>,
}

/// A row's position in a form that survives wrapping to another width.
#[derive(Clone, Copy)]
struct Bookmark {
    anchor: Anchor,
    /// Which of the blocks with that anchor.
    block: usize,
    /// About how far into the block the row starts.
    column: usize,
}

impl Pager {
    pub fn of(doc: Doc) -> Pager {
        Pager {
            doc: Arc::new(doc),
            ..Pager::default()
        }
    }

    pub fn row_count(&self) -> usize {
        self.starts.last().copied().unwrap_or_default()
    }

    /// Call this after every move, since it also lays out what has come into view.
    pub fn fit(&mut self, width: usize, height: usize) {
        if width != self.width && width > 0 {
            self.reset_layout(self.doc.clone(), width);
        }
        self.scroll.resize(self.row_count(), height);
        self.lay_out_near_view();
    }

    /// Shows another version of the document, at the same place in it.
    pub fn replace(&mut self, doc: Arc<Doc>) {
        self.reset_layout(doc, self.width);
    }

    fn bookmark(&self, row: usize) -> Option<Bookmark> {
        let (block, anchor) = (self.block_at(row)?, self.anchor_at(row)?);
        Some(Bookmark {
            anchor,
            block: block.saturating_sub(self.first_block_of(anchor)),
            column: (row - self.starts[block]) * self.width,
        })
    }

    /// The bookmark's block, or the nearest one if the document has changed.
    fn block_of(&self, Bookmark { anchor, block, .. }: Bookmark) -> Option<usize> {
        let first = self.first_block_of(anchor);
        let last = (self.first_block_of((anchor.0, anchor.1 + 1))).saturating_sub(1);
        let nearest = (first + block).min(last.max(first));
        Some(nearest.min(self.starts.len().checked_sub(2)?))
    }

    fn reset_layout(&mut self, doc: Arc<Doc>, width: usize) {
        let bookmarks = [self.scroll.top, self.scroll.cursor].map(|row| self.bookmark(row));
        let blocks = if width > 0 { doc.blocks.len() } else { 0 };
        (self.doc, self.width, self.starts) = (doc, width, (0..=blocks).collect());
        self.laid_out.clear();
        self.shown_rows.clear();
        if blocks <= MAX_EAGER_BLOCKS {
            self.lay_out(0..blocks);
        }
        let positions = bookmarks.map(|mark| Some((self.block_of(mark?)?, mark?.column)));
        for (block, _) in positions.into_iter().flatten() {
            self.lay_out(block..block + 1);
        }
        let row_of = |(block, column): (usize, usize)| {
            let last = self.starts[block + 1].saturating_sub(1);
            (self.starts[block] + column / width).min(last)
        };
        [self.scroll.top, self.scroll.cursor] =
            positions.map(|position| position.map_or(0, row_of));
        self.scroll.resize(self.row_count(), self.scroll.height);
        self.lay_out_near_view();
    }

    /// A page before the view and one after are ready too, so that a move by rows is exact.
    fn lay_out_near_view(&mut self) {
        let Some(top) = self.block_at(self.scroll.top) else {
            return;
        };
        let Scroll { cursor, height, .. } = self.scroll;
        let was_at_end = self.scroll.top > 0 && self.scroll.visible().end == self.row_count();
        let was_on_last_row = cursor + 1 == self.row_count();
        if !self.lay_out(top.saturating_sub(height)..top + 2 * height) {
            return;
        }
        if was_at_end && was_on_last_row {
            self.scroll.apply(Motion::Bottom);
        } else if !self.scroll.visible().contains(&self.scroll.cursor) {
            self.scroll.jump(self.scroll.cursor);
        }
    }

    /// The view and the cursor stay on their blocks. Returns whether any block was new.
    fn lay_out(&mut self, blocks: Range<usize>) -> bool {
        let count = self.starts.len().saturating_sub(1);
        let blocks = blocks.start..blocks.end.min(count);
        if blocks
            .clone()
            .all(|block| self.laid_out.contains_key(&block))
        {
            return false;
        }
        let positions = [self.scroll.top, self.scroll.cursor].map(|row| {
            let block = self.block_at(row)?;
            Some((block, row - self.starts[block]))
        });
        let earlier_end = self.starts[blocks.end];
        for block in blocks.clone() {
            let wrapped = || self.doc.blocks[block].kind.rows(self.width);
            let rows = self.laid_out.entry(block).or_insert_with(wrapped);
            self.starts[block + 1] = self.starts[block] + rows.len();
        }
        let end = self.starts[blocks.end];
        for start in &mut self.starts[blocks.end + 1..] {
            *start = *start - earlier_end + end;
        }
        let row_of = |(block, offset): (usize, usize)| self.starts[block] + offset;
        [self.scroll.top, self.scroll.cursor] =
            positions.map(|position| position.map_or(0, row_of));
        self.scroll.resize(self.row_count(), self.scroll.height);
        true
    }

    pub fn block_at(&self, row: usize) -> Option<usize> {
        (row < self.row_count()).then(|| self.starts.partition_point(|start| *start <= row) - 1)
    }

    fn row(&self, row: usize) -> Option<&Row> {
        let block = self.block_at(row)?;
        self.laid_out.get(&block)?.get(row - self.starts[block])
    }

    /// Each row in view, with its place in the document.
    pub fn visible(&self) -> impl Iterator<Item = (usize, &Row)> {
        let rows = self.scroll.visible();
        rows.filter_map(|index| Some((index, self.row(index)?)))
    }

    pub fn anchor_at(&self, row: usize) -> Option<Anchor> {
        Some(self.doc.blocks[self.block_at(row)?].anchor)
    }

    fn first_block_of(&self, anchor: Anchor) -> usize {
        let blocks = &self.doc.blocks;
        blocks.partition_point(|block| block.anchor < anchor)
    }

    fn first_row_of(&self, anchor: Anchor) -> usize {
        let start = self.starts.get(self.first_block_of(anchor));
        start.copied().unwrap_or_default()
    }

    /// The first row of the block that holds a line.
    pub fn row_of_line(&self, line: usize) -> usize {
        let last = self.first_row_of((0, line + 1)).saturating_sub(1);
        self.anchor_at(last)
            .map_or(0, |anchor| self.first_row_of(anchor))
    }

    pub fn jump_to_line(&mut self, line: usize) {
        self.scroll.jump(self.row_of_line(line));
        self.lay_out_near_view();
    }

    /// Moves the view, for a pager that has no cursor.
    pub fn scroll_view(&mut self, motion: Motion) {
        self.scroll.apply(match motion {
            Motion::By(rows) => Motion::Scroll(rows),
            other => other,
        });
    }

    /// Whether a match starts in this row; it may run on into the next.
    fn matches(&self, row: usize, pattern: &Regex) -> bool {
        let Some(block) = self.block_at(row) else {
            return false;
        };
        match (self.laid_out.get(&block), &self.doc.blocks[block].kind) {
            (Some(rows), _) => starts_a_match(&rows[row - self.starts[block]..], pattern),
            (None, BlockKind::Paragraph(paragraph)) => pattern.is_match(&paragraph.text.content()),
            (None, kind) => {
                let rows = kind.rows(self.width);
                (0..rows.len()).any(|first| starts_a_match(&rows[first..], pattern))
            }
        }
    }

    /// Jumps to the next or previous wanted row, wrapping around.
    pub fn jump_to_next(
        &mut self,
        is_forward: bool,
        is_wanted: impl Fn(&Pager, usize) -> bool,
    ) -> bool {
        let (length, cursor) = (self.row_count(), self.scroll.cursor);
        let found = (1..=length)
            .map(|step| (cursor + if is_forward { step } else { length - step }) % length)
            .find(|row| is_wanted(self, *row));
        let Some((mut row, block)) = found.zip(found.and_then(|row| self.block_at(row))) else {
            return false;
        };
        if self.lay_out(block..block + 1) {
            let mut rows = self.starts[block]..self.starts[block + 1];
            row = rows
                .find(|row| is_wanted(self, *row))
                .unwrap_or(self.starts[block]);
        }
        self.scroll.jump(row);
        true
    }

    pub fn jump_to_match(&mut self, is_forward: bool, pattern: &Regex) -> bool {
        self.jump_to_next(is_forward, |pager, row| pager.matches(row, pattern))
    }

    pub fn starts_block(&self, row: usize) -> bool {
        self.starts.binary_search(&row).is_ok()
    }

    /// Records that the view was drawn. Returns its blocks whose every row has now been on screen.
    pub fn record_shown(&mut self) -> Vec<usize> {
        let view = self.scroll.visible();
        let mut blocks: Vec<usize> = view.clone().filter_map(|row| self.block_at(row)).collect();
        blocks.dedup();
        blocks.retain(|block| {
            let rows = self.starts[*block]..self.starts[*block + 1];
            if view.start <= rows.start && rows.end <= view.end {
                return true;
            }
            let shown = self.shown_rows.entry(*block).or_default();
            let in_view = view.clone().filter(|row| rows.contains(row));
            shown.extend(in_view.map(|row| row - rows.start));
            shown.len() == rows.len()
        });
        blocks
    }
}

/// Whether a match starts in the first of a block's remaining `rows`.
fn starts_a_match(rows: &[Row], pattern: &Regex) -> bool {
    let [text, next] = [0, 1].map(|at| {
        rows.get(at)
            .map(|row| row.text.content())
            .unwrap_or_default()
    });
    ["", " "].iter().any(|separator| {
        let joined = format!("{text}{separator}{next}");
        (pattern.find(&joined)).is_some_and(|found| found.start() < text.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::document::Text;

    const LINES: usize = 3 * MAX_EAGER_BLOCKS;

    /// Lines of one to three rows.
    fn long_pager() -> Pager {
        let mut doc = Doc::default();
        for line in 0..LINES {
            let filler = "abcdefghi ".repeat(line % 3);
            doc.line(Text::plain(&format!("{filler}end-{line:04}")));
        }
        let mut pager = Pager::of(doc);
        pager.fit(10, 7);
        pager
    }

    fn shown(pager: &Pager) -> Vec<String> {
        pager.visible().map(|(_, row)| row.text.content()).collect()
    }

    #[test]
    fn scrolling_a_long_document_skips_no_row_in_either_direction() {
        let mut pager = long_pager();
        let rows = pager.doc.rows(10).into_iter();
        let all: Vec<String> = rows.map(|row| row.text.content()).collect();
        for expected in all.windows(7).step_by(6) {
            assert_eq!(shown(&pager), expected);
            pager.scroll_view(Motion::Pages(1));
            pager.fit(10, 7);
        }
        let mut pager = long_pager();
        pager.scroll_view(Motion::Bottom);
        for expected in all.windows(7).rev() {
            pager.fit(10, 7);
            assert_eq!(shown(&pager), expected);
            pager.scroll_view(Motion::By(-1));
        }
    }

    fn pager_of_one_long_line() -> Pager {
        let mut doc = Doc::default();
        let words: String = (0..100).map(|word| format!("word-{word:04} ")).collect();
        doc.line(Text::plain(words.trim_end()));
        let mut pager = Pager::of(doc);
        pager.fit(10, 7);
        pager
    }

    #[test]
    fn a_line_longer_than_the_screen_is_shown_only_when_all_of_it_was() {
        let mut pager = pager_of_one_long_line();
        assert!(pager.record_shown().is_empty());
        pager.scroll_view(Motion::Bottom);
        while pager.scroll.top > 7 {
            assert!(pager.record_shown().is_empty());
            pager.scroll_view(Motion::By(-1));
        }
        assert_eq!(pager.record_shown(), [0]);
    }

    #[test]
    fn a_new_width_keeps_the_place_within_a_long_line() {
        let mut pager = pager_of_one_long_line();
        pager.scroll_view(Motion::By(60));
        for width in [30, 10] {
            pager.fit(width, 7);
            assert!(shown(&pager)[0].starts_with("word-0060"), "{width}");
        }
    }

    #[test]
    fn a_search_lands_on_its_row_and_a_new_width_keeps_the_place() {
        let mut pager = long_pager();
        let pattern = Regex::new("end-2000").unwrap();
        assert!(pager.jump_to_match(true, &pattern));
        for width in [10, 40, 10] {
            pager.fit(width, 7);
            assert_eq!(pager.anchor_at(pager.scroll.cursor), Some((0, 2000)));
            assert!(shown(&pager).concat().contains("end-2000"));
        }
        assert!(pager.laid_out.len() < 100);
    }
}
