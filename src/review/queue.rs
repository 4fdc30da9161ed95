//! `Listing`: the catalog together with the open proposals, and the review queue drawn from it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::weight::{self, Scales};
use crate::catalog::ranking::Ranking;
use crate::scan::Severity;
use rayon::prelude::*;

use super::{Fact, plugin_facts};
use crate::catalog::{Catalog, Depth, Entry, Status, Workspace, group, renames};
use crate::error::Result;
use crate::intake::proposals;
use crate::item::ItemKind;
use crate::snapshot::Snapshot;
use crate::store::{Cache, Ledger};
use crate::text::human;

#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// What the search skipped, and why.
    pub notes: Vec<String>,
    /// What clients obey here and skillvet does not review.
    pub unreviewed: Vec<PathBuf>,
    pub ledger: Arc<Ledger>,
    /// The installed skills that are not in view.
    pub neighbours: Arc<[Entry]>,
    ranking: OnceLock<Arc<Ranking>>,
    /// Their indexes follow those of the entries.
    groups: OnceLock<Vec<Entry>>,
    /// Indexes into the entries, in the order of their ids.
    by_id: OnceLock<Vec<usize>>,
}

impl Listing {
    /// Finds and reads everything in the current roots.
    pub fn read(workspace: &Workspace, depth: Depth) -> Result<Listing> {
        let mut catalog = Catalog::discover(workspace)?;
        catalog.read(workspace, depth, |_| true, || {});
        Ok(Listing::of(workspace, &catalog, depth))
    }

    pub fn of(workspace: &Workspace, catalog: &Catalog, depth: Depth) -> Listing {
        Listing::of_present(catalog, catalog.present(workspace))
            .completed(workspace, catalog, depth)
    }

    /// Adds the missing, disabled and proposed items.
    pub fn completed(self, workspace: &Workspace, catalog: &Catalog, depth: Depth) -> Listing {
        let mut listing = self;
        listing.entries.extend(catalog.absent(workspace));
        renames::pair(workspace, &mut listing.entries);
        let is_off = |entry: &&Entry| {
            entry.status.awaits_decision() && !entry.is_waiting() && entry.rejection.is_none()
        };
        let off = listing.entries.iter().filter(is_off);
        let off: BTreeSet<&str> = off
            .filter_map(|entry| Some(entry.plugin()?.name.as_str()))
            .collect();
        if !off.is_empty() {
            let names = human::some_of(off, 4);
            listing.notes.push(format!(
                "Plugins that you have turned off are not queued: {names}"
            ));
        }
        let open = catalog.ledger.open_proposals();
        for proposal in open.filter(|open| workspace.root_holding(&open.location).is_some()) {
            match proposals::entry(workspace, &catalog.ledger, proposal, depth) {
                Ok(entry) => listing.entries.extend(entry),
                Err(error) => listing.notes.push(format!(
                    "proposal p{} cannot be shown: {error}",
                    proposal.id
                )),
            }
        }
        listing
    }

    /// Works out how much there is to read in the waiting items that are wanted, and which of their
    /// findings are new. They must have been scanned.
    pub fn weighed(
        mut self,
        workspace: &Workspace,
        is_wanted: impl Fn(&Entry) -> bool + Sync,
    ) -> Listing {
        let is_due = |entry: &Entry| entry.is_waiting() && is_wanted(entry);
        let compares = self
            .entries
            .iter()
            .any(|entry| is_due(entry) && weight::has_old_version(entry));
        let cache = if compares {
            workspace.store.cache()
        } else {
            Cache::default()
        };
        let scales = Scales {
            workspace,
            ledger: &self.ledger,
            cache: &cache,
        };
        let weigh = |entries: &mut [Entry]| {
            entries
                .par_iter_mut()
                .filter(|entry| is_due(entry))
                .for_each(|entry| scales.weigh(entry));
        };
        // A lone item would otherwise be weighed on this thread, which keeps the memory it frees.
        rayon::scope(|_| weigh(&mut self.entries));
        let mut groups = group::groups(&self.entries);
        weigh(&mut groups);
        self.groups = groups.into();
        self
    }

    /// Only the skills on disk.
    pub fn of_present(catalog: &Catalog, entries: Vec<Entry>) -> Listing {
        Listing {
            entries,
            notes: catalog.discovery.notes.clone(),
            unreviewed: catalog.discovery.unreviewed.clone(),
            ledger: catalog.ledger.clone(),
            neighbours: catalog.neighbours_so_far(),
            ranking: OnceLock::new(),
            groups: OnceLock::new(),
            by_id: OnceLock::new(),
        }
    }

    /// Of every installed skill, in view or not.
    pub fn ranking(&self) -> &Ranking {
        self.ranking
            .get_or_init(|| Arc::new(Ranking::of(self.entries.iter().chain(&*self.neighbours))))
    }

    fn groups(&self) -> &[Entry] {
        self.groups.get_or_init(|| group::groups(&self.entries))
    }

    /// An entry or a group, by an index from `queue_order` or `index_of`.
    pub fn at(&self, index: usize) -> &Entry {
        match index.checked_sub(self.entries.len()) {
            Some(beyond) => &self.groups()[beyond],
            None => &self.entries[index],
        }
    }

    /// The group that a waiting item is part of.
    pub fn group_of(&self, item: &Entry) -> Option<&Entry> {
        let id = item
            .group_id()
            .filter(|_| item.is_waiting() && !item.is_group())?;
        self.groups().iter().find(|group| group.id == id)
    }

    /// What awaits a decision, by its worst new finding and then the oldest first, followed by any unavailable
    /// roots. The items of one plugin come as a group.
    pub fn queue(&self) -> Vec<&Entry> {
        let order = self.queue_order().into_iter();
        order.map(|index| self.at(index)).collect()
    }

    /// The queue with each group's parts in its place.
    pub fn queue_items(&self) -> Vec<&Entry> {
        self.queue().into_iter().flat_map(Entry::items).collect()
    }

    /// The queue, as indexes for `at`.
    pub fn queue_order(&self) -> Vec<usize> {
        let parts = self.groups().iter().flat_map(Entry::items);
        let grouped: HashSet<&str> = parts.map(|part| part.id.as_str()).collect();
        let mut queue: Vec<usize> = (0..self.entries.len() + self.groups().len()).collect();
        queue.retain(|index| {
            let entry = self.at(*index);
            (entry.is_waiting() || entry.status == Status::Unavailable)
                && !grouped.contains(entry.id.as_str())
        });
        queue.sort_by_cached_key(|index| {
            let entry = self.at(*index);
            (
                is_parked(entry),
                Reverse(urgency(entry)),
                entry.status,
                entry.since().map(|at| at / 3600),
                entry.name(),
            )
        });
        queue
    }

    /// How many items wait.
    pub fn waiting(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.is_waiting())
            .count()
    }

    /// The same with each group counted once.
    pub fn waiting_in_groups(&self) -> usize {
        let parts: usize = self.groups().iter().map(|group| group.parts.len()).sum();
        (self.waiting() + self.groups().len()).saturating_sub(parts)
    }

    pub fn prepare_for_lookups(&self) -> &[usize] {
        self.by_id.get_or_init(|| {
            let mut indexes: Vec<usize> = (0..self.entries.len()).collect();
            indexes.sort_by_cached_key(|index| &self.entries[*index].id);
            indexes
        })
    }

    pub fn index_of(&self, id: &str) -> Option<usize> {
        let id_at = |index: &usize| self.entries[*index].id.as_str();
        let by_id = self.prepare_for_lookups();
        let first = by_id.get(by_id.partition_point(|index| id_at(index) < id));
        first.copied().filter(|index| id_at(index) == id)
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        let group = || self.groups().iter().find(|group| group.id == id);
        self.index_of(id)
            .map(|index| &self.entries[index])
            .or_else(group)
    }

    /// The first things to know of a plugin as it is. Any other item has none.
    pub fn brief(&self, entry: &Entry, snapshot: &Snapshot) -> Vec<Fact> {
        let Some(plugin) = entry.plugin().filter(|_| entry.kind() == ItemKind::Plugin) else {
            return Vec::new();
        };
        let is_its = |other: &&Entry| {
            let is_there = other.status != Status::Missing && other.kind().is_skill();
            is_there && other.plugin().is_some_and(|its| its.path == plugin.path)
        };
        let skills: Vec<&Entry> = self.entries.iter().filter(is_its).collect();
        plugin_facts::brief(entry, snapshot, &skills, None)
    }

    /// The roots that hold new skills and have never been the subject of a decision.
    pub fn newly_seen_roots(&self) -> BTreeSet<&Path> {
        let actions = self
            .ledger
            .decisions
            .iter()
            .flat_map(|decision| &decision.actions);
        let decided: BTreeSet<&Path> = actions
            .map(|action| action.location.root.as_path())
            .collect();
        let new = self
            .entries
            .iter()
            .filter(|entry| entry.status == Status::New && entry.is_waiting());
        let mut roots: BTreeSet<&Path> = new.map(|entry| entry.location().root.as_path()).collect();
        roots.retain(|root| !decided.iter().any(|seen| root.starts_with(seen)));
        roots
    }
}

/// What waits, found without scanning anything, for the moment when an agent starts.
pub struct Waiting {
    pub live: Vec<Entry>,
    pub proposals: usize,
}

impl Waiting {
    pub fn in_view(workspace: &Workspace) -> Result<Waiting> {
        let mut catalog = Catalog::discover(workspace)?;
        catalog.read(workspace, Depth::Digest, |_| true, || {});
        let mut live = catalog.present_so_far();
        live.retain(Entry::is_live_unreviewed);
        let open = catalog.ledger.open_proposals();
        let proposals = open
            .filter(|open| workspace.root_holding(&open.location).is_some())
            .count();
        Ok(Waiting { live, proposals })
    }
}

/// Whether it is listed only to be known about.
pub fn is_parked(entry: &Entry) -> bool {
    let is_being_edited = entry.paired_until.is_some() && !entry.is_dangerous();
    !entry.status.awaits_decision() || entry.is_rejected_in_place() || is_being_edited
}

/// The worst new security finding, and how many there are of that severity.
pub fn urgency(entry: &Entry) -> Option<(Severity, usize)> {
    let worst = entry.report.new_threats(Severity::Low).next()?.severity;
    Some((worst, entry.report.new_threats(worst).count()))
}

/// Proposals, and changes to trusted skills, that lie outside the current roots.
pub fn waiting_elsewhere(workspace: &Workspace, ledger: &Arc<Ledger>) -> usize {
    let proposed = ledger
        .open_proposals()
        .filter(|proposal| workspace.root_holding(&proposal.location).is_none())
        .count();
    let locations = ledger.expected_locations();
    let others: BTreeSet<&PathBuf> = locations
        .filter(|location| workspace.root_holding(location).is_none())
        .map(|location| &location.root)
        .collect();
    let roots = others
        .into_iter()
        .filter(|root| root.exists())
        .map(|root| workspace.root_at(root.clone()))
        .collect();
    let beyond = Workspace {
        roots,
        config_files: Vec::new(),
        repository: None,
        ..workspace.clone()
    };
    let is_change = |entry: &&Entry| {
        matches!(entry.status, Status::Changed | Status::Missing)
            && workspace.root_holding(entry.location()).is_none()
    };
    let mut catalog = Catalog::discover_without_store(&beyond);
    catalog.ledger = ledger.clone();
    catalog.read(&beyond, Depth::Digest, |_| true, || {});
    let listing = Listing::of(&beyond, &catalog, Depth::Digest);
    proposed + listing.entries.iter().filter(is_change).count()
}
