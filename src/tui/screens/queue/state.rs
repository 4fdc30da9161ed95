//! The list of waiting items, and which of them are new to the reviewer.

use std::collections::{BTreeMap, BTreeSet};

use super::picks::Picks;
use super::sections::{self, Section};
use crate::catalog::Entry;
use crate::catalog::filter::Filter;
use crate::review::Listing;
use crate::review::queue::is_parked;
use crate::store::records::Comment;
use crate::tui::widgets::{List, ListRow, Motion, toggle};

/// A shorter queue is taken in at a glance, and headings would only push it out of view.
const MIN_ITEMS_FOR_HEADINGS: usize = 8;

pub enum Row {
    /// With its number of items.
    Heading(Section, usize),
    Item(Item),
}

#[derive(Clone, Copy)]
pub struct Item {
    /// For `Listing::at`.
    pub index: usize,
    /// Whether it is shown under its group.
    pub is_part: bool,
    was_parked: bool,
}

impl Row {
    pub fn item(&self) -> Option<Item> {
        match self {
            Row::Heading(..) => None,
            Row::Item(item) => Some(*item),
        }
    }
}

#[derive(Default)]
pub struct QueueState {
    pub list: List<Row>,
    /// The rows that are not parts.
    order: Vec<usize>,
    /// The ids of the groups whose parts are shown.
    pub unfolded: BTreeSet<String>,
    pub filter: String,
    /// The ids of the items that are shown the other way: a new skill against a trusted one, or a
    /// later round whole.
    pub compared: BTreeSet<String>,
    pub picks: Picks,
    /// The comments of the item whose prompt is open, which outlast its diff leaving the screen.
    pub typed: BTreeMap<String, Vec<Comment>>,
    /// The ids of items that came in since the queue was last looked at.
    pub arrivals: Vec<String>,
    /// How many items wait in roots that are not in view.
    pub waiting_elsewhere: usize,
}

impl QueueState {
    /// Returns whether anything has arrived.
    pub fn record_arrivals(&mut self, before: &Listing, listing: &Listing) -> bool {
        let mut has_arrivals = false;
        // A skill that is open for editing arrives once, when that ends.
        let is_due = |entry: &Entry| {
            entry.is_waiting() && (entry.paired_until.is_none() || entry.is_dangerous())
        };
        for entry in listing.entries.iter().filter(|entry| is_due(entry)) {
            if !before.entry(&entry.id).is_some_and(is_due) {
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
        // A rejected item that stays live goes to the end, and the selection must not go with it.
        let now = self.list.key().and_then(|id| listing.entry(id));
        if self.selected().is_some_and(|item| !item.was_parked) && now.is_some_and(is_parked) {
            self.select_next_item();
        }
        self.fill_rows(listing);
    }

    fn select_next_item(&mut self) {
        let (rows, cursor) = (&self.list.rows, self.list.scroll.cursor);
        let is_open_item = |row: &usize| {
            rows[*row]
                .item
                .item()
                .is_some_and(|item| !item.is_part && !item.was_parked)
        };
        if let Some(row) = (cursor + 1..rows.len())
            .chain((0..cursor).rev())
            .find(is_open_item)
        {
            self.list.scroll.select(row);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn selected(&self) -> Option<Item> {
        self.list.selected()?.item()
    }

    /// The items and groups that pass the filter.
    pub fn shown<'l>(&self, listing: &'l Listing) -> impl Iterator<Item = &'l Entry> {
        let items = self.list.rows.iter().filter_map(|row| row.item.item());
        items
            .filter(|item| !item.is_part)
            .map(|item| listing.at(item.index))
    }

    pub fn set_filter(&mut self, listing: &Listing, filter: &str) {
        self.filter = filter.into();
        self.fill_rows(listing);
        if !filter.is_empty() {
            self.list.apply(Motion::Top);
        }
    }

    fn fill_rows(&mut self, listing: &Listing) {
        let mut filter = Filter::new(&self.filter);
        let items = self.order.iter().map(|index| (*index, listing.at(*index)));
        let sections = sections::split(items.filter(|(_, entry)| {
            entry
                .parts
                .iter()
                .chain([*entry])
                .any(|item| filter.score(item).is_some())
        }));
        let row = |index: usize, is_part| {
            let entry = listing.at(index);
            ListRow::new(
                &entry.id,
                Row::Item(Item {
                    index,
                    is_part,
                    was_parked: is_parked(entry),
                }),
            )
        };
        let mut rows = Vec::new();
        for (section, indexes) in &sections {
            if sections.len() > 1 && self.order.len() >= MIN_ITEMS_FOR_HEADINGS {
                rows.push(ListRow::heading(Row::Heading(
                    section.clone(),
                    indexes.len(),
                )));
            }
            for index in indexes {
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
        self.set_filter(listing, "");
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
