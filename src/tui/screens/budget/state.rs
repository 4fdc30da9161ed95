//! The budget's two lists, and the skills that are marked for a role.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::catalog::budget::{Budget, Line};
use crate::catalog::{Entry, Status, budget};
use crate::review::Listing;
use crate::tui::widgets::{List, ListRow};

#[derive(Default)]
pub struct BudgetState {
    pub clients: List<Budget>,
    /// An index into `listing`, and the skill's line if the selected client lists it.
    pub skills: List<(usize, Option<Line>)>,
    /// The listing that was measured, and the latest that was asked to be.
    pub listing: Arc<Listing>,
    pub requested: Option<Arc<Listing>>,
    pub marked_names: BTreeSet<String>,
}

impl BudgetState {
    pub fn show(&mut self, listing: Arc<Listing>, budgets: Vec<Budget>) {
        let row = |budget: Budget| ListRow::new(budget.client, budget);
        self.listing = listing;
        self.clients.replace(budgets.into_iter().map(row));
        self.rebuild_skills();
    }

    /// The most costly skills come first, and disabled ones last.
    pub fn rebuild_skills(&mut self) {
        let entries = &self.listing.entries;
        let index_of: HashMap<&String, usize> =
            entries.iter().map(|entry| &entry.id).zip(0..).collect();
        let mut rows = Vec::new();
        for line in self
            .clients
            .selected()
            .iter()
            .flat_map(|budget| &budget.lines)
        {
            rows.push(ListRow::new(
                &line.id,
                (index_of[&line.id], Some(line.clone())),
            ));
        }
        for (index, entry) in entries.iter().enumerate() {
            if entry.status == Status::Disabled {
                rows.push(ListRow::new(&entry.id, (index, None)));
            }
        }
        self.skills.replace(rows);
    }

    pub fn marked(&self) -> Vec<Entry> {
        let listed = self
            .skills
            .rows
            .iter()
            .map(|row| &self.listing.entries[row.item.0]);
        listed
            .filter(|entry| self.marked_names.contains(entry.name()))
            .cloned()
            .collect()
    }

    /// Returns whether there are any.
    pub fn mark_unused(&mut self) -> bool {
        let budgets: Vec<&Budget> = self.clients.rows.iter().map(|row| &row.item).collect();
        let unused = budget::unused(&budgets, self.listing.entries.iter());
        self.marked_names = unused.iter().map(|entry| entry.name().into()).collect();
        !unused.is_empty()
    }

    /// Marks every skill, unless some are marked, which it then unmarks.
    pub fn toggle_all_marks(&mut self) {
        if !self.marked_names.is_empty() {
            return self.marked_names.clear();
        }
        for row in &self.skills.rows {
            let (index, _) = row.item;
            self.marked_names
                .insert(self.listing.entries[index].name().into());
        }
    }
}
