//! What the watcher reports each time the catalog changes.

use std::path::PathBuf;
use std::sync::Arc;

use crate::catalog::filter::{self, Rank};
use crate::catalog::live::Mode;
use crate::catalog::{Entry, Status, Workspace};
use crate::review::Listing;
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

/// Waiting skills that could be trusted in one decision, and how many.
pub enum BulkTrust {
    /// A repository's lock has their bytes.
    InLock(usize),
    /// Their bytes are trusted at another path.
    Moved(usize),
    /// They lie in these roots, about which nothing was ever decided.
    AlreadyThere(usize, Vec<PathBuf>),
}

impl BulkTrust {
    pub fn find(workspace: &Workspace, listing: &Listing) -> Option<BulkTrust> {
        let mut locks = Locks::default();
        let is_in_lock = |entry: &&Entry| locks.approval_of(workspace, entry).is_some();
        let in_lock = listing.entries.iter().filter(is_in_lock).count();
        if in_lock > 0 {
            return Some(BulkTrust::InLock(in_lock));
        }
        let new = || (listing.entries.iter()).filter(|entry| entry.status == Status::New);
        let moved = new().filter(|entry| entry.same_as.is_some()).count();
        if moved > 0 {
            return Some(BulkTrust::Moved(moved));
        }
        new().next()?;
        let roots = listing.newly_seen_roots();
        let is_there = |entry: &&Entry| roots.contains(entry.installation.location.root.as_path());
        let count = new().filter(is_there).count();
        let roots = roots.into_iter().map(PathBuf::from).collect();
        (count > 0).then_some(BulkTrust::AlreadyThere(count, roots))
    }
}
