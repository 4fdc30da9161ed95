//! Everything that is on screen, as data.

use std::sync::Arc;

use ratatui::layout::Rect;
use regex::Regex;

use super::{Effect, Load, Task};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::Error;
use crate::intake::offer::Offer;
use crate::review::{Listing, Tone};
use crate::store::records::Decision;
use crate::tui::dialogs::decision::Request;
use crate::tui::dialogs::pick::Picker;
use crate::tui::dialogs::{Dialog, Page, SearchResults};
use crate::tui::keymap::Keymap;
use crate::tui::screens::budget::BudgetState;
use crate::tui::screens::catalog::{Authoring, CatalogState};
use crate::tui::screens::diff_pane::{DiffState, ReadProgress};
use crate::tui::screens::history::HistoryState;
use crate::tui::screens::queue::{QueueState, Version};
use crate::tui::screens::{Pane, Tab};
use crate::tui::theme::Theme;
use crate::tui::widgets::List;
use crate::tui::workers::{Progress, ScanStatus};

/// What the user opened the UI for.
#[derive(Clone)]
pub enum Job {
    Review,
    /// The screen follows each save, and keeps approvals out of the way.
    Author,
    /// The queue holds what differs from a git revision.
    Branch,
    /// An agent waits to start, so the UI ends once nothing unreviewed is live.
    BeforeRun,
    /// It opens on a list of what a source offers.
    Pick(Arc<Offer>),
}

pub struct App {
    /// For its settings and rules only: the UI thread never touches the disk.
    pub workspace: Arc<Workspace>,
    pub keymap: Keymap,
    pub theme: Theme,
    /// The whole terminal.
    pub area: Rect,
    pub listing: Arc<Listing>,
    pub scan: ScanStatus,

    pub tab: Tab,
    pub focus: Pane,
    pub is_zoomed: bool,
    /// The items that the overview says to read, each with the reason.
    pub overview: List<String>,
    /// False once the user has pressed a key.
    pub opens_on_overview: bool,
    pub catalog: CatalogState,
    pub queue: QueueState,
    pub budget: BudgetState,
    pub history: HistoryState,
    pub diff: DiffState,
    pub dialog: Option<Dialog>,

    /// Only in `watch`.
    pub authoring: Option<Authoring>,
    pub read_progress: ReadProgress,
    pub search: Option<Regex>,
    /// The last search across all skills, to go back to.
    pub last_search_results: Option<SearchResults>,
    /// Kept until no dialog is open.
    pub watch_error: Option<Error>,
    /// Shown in place of the hints until the next key.
    pub message: Option<(String, Tone)>,
    /// The id of an item to select as soon as it is listed.
    pub pending_selection: Option<String>,
    pub offers_bulk_trust: bool,
    pub ends_when_reviewed: bool,
    pub is_updating: bool,
    /// What the model is reading.
    pub sent_to_model: Option<Entry>,
    /// What the update that is under way has asked for.
    pub effects: Vec<Effect>,
}

impl App {
    pub fn new(workspace: Arc<Workspace>, keymap: Keymap, theme: Theme, area: Rect) -> App {
        App {
            workspace,
            keymap,
            theme,
            area,
            listing: Arc::default(),
            scan: ScanStatus::default(),
            tab: Tab::Catalog,
            focus: Pane::List,
            is_zoomed: false,
            overview: List::default(),
            opens_on_overview: false,
            catalog: CatalogState::default(),
            queue: QueueState::default(),
            budget: BudgetState::default(),
            history: HistoryState::default(),
            diff: DiffState::default(),
            dialog: None,
            authoring: None,
            read_progress: ReadProgress::default(),
            search: None,
            last_search_results: None,
            watch_error: None,
            message: None,
            pending_selection: None,
            offers_bulk_trust: true,
            ends_when_reviewed: false,
            is_updating: false,
            sent_to_model: None,
            effects: Vec::new(),
        }
    }

    pub fn set_up_for(&mut self, job: Job) {
        self.offers_bulk_trust = matches!(job, Job::Review | Job::BeforeRun);
        match job {
            Job::BeforeRun => {
                (self.tab, self.ends_when_reviewed, self.opens_on_overview) =
                    (Tab::Queue, true, true);
                self.notify("The agent starts once nothing unreviewed is live.");
            }
            Job::Pick(offer) => {
                self.tab = Tab::Queue;
                self.dialog = Some(Dialog::Pick(Picker::new(offer)));
            }
            Job::Review => {
                self.opens_on_overview = self.workspace.roots == self.workspace.known_roots
            }
            Job::Author => {
                self.authoring = Some(Authoring::default());
                self.focus = Pane::Body;
                self.catalog.prefers_raw = true;
                self.catalog.shows_checks = true;
            }
            Job::Branch => {
                self.tab = Tab::Queue;
                self.notify("When you quit, your approvals are kept, and can go into the lock.");
            }
        }
    }

    /// The item or group that the keys act on.
    pub fn entry(&self) -> Option<&Entry> {
        match self.tab {
            Tab::Catalog => self.catalog.skills.selected(&self.listing),
            Tab::Queue => Some(self.listing.at(self.queue.selected()?.index)),
            Tab::Overview => self.listing.entry(self.overview.key()?),
            Tab::Budget => self.listing.entry(self.budget.skills.key()?),
            Tab::History => None,
        }
    }

    /// The decision that the keys act on.
    pub fn decision(&self) -> Option<&Decision> {
        match self.tab {
            Tab::History => self.listing.ledger.decision(*self.history.list.selected()?),
            _ => None,
        }
    }

    /// The entry's version on screen, which lags behind the listing while the newer one loads.
    pub fn version_shown(&self, entry: &Entry) -> Version {
        let shown = match self.tab {
            Tab::Catalog if entry.status == Status::Reading => None,
            Tab::Catalog => self.catalog.previewed_entry().map(Version::of),
            _ => self.diff.version().cloned(),
        };
        shown
            .filter(|shown| shown.id == entry.id)
            .unwrap_or_else(|| Version::of(entry))
    }

    pub fn is_scan_complete(&self) -> bool {
        self.scan.progress == Progress::Complete
    }

    pub fn say(&mut self, message: impl Into<String>, tone: Tone) {
        self.message = Some((message.into(), tone));
    }

    pub fn notify(&mut self, message: impl Into<String>) {
        self.say(message, Tone::Notice);
    }

    pub fn show_page(&mut self, page: Page) {
        self.dialog = Some(Dialog::Page(page));
    }

    pub fn load(&mut self, load: Load) {
        self.effects.push(Effect::Load(Box::new(load)));
    }

    /// Starts a task, and holds back keys until it has ended.
    pub fn wait_for(&mut self, task: Task) {
        self.dialog = Some(Dialog::Waiting(Vec::new()));
        self.effects.push(Effect::Run(task));
    }

    /// Only asks for the dialog; nothing is decided until the reviewer agrees to it.
    pub fn request_decision(&mut self, request: Request) {
        let marks = self.read_progress.marks.clone();
        self.wait_for(Task::Prepare(request, self.listing.clone(), marks));
    }

    /// Opens the selected skill in the user's editor.
    pub fn edit(&mut self, file: Option<String>, line: Option<usize>) {
        if let Some(entry) = self.entry().cloned().map(Box::new) {
            self.effects.push(Effect::Edit { entry, file, line });
        }
    }
}
