//! A list whose selection follows an item, not a position, so that a reload never moves it.

use super::scroll::{Motion, Scroll};

pub struct Row<T> {
    /// `None` for a heading, which cannot be selected.
    pub key: Option<String>,
    pub item: T,
}

pub struct List<T> {
    pub rows: Vec<Row<T>>,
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

    pub fn is_on_first_item(&self) -> bool {
        let mut above = self.rows.iter().take(self.scroll.cursor);
        above.all(|row| row.key.is_none())
    }

    pub fn fit(&mut self, height: usize) {
        self.scroll.resize(self.rows.len(), height);
    }

    /// If the selected item is gone, whatever has taken its place is selected.
    pub fn replace(&mut self, rows: Vec<Row<T>>) {
        let (key, offset) = (
            self.key().map(String::from),
            self.scroll.cursor.saturating_sub(self.scroll.top),
        );
        self.rows = rows;
        if let Some(row) = key.and_then(|key| self.position(&key)) {
            let is_at_top = self.scroll.top == 0 && row < self.scroll.height;
            (self.scroll.cursor, self.scroll.top) = (
                row,
                if is_at_top {
                    0
                } else {
                    row.saturating_sub(offset)
                },
            );
        }
        self.fit(self.scroll.height);
        self.leave_heading(true);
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
        self.leave_heading(self.scroll.cursor >= before);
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

    fn leave_heading(&mut self, prefers_forward: bool) {
        let (cursor, is_item) = (self.scroll.cursor, |row: &usize| {
            self.rows[*row].key.is_some()
        });
        let (ahead, behind) = (
            (cursor..self.rows.len()).find(is_item),
            (0..(cursor + 1).min(self.rows.len())).rfind(is_item),
        );
        if let Some(row) = if prefers_forward {
            ahead.or(behind)
        } else {
            behind.or(ahead)
        }
        .filter(|row| *row != cursor)
        {
            self.scroll.cursor = row;
            if self.scroll.height > 0 {
                self.scroll.select(row);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(keys: impl Iterator<Item = u32>) -> Vec<Row<()>> {
        keys.map(|key| Row {
            key: Some(key.to_string()),
            item: (),
        })
        .collect()
    }

    #[test]
    fn new_rows_above_move_neither_the_selection_nor_its_place_on_screen() {
        let mut list = List::default();
        list.replace(rows(10..60));
        list.fit(10);
        list.apply(Motion::By(25));
        let location = list.scroll.cursor - list.scroll.top;
        list.replace(rows(0..60));
        assert_eq!(
            (list.key(), list.scroll.cursor - list.scroll.top),
            (Some("35"), location)
        );
    }
}
