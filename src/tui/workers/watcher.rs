//! Keeps the catalog live, and reports it whenever it changes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::{BulkTrust, Progress, Report, ScanResult, ScanStatus};
use crate::catalog::live::{Live, Rescan};
use crate::catalog::saves::SaveTracker;
use crate::catalog::{Catalog, Depth, Workspace};
use crate::intake::inbox;
use crate::review::overview::Overview;
use crate::review::{Listing, queue};
use crate::tui::app::Event;

/// How often progress is reported while many skills are being read.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(120);
/// A report takes longer the more skills there are, so reports are further apart too.
const INTERVAL_PER_SKILL: Duration = Duration::from_micros(15);

pub struct Watcher {
    pub workspace: Arc<Workspace>,
    pub report: Report,
    pub rescan: Arc<OnceLock<Rescan>>,
    pub is_over: Arc<AtomicBool>,
    /// Only in `watch`.
    pub saves: Option<SaveTracker>,
}

impl Watcher {
    pub fn run(mut self) {
        self.publish_preview();
        let mut live = match Live::start(self.workspace.clone()) {
            Ok(live) => live,
            Err(error) => return (self.report)(Event::Scanned(Err(error))),
        };
        self.rescan.get_or_init(|| live.rescan());
        self.publish_progress(&live);
        let (mut last_report, mut is_complete, mut has_news) = (Instant::now(), false, true);
        while !self.is_over.load(Ordering::Relaxed) {
            match live.step() {
                Ok(changed) => has_news |= changed,
                Err(error) => (self.report)(Event::Scanned(Err(error))),
            }
            let skills = live.catalog.discovery.installations.len() as u32;
            let is_due = last_report.elapsed() >= PROGRESS_INTERVAL + INTERVAL_PER_SKILL * skills;
            if !has_news || (live.backlog() > 0 && !is_due) {
                continue;
            }
            if is_complete {
                (self.report)(Event::Reread(live.just_read().cloned().collect()));
                self.publish_all(&mut live, false);
            } else if live.backlog() == 0 {
                self.publish_all(&mut live, true);
                self.count_waiting_elsewhere(&live);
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
        let mut result = ScanResult::new(Arc::new(listing), ScanStatus::default());
        // Nothing has been read yet, so the queue is not known.
        result.queue_order.clear();
        (self.report)(Event::Scanned(Ok(result)));
    }

    fn publish_progress(&self, live: &Live) {
        let listing = Listing::of_present(&live.catalog, live.catalog.present_so_far());
        self.publish(live, Arc::new(listing), Progress::Reading);
    }

    fn publish_all(&mut self, live: &mut Live, is_initial: bool) {
        let workspace = &live.workspace.clone();
        let problems = inbox::sweep(workspace);
        let present = live.present();
        let mut listing = Listing::of_present(&live.catalog, present);
        listing = listing.completed(workspace, &live.catalog, Depth::Findings);
        listing = listing.weighed(workspace, |_| true);
        listing.notes.extend(problems);
        let saves = self.saves.as_mut();
        let save = saves.and_then(|saves| saves.catch_up(workspace, &listing.entries).pop());
        self.publish(live, Arc::new(listing), Progress::Complete);
        if let Some(save) = save.map(Box::new) {
            (self.report)(Event::Saved { save, is_initial });
        }
    }

    fn count_waiting_elsewhere(&self, live: &Live) {
        let (workspace, report) = (self.workspace.clone(), self.report.clone());
        let ledger = live.catalog.ledger.clone();
        thread::spawn(move || {
            let count = queue::waiting_elsewhere(&workspace, &ledger);
            report(Event::WaitingElsewhere(count));
        });
    }

    fn publish(&self, live: &Live, listing: Arc<Listing>, progress: Progress) {
        let workspace = &live.workspace;
        let status = ScanStatus {
            progress,
            mode: live.mode,
            backlog: live.backlog(),
            roots_present: workspace
                .roots
                .iter()
                .filter(|root| !live.catalog.discovery.unreachable.contains_key(&root.path))
                .count(),
            waiting: listing.waiting_in_groups(),
            pairing: listing.entries.iter().find_map(|entry| {
                Some((entry.paired_until?, entry))
                    .map(|(until, entry)| (entry.name().into(), until))
            }),
            overview: self
                .saves
                .is_none()
                .then(|| Overview::of(&listing))
                .flatten(),
            bulk_trust: match progress {
                Progress::Complete => BulkTrust::find(workspace, &listing),
                _ => None,
            },
        };
        (self.report)(Event::Scanned(Ok(ScanResult::new(listing, status))));
    }
}
