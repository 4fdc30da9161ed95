//! The budget tab: each client's total, and the skills that make up the selected one's.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::list::{List, Row};
use crate::catalog::Status;
use crate::catalog::budget::{Budget, Line};
use crate::review::Listing;

#[derive(Default)]
pub struct Spending {
    pub clients: List<Budget>,
    /// An index into `listing`, and the skill's line if the selected client lists it.
    pub skills: List<(usize, Option<Line>)>,
    /// The listing that was measured, and the latest that was asked to be.
    pub listing: Arc<Listing>,
    pub requested: Arc<Listing>,
    /// The names that are marked for a role.
    pub marked: BTreeSet<String>,
}

impl Spending {
    pub fn take_in(&mut self, listing: Arc<Listing>, budgets: Vec<Budget>) {
        let row = |budget: Budget| Row {
            key: Some(budget.client.into()),
            item: budget,
        };
        self.listing = listing;
        self.clients.replace(budgets.into_iter().map(row).collect());
        self.arrange();
    }

    /// The dearest first, and then the disabled.
    pub fn arrange(&mut self) {
        let entries = &self.listing.entries;
        let index_of: HashMap<&String, usize> =
            entries.iter().map(|entry| &entry.id).zip(0..).collect();
        let lines = self
            .clients
            .selected()
            .into_iter()
            .flat_map(|budget| &budget.lines);
        let listed = lines.map(|line| (index_of[&line.id], Some(line.clone())));
        let disabled =
            (0..entries.len()).filter(|index| entries[*index].status == Status::Disabled);
        let row = |item: (usize, Option<Line>)| Row {
            key: Some(entries[item.0].id.clone()),
            item,
        };
        self.skills.replace(
            listed
                .chain(disabled.map(|index| (index, None)))
                .map(row)
                .collect(),
        );
    }
}
