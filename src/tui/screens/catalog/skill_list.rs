//! Which skills are listed, in what order, and under which headings.

use std::cmp::Reverse;
use std::path::PathBuf;

use crate::catalog::Entry;
use crate::catalog::filter::{Filter, Order, Rank, group_of};
use crate::clients::Scope;
use crate::review::Listing;
use crate::tui::widgets::{List, ListRow, Motion};

pub enum SkillRow {
    /// A root, or `None` for the MCP configs, and how many skills are under it.
    Heading(Option<(Scope, PathBuf)>, usize),
    /// An index into the listing, and the letters of its name that the filter matched.
    Skill(usize, Vec<u32>),
}

#[derive(Default)]
pub struct SkillList {
    pub list: List<SkillRow>,
    pub filter: String,
    pub order: Order,
    pub ranks: Vec<Rank>,
}

impl SkillRow {
    fn entry<'l>(&self, listing: &'l Listing) -> Option<&'l Entry> {
        match self {
            SkillRow::Skill(index, _) => listing.entries.get(*index),
            SkillRow::Heading(..) => None,
        }
    }
}

impl SkillList {
    pub fn selected<'l>(&self, listing: &'l Listing) -> Option<&'l Entry> {
        self.list.selected()?.entry(listing)
    }

    pub fn entries<'l>(&self, listing: &'l Listing) -> impl Iterator<Item = &'l Entry> {
        (self.list.rows.iter()).filter_map(|row| row.item.entry(listing))
    }

    /// Grouped by root, except when ranked by a search or a measure, which cuts across roots.
    pub fn rebuild(&mut self, listing: &Listing) {
        let mut filter = Filter::new(&self.filter);
        let is_grouped = !filter.has_words() && self.order == Order::Name;
        let mut matches = Vec::new();
        for rank in &self.ranks {
            if let Some((score, letters)) = filter.score(&listing.entries[rank.index]) {
                matches.push((rank, score, letters));
            }
        }
        let group = |rank: &Rank| is_grouped.then_some(rank.group);
        matches
            .sort_by_key(|(rank, score, _)| (group(rank), self.order.key(rank), Reverse(*score)));

        let mut rows = Vec::with_capacity(matches.len());
        for members in matches.chunk_by_mut(|one, next| group(one.0) == group(next.0)) {
            if is_grouped {
                let root = group_of(&listing.entries[members[0].0.index]);
                let root = root.map(|(scope, path)| (scope, path.into()));
                rows.push(ListRow::heading(SkillRow::Heading(root, members.len())));
            }
            for (rank, _, letters) in members {
                let skill = SkillRow::Skill(rank.index, std::mem::take(letters));
                rows.push(ListRow::new(&listing.entries[rank.index].id, skill));
            }
        }
        self.list.replace(rows);
    }

    /// Selects the best match. Clearing the filter keeps the selection.
    pub fn set_filter(&mut self, listing: &Listing, filter: &str) {
        self.filter = filter.into();
        self.rebuild(listing);
        if !filter.is_empty() {
            self.list.apply(Motion::Top);
        }
    }

    pub fn next_order(&mut self, listing: &Listing) {
        self.order = self.order.next();
        self.rebuild(listing);
        self.list.apply(Motion::Top);
    }

    /// Selects a skill, dropping the filter if that hides it.
    pub fn reveal(&mut self, listing: &Listing, id: &str) {
        if !self.list.select_key(id) {
            self.set_filter(listing, "");
            self.list.select_key(id);
        }
    }
}
