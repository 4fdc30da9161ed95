//! A list whose selection follows an item, not a position, so that a reload never moves it.

use std::collections::BTreeSet;

use super::scroll::{Motion, Scroll};

/// How many rows are tried for the selection, since each try is a pass over the list.
const MAX_FOLLOWERS: usize = 32;

pub struct ListRow<T> {
    /// Identifies the item across reloads. `None` for a heading, which cannot be selected.
    pub key: Option<String>,
    pub item: T,
}

impl<T> ListRow<T> {
    pub fn new(key: impl Into<String>, item: T) -> Self {
        let key = Some(key.into());
        ListRow { key, item }
    }

    pub fn heading(item: T) -> Self {
        ListRow { key: None, item }
    }
}

pub struct List<T> {
    pub rows: Vec<ListRow<T>>,
    pub scroll: Scroll,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        List {
            rows: Vec::new(),
            scroll: Scroll::default(),
        }
    }
}

impl<T> List<T> {
    pub fn key(&self) -> Option<&str> {
        self.rows.get(self.scroll.cursor)?.key.as_deref()
    }

    pub fn selected(&self) -> Option<&T> {
        self.key().map(|_| &self.rows[self.scroll.cursor].item)
    }

    /// Each item in view, with its row on screen and whether it is selected.
    pub fn visible(&self) -> impl Iterator<Item = (usize, bool, &T)> {
        let in_view = self.scroll.visible().enumerate();
        in_view.map(|(row, index)| (row, index == self.scroll.cursor, &self.rows[index].item))
    }

    pub fn is_on_first_item(&self) -> bool {
        let mut above = self.rows.iter().take(self.scroll.cursor);
        above.all(|row| row.key.is_none())
    }

    pub fn fit(&mut self, height: usize) {
        self.scroll.resize(self.rows.len(), height);
    }

    /// If the selected item is gone, the next one that is left is selected.
    pub fn replace(&mut self, rows: impl IntoIterator<Item = ListRow<T>>) {
        let offset = self.scroll.cursor.saturating_sub(self.scroll.top);
        let old = std::mem::replace(&mut self.rows, rows.into_iter().collect());
        let from_cursor = old.iter().skip(self.scroll.cursor).take(MAX_FOLLOWERS);
        if let Some(row) = from_cursor
            .filter_map(|row| row.key.as_deref())
            .find_map(|key| self.position(key))
        {
            self.scroll.cursor = row;
            let stays_at_top = self.scroll.top == 0 && row < self.scroll.height;
            if !stays_at_top {
                self.scroll.top = row.saturating_sub(offset);
            }
        }
        self.fit(self.scroll.height);
        self.step_off_heading(true);
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.rows
            .iter()
            .position(|row| row.key.as_deref() == Some(key))
    }

    pub fn select_key(&mut self, key: &str) -> bool {
        self.position(key)
            .inspect(|row| self.scroll.select(*row))
            .is_some()
    }

    pub fn apply(&mut self, motion: Motion) {
        let before = self.scroll.cursor;
        self.scroll.apply(motion);
        self.step_off_heading(self.scroll.cursor >= before);
    }

    /// Selects the row at a height in the view, if there is one.
    pub fn click(&mut self, offset: usize) -> bool {
        let row = self.scroll.top + offset;
        let is_item = self.rows.get(row).is_some_and(|row| row.key.is_some());
        if is_item {
            self.scroll.cursor = row;
        }
        is_item
    }

    fn step_off_heading(&mut self, prefers_forward: bool) {
        let (cursor, length) = (self.scroll.cursor, self.rows.len());
        let is_item = |row: &usize| self.rows[*row].key.is_some();
        let ahead = (cursor..length).find(is_item);
        let behind = (0..length.min(cursor + 1)).rfind(is_item);
        let nearest = match prefers_forward {
            true => ahead.or(behind),
            false => behind.or(ahead),
        };
        if let Some(row) = nearest.filter(|row| *row != cursor) {
            self.scroll.cursor = row;
            if self.scroll.height > 0 {
                self.scroll.select(row);
            }
        }
    }
}

/// Marks or unmarks an item, or opens or closes a fold.
pub fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(keys: impl Iterator<Item = u32>) -> Vec<ListRow<()>> {
        keys.map(|key| ListRow::new(key.to_string(), ())).collect()
    }

    #[test]
    fn new_rows_above_move_neither_the_selection_nor_its_place_on_screen() {
        let mut list = List::default();
        list.replace(rows(10..60));
        list.fit(10);
        list.apply(Motion::By(25));
        let offset = list.scroll.cursor - list.scroll.top;
        list.replace(rows(0..60));
        assert_eq!(
            (list.key(), list.scroll.cursor - list.scroll.top),
            (Some("35"), offset)
        );
    }
}
