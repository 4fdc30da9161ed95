//! Everything that is on screen, as data. `update` changes it and `view` draws it.

pub mod authoring;
pub mod browser;
pub mod budget;
pub mod checks;
pub mod list;
pub mod modal;
pub mod pager;
pub mod picks;
pub mod review;
pub mod scroll;

use std::path::PathBuf;
use std::sync::Arc;

use ratatui::layout::Rect;
use regex::Regex;

use super::actions::Keymap;
use super::theme::Theme;
use crate::catalog::filter::Rank;
use crate::catalog::live::Mode;
use crate::catalog::{Entry, Status, Workspace};
use crate::error::Error;
use crate::review::{Listing, Tone};
use crate::snapshot::Digest;
use crate::store::records::Decision;
use browser::Browser;
use list::List;
use modal::Modal;
use picks::Picks;
use review::{Review, Seen, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Catalog,
    Queue,
    Budget,
    History,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    List,
    Body,
    Resources,
    Findings,
    Frontmatter,
    Checks,
    Diff,
    Clients,
}

impl Tab {
    /// Whether it shows a diff beside its list.
    pub fn has_diff(self) -> bool {
        matches!(self, Tab::Queue | Tab::History)
    }
}

/// What the catalog's worker last reported.
#[derive(Default)]
pub struct Survey {
    pub listing: Arc<Listing>,
    pub mode: Mode,
    /// Skills still to be read.
    pub backlog: usize,
    pub progress: Progress,
    pub roots_present: usize,
    /// The queue's order, as indexes into the listing.
    pub queue: Vec<usize>,
    pub ranks: Vec<Rank>,
    pub waiting: usize,
    pub shortcut: Option<Shortcut>,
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
pub enum Shortcut {
    /// A repository's lock has their bytes.
    InLock(usize),
    /// Their bytes are trusted at another path.
    Moved(usize),
    /// They lie in these roots, about which nothing was ever decided.
    AlreadyThere(usize, Vec<PathBuf>),
}

pub struct App {
    /// For its settings and rules only: the UI thread never touches the disk.
    pub workspace: Arc<Workspace>,
    pub keymap: Keymap,
    pub theme: Theme,
    pub screen: Rect,
    pub tab: Tab,
    pub focus: Pane,
    pub is_zoomed: bool,
    /// `None` until the first search for skills has ended.
    pub survey: Option<Survey>,
    pub listing: Arc<Listing>,
    pub elsewhere: usize,
    pub browser: Browser,
    /// Indexes into the listing.
    pub queue: List<usize>,
    pub picks: Picks,
    /// Decision ids.
    pub history: List<i64>,
    /// The lineage and name of the skill that the history is narrowed to.
    pub history_of: Option<(String, String)>,
    /// The version that others are compared with.
    pub history_base: Option<Digest>,
    pub review: Review,
    pub spending: budget::Spending,
    /// Only in `watch`.
    pub authoring: Option<authoring::Authoring>,
    pub seen: Seen,
    pub search: Option<Regex>,
    /// The last search across all skills, to go back to.
    pub last_hits: Option<(String, List<crate::catalog::search::Hit>)>,
    pub modal: Option<Modal>,
    /// Kept while something else is in front.
    pub watch_error: Option<Error>,
    /// Shown in place of the hints until the next key.
    pub message: Option<(String, Tone)>,
    /// Items that came in since the queue was last looked at.
    pub arrivals: Vec<String>,
    /// An item to select as soon as it is listed.
    pub awaited: Option<String>,
    pub offers_baseline: bool,
    /// What the model is reading.
    pub asked_about: Option<Entry>,
}

impl App {
    pub fn new(workspace: Arc<Workspace>, keymap: Keymap, theme: Theme, screen: Rect) -> App {
        App {
            workspace,
            keymap,
            theme,
            screen,
            tab: Tab::Catalog,
            focus: Pane::List,
            is_zoomed: false,
            survey: None,
            listing: Arc::default(),
            elsewhere: 0,
            browser: Browser::default(),
            queue: List::default(),
            picks: Picks::default(),
            history: List::default(),
            history_of: None,
            history_base: None,
            review: Review::default(),
            spending: Default::default(),
            authoring: None,
            seen: Seen::default(),
            search: None,
            last_hits: None,
            modal: None,
            watch_error: None,
            message: None,
            arrivals: Vec::new(),
            awaited: None,
            offers_baseline: true,
            asked_about: None,
        }
    }

    pub fn start_branch_review(&mut self) {
        (self.offers_baseline, self.tab) = (false, Tab::Queue);
        let caveat = "Approving here only ticks an item off; nothing is kept when you quit.";
        self.say(caveat, Tone::Notice);
    }

    pub fn start_authoring(&mut self) {
        self.authoring = Some(Default::default());
        (self.offers_baseline, self.focus) = (false, Pane::Body);
        (self.browser.prefers_raw, self.browser.shows_checks) = (true, true);
    }

    /// The tab's panes, in the order that the keys step through them.
    pub fn panes(&self) -> &'static [Pane] {
        use Pane::*;
        match self.tab {
            Tab::Catalog if self.browser.shows_checks => {
                &[List, Body, Frontmatter, Resources, Findings, Checks]
            }
            Tab::Catalog => &[List, Body, Frontmatter, Resources, Findings],
            Tab::Budget => &[List, Clients],
            Tab::Queue | Tab::History => &[List, Diff],
        }
    }

    /// The skill that the keys act on.
    pub fn entry(&self) -> Option<&Entry> {
        match self.tab {
            Tab::Catalog => self.browser.selected(&self.listing),
            Tab::Queue => self.listing.entries.get(*self.queue.selected()?),
            Tab::Budget => self.listing.entry(self.spending.skills.key()?),
            Tab::History => None,
        }
    }

    /// The entry's version on screen, which lags behind the listing while the newer one loads.
    pub fn version_shown(&self, entry: &Entry) -> Version {
        let shown = match self.tab {
            Tab::Catalog => (self.browser.preview.as_ref())
                .filter(|_| entry.status != Status::Reading)
                .map(|preview| Version::of(&preview.entry)),
            _ => self.review.version().cloned(),
        };
        shown
            .filter(|shown| shown.id == entry.id)
            .unwrap_or_else(|| Version::of(entry))
    }

    pub fn decision(&self) -> Option<&Decision> {
        self.listing.ledger.decision(
            *self
                .history
                .selected()
                .filter(|_| self.tab == Tab::History)?,
        )
    }

    pub fn lineage(&self) -> Option<&str> {
        self.history_of
            .as_ref()
            .map(|(lineage, _)| lineage.as_str())
    }

    pub fn progress(&self) -> Progress {
        let survey = self.survey.as_ref();
        survey.map(|survey| survey.progress).unwrap_or_default()
    }

    pub fn is_complete(&self) -> bool {
        self.progress() == Progress::Complete
    }

    pub fn say(&mut self, message: impl Into<String>, tone: Tone) {
        self.message = Some((message.into(), tone));
    }
}
