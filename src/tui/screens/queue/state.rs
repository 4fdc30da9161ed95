//! The list of waiting items, and which of them are new to the reviewer.

use std::collections::HashSet;

use super::picks::Picks;
use crate::review::Listing;
use crate::tui::widgets::{List, ListRow, Motion};

#[derive(Default)]
pub struct QueueState {
    /// Indexes into the listing.
    pub list: List<usize>,
    pub picks: Picks,
    /// The ids of items that came in since the queue was last looked at.
    pub arrivals: Vec<String>,
    /// How many items wait in roots that are not in view.
    pub waiting_elsewhere: usize,
}

impl QueueState {
    /// Call this before `rebuild`. Returns whether anything has arrived.
    pub fn record_arrivals(&mut self, listing: &Listing) -> bool {
        let known: HashSet<&String> = self.list.rows.iter().flat_map(|row| &row.key).collect();
        let count_before = self.arrivals.len();
        for entry in &listing.entries {
            if entry.status.awaits_decision() && !known.contains(&entry.id) {
                self.arrivals.push(entry.id.clone());
            }
        }
        self.arrivals.len() > count_before
    }

    pub fn rebuild(&mut self, listing: &Listing, order: Vec<usize>) {
        self.arrivals.retain(|id| {
            let entry = listing.entry(id);
            entry.is_some_and(|entry| entry.status.awaits_decision())
        });
        let row = |index: usize| ListRow::new(&listing.entries[index].id, index);
        self.list.replace(order.into_iter().map(row));
    }

    /// Selects the first item if nothing has arrived.
    pub fn select_latest_arrival(&mut self) {
        self.list.apply(Motion::Top);
        if let Some(latest) = std::mem::take(&mut self.arrivals).last() {
            self.list.select_key(latest);
        }
    }
}
