//! Starts the worker threads, hands them work and ends them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::jobs::{Loader, Report, run_task};
use super::watcher::Watcher;
use crate::advisor::Advisor;
use crate::catalog::live::Rescan;
use crate::catalog::saves::SaveTracker;
use crate::catalog::{Entry, Workspace};
use crate::intake::updates::{self, Upstream};
use crate::review::Listing;
use crate::tui::app::{Event, Job, Load, Task};

/// How long changed lines stay highlighted.
const FLASH: Duration = Duration::from_millis(1500);

/// A worker ends only with the process or after `finish`, so sending to one cannot fail.
pub struct Workers {
    workspace: Arc<Workspace>,
    report: Report,
    /// Each load has a number, and is cancelled when that is no longer the newest.
    loads: Sender<(usize, Load)>,
    newest_load: Arc<AtomicUsize>,
    tasks: Sender<Task>,
    task_thread: JoinHandle<()>,
    /// Set once the watcher has started.
    rescan: Arc<OnceLock<Rescan>>,
    is_over: Arc<AtomicBool>,
}

impl Workers {
    pub fn start(workspace: Arc<Workspace>, job: &Job, report: Report) -> Workers {
        let rescan = Arc::new(OnceLock::new());
        let is_over = Arc::new(AtomicBool::new(false));
        let newest_load = Arc::new(AtomicUsize::new(0));
        let watcher = Watcher {
            workspace: workspace.clone(),
            report: report.clone(),
            rescan: rescan.clone(),
            is_over: is_over.clone(),
            saves: matches!(job, Job::Author).then(SaveTracker::default),
        };
        thread::spawn(move || watcher.run());
        let loader = Loader::new(workspace.clone(), report.clone());
        let loads = start_loads(loader, newest_load.clone());
        let (tasks, task_thread) = start_tasks(workspace.clone(), report.clone(), rescan.clone());
        Workers {
            workspace,
            report,
            loads,
            newest_load,
            tasks,
            task_thread,
            rescan,
            is_over,
        }
    }

    pub fn load(&self, load: Load) {
        let number = self.newest_load.fetch_add(1, Ordering::Relaxed) + 1;
        let _ = self.loads.send((number, load));
    }

    pub fn run(&self, task: Task) {
        let _ = self.tasks.send(task);
    }

    pub fn end_flash_later(&self, save: usize) {
        let report = self.report.clone();
        thread::spawn(move || {
            thread::sleep(FLASH);
            report(Event::FlashEnded(save));
        });
    }

    /// On a thread of its own, so that neither a decision nor quitting waits for it.
    pub fn ask_model(&self, entry: Box<Entry>) {
        let (workspace, report) = (self.workspace.clone(), self.report.clone());
        thread::spawn(move || report(Event::ModelAnswered(Advisor::new(&workspace).ask(&entry))));
    }

    pub fn ask_choice(&self, request: String, skills: Vec<Entry>) {
        let (workspace, report) = (self.workspace.clone(), self.report.clone());
        thread::spawn(move || {
            let choice = Advisor::new(&workspace).choose(&request, &skills);
            report(Event::Chosen(request, choice));
        });
    }

    /// On a thread of its own, so that the reviewer can go on while the network is slow.
    pub fn update(&self, upstreams: Vec<Upstream>, listing: Arc<Listing>, hosts: Vec<String>) {
        let (workspace, report) = (self.workspace.clone(), self.report.clone());
        thread::spawn(move || {
            let done = AtomicUsize::new(0);
            let on_done = || {
                report(Event::Fetched(
                    done.fetch_add(1, Ordering::Relaxed) + 1,
                    upstreams.len(),
                ))
            };
            report(Event::Updated(updates::run(
                &workspace,
                &upstreams,
                &listing.entries,
                &hosts,
                on_done,
            )));
        });
    }

    pub fn rescan(&self) {
        self.rescan.get().inspect(|rescan| rescan.request());
    }

    /// Waits for any decision that is being applied.
    pub fn finish(self) {
        self.is_over.store(true, Ordering::Relaxed);
        self.rescan();
        drop(self.tasks);
        let _ = self.task_thread.join();
    }
}

fn start_loads(mut loader: Loader, newest: Arc<AtomicUsize>) -> Sender<(usize, Load)> {
    let (sender, loads) = mpsc::channel();
    thread::spawn(move || {
        for (number, load) in loads {
            loader.run(load, &|| newest.load(Ordering::Relaxed) == number);
        }
    });
    sender
}

fn start_tasks(
    workspace: Arc<Workspace>,
    report: Report,
    rescan: Arc<OnceLock<Rescan>>,
) -> (Sender<Task>, JoinHandle<()>) {
    let (sender, tasks) = mpsc::channel();
    let thread = thread::spawn(move || {
        for task in tasks {
            let writes = matches!(task, Task::Apply { .. } | Task::Propose(..));
            run_task(&workspace, task).into_iter().for_each(&*report);
            if writes && let Some(rescan) = rescan.get() {
                rescan.request();
            }
        }
    });
    (sender, thread)
}
