//! Keeps the catalog live, and reports it whenever it changes.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::Report;
use crate::catalog::live::{Live, Rescan};
use crate::catalog::saves::SaveTracker;
use crate::catalog::{Catalog, Depth, Entry, Status, Workspace, filter};
use crate::intake::inbox;
use crate::review::{Listing, queue};
use crate::team::lock_approvals::Locks;
use crate::tui::event::Event;
use crate::tui::state::{Progress, Shortcut, Survey};

/// How often progress is reported while many skills are being read.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(120);
/// A report takes longer the more skills there are, so reports are further apart too.
const INTERVAL_PER_SKILL: Duration = Duration::from_micros(15);

pub struct Surveyor {
    pub workspace: Arc<Workspace>,
    pub report: Report,
    pub is_over: Arc<AtomicBool>,
    pub follower: Option<SaveTracker>,
}

impl Surveyor {
    pub fn run(&mut self, rescan: &OnceLock<Rescan>) {
        self.publish_preview();
        let mut live = match Live::start(self.workspace.clone()) {
            Ok(live) => live,
            Err(error) => return (self.report)(Event::Surveyed(Err(error))),
        };
        rescan.get_or_init(|| live.rescan());
        self.publish_progress(&live);
        let (mut last_report, mut is_complete, mut has_news) = (Instant::now(), false, true);
        while !self.is_over.load(Ordering::Relaxed) {
            match live.step() {
                Ok(changed) => has_news |= changed,
                Err(error) => (self.report)(Event::Surveyed(Err(error))),
            }
            let skills = live.catalog.discovery.installations.len() as u32;
            let is_due = last_report.elapsed() >= PROGRESS_INTERVAL + INTERVAL_PER_SKILL * skills;
            if !has_news || (live.backlog() > 0 && !is_due) {
                continue;
            }
            if is_complete || live.backlog() == 0 {
                if is_complete {
                    (self.report)(Event::Reread(live.just_read().cloned().collect()));
                }
                self.publish_all(&mut live, !is_complete);
                is_complete = true;
            } else {
                self.publish_progress(&live);
            }
            (last_report, has_news) = (Instant::now(), false);
        }
    }

    fn publish_preview(&self) {
        let catalog = Catalog::preview(&self.workspace);
        let listing = Listing::of_present(&catalog, catalog.present_so_far());
        (self.report)(Event::Surveyed(Ok(Survey {
            ranks: filter::ranks(&listing.entries),
            listing: Arc::new(listing),
            ..Survey::default()
        })));
    }

    fn publish_progress(&self, live: &Live) {
        let listing = Listing::of_present(&live.catalog, live.catalog.present_so_far());
        self.publish(live, Arc::new(listing), Progress::Reading);
    }

    fn publish_all(&mut self, live: &mut Live, is_first: bool) {
        let workspace = &self.workspace;
        let problems = inbox::sweep(workspace);
        let present = live.present();
        let mut listing = Listing::of_present(&live.catalog, present);
        listing = listing.completed(workspace, &live.catalog, Depth::Findings);
        listing.notes.extend(problems);
        let listing = Arc::new(listing);
        let follower = self.follower.as_mut();
        let save =
            follower.and_then(|follower| follower.catch_up(workspace, &listing.entries).pop());
        self.publish(live, listing, Progress::Complete);
        if let Some(save) = save {
            (self.report)(Event::Saved(Box::new(save), is_first));
        }
        if is_first {
            let (workspace, report) = (workspace.clone(), self.report.clone());
            let ledger = live.catalog.ledger.clone();
            thread::spawn(move || {
                report(Event::Elsewhere(queue::waiting_elsewhere(
                    &workspace, &ledger,
                )))
            });
        }
    }

    fn publish(&self, live: &Live, listing: Arc<Listing>, progress: Progress) {
        let workspace = &self.workspace;
        let is_complete = progress == Progress::Complete;
        listing.prepare_for_lookups();
        (self.report)(Event::Surveyed(Ok(Survey {
            mode: live.mode,
            backlog: live.backlog(),
            progress,
            roots_present: workspace.roots.len() - live.catalog.discovery.unreachable.len(),
            queue: listing.queue_order(),
            ranks: filter::ranks(&listing.entries),
            waiting: listing.waiting(),
            shortcut: is_complete.then(|| shortcut(workspace, &listing)).flatten(),
            listing,
        })));
    }
}

fn shortcut(workspace: &Workspace, listing: &Listing) -> Option<Shortcut> {
    let mut locks = Locks::default();
    let is_in_lock = |entry: &&Entry| locks.approval_of(workspace, entry).is_some();
    let in_lock = listing.entries.iter().filter(is_in_lock).count();
    if in_lock > 0 {
        return Some(Shortcut::InLock(in_lock));
    }
    let new = || (listing.entries.iter()).filter(|entry| entry.status == Status::New);
    let moved = new().filter(|entry| entry.same_as.is_some()).count();
    if moved > 0 {
        return Some(Shortcut::Moved(moved));
    }
    new().next()?;
    let roots = listing.newly_seen_roots();
    let there = new().filter(|entry| roots.contains(entry.installation.location.root.as_path()));
    let count = there.count();
    (count > 0)
        .then(|| Shortcut::AlreadyThere(count, roots.into_iter().map(PathBuf::from).collect()))
}
