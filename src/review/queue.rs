//! `Listing`: the catalog together with the open proposals, and the review queue drawn from it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::catalog::{Catalog, Depth, Entry, Status, Workspace};
use crate::error::Result;
use crate::intake::proposals;
use crate::store::Ledger;

#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// What the search skipped, and why.
    pub notes: Vec<String>,
    pub ledger: Arc<Ledger>,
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

    /// Adds the missing, disabled and proposed skills, and the MCP configs.
    pub fn completed(self, workspace: &Workspace, catalog: &Catalog, depth: Depth) -> Listing {
        let mut listing = self;
        listing.entries.extend(catalog.absent(workspace));
        if depth == Depth::Findings {
            listing.entries.extend(catalog.configs(workspace));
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

    /// Only the skills on disk.
    pub fn of_present(catalog: &Catalog, entries: Vec<Entry>) -> Listing {
        Listing {
            entries,
            notes: catalog.discovery.notes.clone(),
            ledger: catalog.ledger.clone(),
            by_id: OnceLock::new(),
        }
    }

    /// The entries that await a decision, the riskiest first and then the oldest, followed by any
    /// unavailable roots.
    pub fn queue(&self) -> Vec<&Entry> {
        let order = self.queue_order().into_iter();
        order.map(|index| &self.entries[index]).collect()
    }

    /// The queue, as indexes into the entries.
    pub fn queue_order(&self) -> Vec<usize> {
        let mut queue: Vec<usize> = (0..self.entries.len()).collect();
        queue.retain(|index| self.entries[*index].status <= Status::Unavailable);
        queue.sort_by_cached_key(|index| {
            let entry = &self.entries[*index];
            let is_parked = !entry.status.awaits_decision() || entry.is_rejected_but_live();
            (
                is_parked,
                Reverse(entry.report.risk()),
                entry.status,
                entry.since().map(|at| at / 3600),
                entry.name(),
            )
        });
        queue
    }

    pub fn waiting(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.status.awaits_decision())
            .count()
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
        self.index_of(id).map(|index| &self.entries[index])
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
            .filter(|entry| entry.status == Status::New);
        let mut roots: BTreeSet<&Path> = new.map(|entry| entry.location().root.as_path()).collect();
        roots.retain(|root| !decided.iter().any(|seen| root.starts_with(seen)));
        roots
    }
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
        .filter(|root| root.is_dir())
        .map(|root| workspace.root_at(root.clone()))
        .collect();
    let beyond = Workspace {
        roots,
        config_files: Vec::new(),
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
