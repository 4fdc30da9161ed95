//! The list of waiting items, and which of them are new to the reviewer.

use std::collections::BTreeSet;

use super::picks::Picks;
use crate::catalog::Entry;
use crate::review::Listing;
use crate::tui::widgets::{List, ListRow, Motion, toggle};

pub struct Row {
    /// For `Listing::at`.
    pub index: usize,
    /// Whether it is shown under its group.
    pub is_part: bool,
}

#[derive(Default)]
pub struct QueueState {
    pub list: List<Row>,
    /// The rows that are not parts.
    order: Vec<usize>,
    /// The ids of the groups whose parts are shown.
    pub unfolded: BTreeSet<String>,
    pub picks: Picks,
    /// The ids of items that came in since the queue was last looked at.
    pub arrivals: Vec<String>,
    /// How many items wait in roots that are not in view.
    pub waiting_elsewhere: usize,
}

impl QueueState {
    /// Returns whether anything has arrived.
    pub fn record_arrivals(&mut self, before: &Listing, listing: &Listing) -> bool {
        let mut has_arrivals = false;
        for entry in listing.entries.iter().filter(|entry| entry.is_waiting()) {
            if !before.entry(&entry.id).is_some_and(Entry::is_waiting) {
                let id = &listing.group_of(entry).unwrap_or(entry).id;
                self.arrivals.retain(|earlier| earlier != id);
                self.arrivals.push(id.clone());
                has_arrivals = true;
            }
        }
        has_arrivals
    }

    pub fn rebuild(&mut self, listing: &Listing, order: Vec<usize>) {
        self.arrivals
            .retain(|id| listing.entry(id).is_some_and(Entry::is_waiting));
        self.order = order;
        self.fill_rows(listing);
    }

    fn fill_rows(&mut self, listing: &Listing) {
        let row =
            |index: usize, is_part| ListRow::new(&listing.at(index).id, Row { index, is_part });
        let mut rows = Vec::new();
        for index in &self.order {
            rows.push(row(*index, false));
            let entry = listing.at(*index);
            if self.unfolded.contains(&entry.id) {
                let parts = entry
                    .parts
                    .iter()
                    .filter_map(|part| listing.index_of(&part.id));
                rows.extend(parts.map(|part| row(part, true)));
            }
        }
        self.list.replace(rows);
    }

    /// Shows or hides a group's parts, and selects the group.
    pub fn toggle_parts(&mut self, listing: &Listing, group: &str) {
        self.list.select_key(group);
        toggle(&mut self.unfolded, group.into());
        self.fill_rows(listing);
    }

    /// Selects an item, even one that is folded into its group.
    pub fn reveal(&mut self, listing: &Listing, id: &str) {
        if let Some(group) = listing.entry(id).and_then(|item| listing.group_of(item)) {
            self.unfolded.insert(group.id.clone());
            self.fill_rows(listing);
        }
        self.list.select_key(id);
    }

    /// Selects the first item if nothing has arrived.
    pub fn select_latest_arrival(&mut self) {
        self.list.apply(Motion::Top);
        if let Some(latest) = std::mem::take(&mut self.arrivals).last() {
            self.list.select_key(latest);
        }
    }
}
