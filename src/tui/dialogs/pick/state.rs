//! What is listed and marked.

use std::collections::BTreeSet;
use std::sync::Arc;

use ratatui::layout::Rect;

use crate::intake::offer::Offer;
use crate::tui::widgets::{HINT_ROWS, List, ListRow, inside_popup};

/// Under the list, for the description of what is selected.
const DETAIL_ROWS: usize = 4;

pub struct Picker {
    pub(super) offer: Arc<Offer>,
    pub list: List<usize>,
    pub(super) marked: BTreeSet<usize>,
}

impl Picker {
    pub fn new(offer: Arc<Offer>) -> Picker {
        let mut list = List::default();
        list.replace((0..offer.choices.len()).map(|index| ListRow::new(index.to_string(), index)));
        Picker {
            offer,
            list,
            marked: BTreeSet::new(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.list.rows.len() + DETAIL_ROWS + HINT_ROWS
    }

    pub fn fit(&mut self, terminal: Rect) {
        let height = usize::from(inside_popup(terminal, self.rows()).height);
        self.list
            .fit(height.saturating_sub(DETAIL_ROWS + HINT_ROWS));
    }
}
