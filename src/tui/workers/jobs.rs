//! Runs one load or one task, and turns its result into an event.

use std::sync::Arc;

use crate::catalog::{Workspace, budget, ranking, search};
use crate::intake::proposals;
use crate::review::{comments, progress};
use crate::store::records::Via;
use crate::tui::app::{Event, Load, Task};
use crate::tui::dialogs::decision::prepare;
use crate::tui::screens::catalog::PreviewLoader;
use crate::tui::screens::diff_pane::load_diff;
use crate::txn;

/// Delivers an event to the UI thread.
pub type Report = Arc<dyn Fn(Event) + Send + Sync>;

pub struct Loader {
    workspace: Arc<Workspace>,
    report: Report,
    previews: PreviewLoader,
}

impl Loader {
    pub fn new(workspace: Arc<Workspace>, report: Report) -> Loader {
        let previews = PreviewLoader::default();
        Loader {
            workspace,
            report,
            previews,
        }
    }

    pub fn run(&mut self, load: Load, is_wanted: &dyn Fn() -> bool) {
        let (workspace, report) = (&self.workspace, &self.report);
        match load {
            _ if !is_wanted() => {}
            Load::Preview(key, entry, theme) => {
                let deliver = |result| report(Event::PreviewLoaded(key.clone(), result));
                (self.previews).load(workspace, &key, *entry, &theme, is_wanted, deliver);
            }
            Load::Diff(key, listing, theme) => {
                let deliver = |result| report(Event::DiffLoaded(key.clone(), result));
                load_diff(workspace, &listing, &key, &theme, is_wanted, deliver);
            }
            Load::Budget(listing) => {
                let entries = listing.entries.iter();
                let on_disk: Vec<_> = entries.filter(|entry| entry.status.is_on_disk()).collect();
                let budgets = budget::of(workspace, &on_disk);
                report(Event::BudgetLoaded(listing, budgets));
            }
        }
    }
}

pub fn run_task(workspace: &Workspace, task: Task) -> Option<Event> {
    Some(match task {
        Task::Search(query, pattern, listing) => {
            let hits = search::everywhere(workspace, &listing.entries, &pattern);
            Event::Searched(query, hits)
        }
        Task::Prepare(request, listing, marks) => {
            Event::Prepared(prepare(workspace, &listing, request, marks))
        }
        Task::SaveReadMarks(marks) => {
            progress::save(workspace, &marks);
            return None;
        }
        Task::SaveComments(entry, unsent, listing) => {
            Event::SaveFailed(comments::save(workspace, &listing.ledger, &entry, unsent).err()?)
        }
        Task::Propose(offer, picked, root) => {
            let drafts = offer.drafts(workspace, &picked, &root);
            Event::Proposed(drafts.and_then(|drafts| proposals::submit(workspace, &drafts)))
        }
        Task::Rank(request, listing) => {
            let matches = listing
                .ranking()
                .matches(&request)
                .take(ranking::SHOWN)
                .collect();
            Event::Ranked(request, matches)
        }
        Task::Apply {
            plan,
            skipped,
            reason,
        } => Event::Applied(txn::apply(workspace, &plan, &reason, Via::Tui), skipped),
    })
}
