//! Runs effects off the UI thread.

pub mod compare;
mod open;
mod prepare;
mod survey;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::Job;
use super::event::{Effect, Event};
use crate::advisor::Advisor;
use crate::catalog::live::Rescan;
use crate::catalog::saves::SaveTracker;
use crate::catalog::{Workspace, budget, search};
use crate::store::records::Via;
use crate::txn;
use survey::Surveyor;

/// How long changed lines stay lit.
const FLASH: Duration = Duration::from_millis(1500);

/// Delivers an event to the UI thread.
pub type Report = Arc<dyn Fn(Event) + Send + Sync>;

pub struct Workers {
    /// For what is on screen. Only the newest job matters, and older ones give up.
    drawing: Sender<(usize, Effect)>,
    newest: Arc<AtomicUsize>,
    /// For decisions and searches, which run in order and to the end.
    deciding: Sender<Effect>,
    decider: JoinHandle<()>,
    rescan: Arc<OnceLock<Rescan>>,
    report: Report,
    is_over: Arc<AtomicBool>,
    workspace: Arc<Workspace>,
}

impl Workers {
    pub fn start(workspace: Arc<Workspace>, job: Job, report: Report) -> Workers {
        let (rescan, is_over, newest) = (
            Arc::new(OnceLock::new()),
            Arc::new(AtomicBool::new(false)),
            Arc::new(AtomicUsize::new(0)),
        );
        let mut surveyor = Surveyor {
            workspace: workspace.clone(),
            report: report.clone(),
            is_over: is_over.clone(),
            follower: (job == Job::Author).then(SaveTracker::default),
        };
        let shared_rescan = rescan.clone();
        thread::spawn(move || surveyor.run(&shared_rescan));

        let (drawing, jobs) = mpsc::channel();
        let (for_drawing, report_drawing, newest_job) =
            (workspace.clone(), report.clone(), newest.clone());
        thread::spawn(move || {
            let mut cache = open::Cache::default();
            for (number, job) in jobs {
                let is_wanted = || newest_job.load(Ordering::Relaxed) == number;
                match job {
                    Effect::Open(key, entry, theme) if is_wanted() => open::open(
                        &for_drawing,
                        &mut cache,
                        &key,
                        &entry,
                        &theme,
                        &is_wanted,
                        &report_drawing,
                    ),
                    Effect::Compare(key, listing, theme) if is_wanted() => compare::compare(
                        &for_drawing,
                        &key,
                        &listing,
                        &theme,
                        &is_wanted,
                        &report_drawing,
                    ),
                    Effect::Measure(listing) if is_wanted() => {
                        let on_disk = listing
                            .entries
                            .iter()
                            .filter(|entry| entry.status.is_on_disk());
                        let budgets = budget::of(&for_drawing, &on_disk.collect::<Vec<_>>());
                        report_drawing(Event::Measured(listing.clone(), budgets));
                    }
                    _ => {}
                }
            }
        });

        let (deciding, jobs) = mpsc::channel();
        let (after_deciding, report_decided) = (rescan.clone(), report.clone());
        let for_deciding = workspace.clone();
        let decider = thread::spawn(move || {
            for job in jobs {
                let is_write = matches!(job, Effect::Apply { .. });
                decide(&for_deciding, job)
                    .into_iter()
                    .for_each(&*report_decided);
                if let Some(rescan) = after_deciding.get().filter(|_| is_write) {
                    rescan.look_again();
                }
            }
        });
        Workers {
            drawing,
            newest,
            deciding,
            decider,
            rescan,
            is_over,
            report,
            workspace,
        }
    }

    pub fn run(&self, effect: Effect) {
        // A worker ends only with the process, or after `finish`.
        if let Effect::EndFlash(save) = effect {
            let report = self.report.clone();
            thread::spawn(move || {
                thread::sleep(FLASH);
                report(Event::FlashEnded(save));
            });
        } else if let Effect::Advise(entry) = effect {
            // On a thread of its own, so that neither a decision nor quitting waits for it.
            let (workspace, report) = (self.workspace.clone(), self.report.clone());
            thread::spawn(move || report(Event::Advised(Advisor::new(&workspace).ask(&entry))));
        } else if matches!(
            effect,
            Effect::Open(..) | Effect::Compare(..) | Effect::Measure(_)
        ) {
            let _ = self
                .drawing
                .send((self.newest.fetch_add(1, Ordering::Relaxed) + 1, effect));
        } else {
            let _ = self.deciding.send(effect);
        }
    }

    pub fn look_again(&self) {
        self.rescan.get().inspect(|rescan| rescan.look_again());
    }

    /// Waits for any decision that is being applied.
    pub fn finish(self) {
        self.is_over.store(true, Ordering::Relaxed);
        self.look_again();
        drop(self.deciding);
        let _ = self.decider.join();
    }
}

pub fn decide(workspace: &Workspace, job: Effect) -> Option<Event> {
    Some(match job {
        Effect::Search(query, pattern, listing) => Event::Searched(
            query,
            search::everywhere(workspace, &listing.entries, &pattern),
        ),
        Effect::Prepare(request, listing) => {
            Event::Prepared(prepare::prepare(workspace, &listing, request))
        }
        Effect::Apply {
            plans,
            skipped,
            reason,
        } => Event::Applied(
            plans
                .iter()
                .map(|plan| {
                    (
                        plan.title.clone(),
                        txn::apply(workspace, plan, &reason, Via::Tui),
                    )
                })
                .collect(),
            skipped,
        ),
        _ => return None,
    })
}
