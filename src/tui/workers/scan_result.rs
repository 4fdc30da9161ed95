//! What the watcher reports each time the catalog changes.

use std::path::PathBuf;
use std::sync::Arc;

use crate::catalog::filter::{self, Rank};
use crate::catalog::live::Mode;
use crate::catalog::{Entry, Status, Workspace};
use crate::item::ItemKind;
use crate::review::Listing;
use crate::review::overview::Overview;
use crate::team::lock_approvals::Locks;

pub struct ScanResult {
    pub listing: Arc<Listing>,
    /// Indexes into the listing.
    pub queue_order: Vec<usize>,
    pub ranks: Vec<Rank>,
    pub status: ScanStatus,
}

impl ScanResult {
    /// Does the work that takes a pass over every skill, which the UI thread must not.
    pub fn new(listing: Arc<Listing>, status: ScanStatus) -> ScanResult {
        listing.prepare_for_lookups();
        ScanResult {
            queue_order: listing.queue_order(),
            ranks: filter::ranks(&listing.entries),
            listing,
            status,
        }
    }
}

#[derive(Default)]
pub struct ScanStatus {
    pub progress: Progress,
    pub mode: Mode,
    /// Skills still to be read.
    pub backlog: usize,
    pub roots_present: usize,
    pub waiting: usize,
    pub bulk_trust: Option<BulkTrust>,
    pub overview: Option<Overview>,
    /// The name of a skill that is open for editing, and until when.
    pub pairing: Option<(String, i64)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    /// The listing has only the first skills that were found.
    #[default]
    Searching,
    Reading,
    /// Every skill has been read at least once.
    Complete,
}

/// Waiting items that could be trusted in one decision, and how many.
pub enum BulkTrust {
    /// An earlier release did not review their kinds.
    NewlyCovered(Vec<ItemKind>),
    /// A repository's lock has their bytes.
    InLock(Vec<ItemKind>),
    /// Their bytes are trusted at another path.
    Moved(Vec<ItemKind>),
    /// They lie in these roots, about which nothing was ever decided.
    AlreadyThere(Vec<ItemKind>, Vec<PathBuf>),
}

impl BulkTrust {
    pub fn find(workspace: &Workspace, listing: &Listing) -> Option<BulkTrust> {
        let waiting = || listing.entries.iter().filter(|entry| entry.is_waiting());
        let kinds_where = |is_wanted: &mut dyn FnMut(&Entry) -> bool| {
            let kinds: Vec<ItemKind> = waiting()
                .filter(|entry| is_wanted(entry))
                .map(Entry::kind)
                .collect();
            (!kinds.is_empty()).then_some(kinds)
        };
        let mut locks = Locks::default();
        if let Some(kinds) = kinds_where(&mut |entry| locks.approval_of(workspace, entry).is_some())
        {
            return Some(BulkTrust::InLock(kinds));
        }
        if let Some(kinds) = kinds_where(&mut |entry| entry.is_newly_covered) {
            return Some(BulkTrust::NewlyCovered(kinds));
        }
        let is_new = |entry: &Entry| entry.status == Status::New;
        if let Some(kinds) = kinds_where(&mut |entry| is_new(entry) && entry.same_as.is_some()) {
            return Some(BulkTrust::Moved(kinds));
        }
        waiting().find(|entry| is_new(entry))?;
        let roots = listing.newly_seen_roots();
        let kinds = kinds_where(&mut |entry| {
            is_new(entry)
                && !entry.is_dangerous()
                && roots.contains(entry.location().root.as_path())
        })?;
        Some(BulkTrust::AlreadyThere(
            kinds,
            roots.into_iter().map(PathBuf::from).collect(),
        ))
    }
}
