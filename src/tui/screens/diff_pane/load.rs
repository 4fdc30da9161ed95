//! Works out the diff of a queue item or a decision, on a worker.

use std::sync::Arc;

use crate::catalog::{Status, Workspace};
use crate::error::{Code, Result};
use crate::item::ItemKind;
use crate::review::change::Change;
use crate::review::{Listing, history};
use crate::snapshot::Digest;
use crate::store;
use crate::tui::document::diff::{self, ColouredFile, DiffDoc, DiffOptions};
use crate::tui::document::highlight::Highlighter;
use crate::tui::screens::queue::Version;
use crate::tui::theme::Theme;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Item(Version),
    /// A decision, compared with a marked version or else with what came before it.
    Decision {
        id: i64,
        lineage: Option<String>,
        base: Option<Digest>,
    },
}

impl Subject {
    pub fn is_same_item(&self, other: &Subject) -> bool {
        match (self, other) {
            (Subject::Item(one), Subject::Item(other)) => one.id == other.id,
            _ => self == other,
        }
    }
}

/// A subject, with whatever else changes how it is drawn. A new key means a new load.
#[derive(Debug, Clone, PartialEq)]
pub struct DiffKey {
    pub subject: Subject,
    /// Includes state files, since a write to one can make a running comparison fail.
    pub on_disk: Option<Digest>,
    pub last_decision: i64,
    /// Some findings depend on other skills.
    pub finding_ids: Vec<String>,
    pub is_light: bool,
}

pub struct LoadedDiff {
    pub subject: Subject,
    pub title: String,
    pub change: Arc<Change>,
    pub coloured: Vec<ColouredFile>,
    /// Built with the default options, to spare the UI thread.
    pub default_doc: DiffDoc,
}

/// A large diff is delivered twice: plain at once, and in colour when that is ready.
pub fn load_diff(
    workspace: &Workspace,
    listing: &Listing,
    subject: &Subject,
    theme: &Theme,
    is_wanted: &dyn Fn() -> bool,
    deliver: impl Fn(Result<Box<LoadedDiff>>),
) {
    let (title, change) = match title_and_change(workspace, listing, subject) {
        Ok((title, change)) => (title, Arc::new(change)),
        Err(error) => return deliver(Err(error)),
    };
    let files = change.files.iter();
    let bytes: usize = files
        .map(|file| file.old_text.len() + file.new_text.len())
        .sum();
    for highlighter in Highlighter::passes(theme, bytes as u64, is_wanted) {
        let coloured = diff::colour_files(&change, &highlighter);
        if is_wanted() {
            deliver(Ok(Box::new(LoadedDiff {
                subject: subject.clone(),
                title: title.clone(),
                change: change.clone(),
                default_doc: diff::build(&change, &coloured, &DiffOptions::default(), theme),
                coloured,
            })));
        }
    }
}

fn title_and_change(
    workspace: &Workspace,
    listing: &Listing,
    subject: &Subject,
) -> Result<(String, Change)> {
    let gone = || Code::Stale.because("it is no longer listed");
    match subject {
        Subject::Item(version) => {
            let entry = listing.entry(&version.id).ok_or_else(gone)?;
            let status = match entry.status {
                Status::Changed if entry.kind() == ItemKind::Plugin => "plugin update",
                Status::Changed if workspace.since.is_none() => "changed since it was trusted",
                Status::Proposed if entry.on_disk().is_some() => "proposed update",
                status => status.name(),
            };
            let title = format!("{} · {status}", entry.title());
            Ok((title, Change::of(workspace, entry)?))
        }
        Subject::Decision { id, lineage, base } => {
            let ledger = &listing.ledger;
            let decision = ledger.decision(*id).ok_or_else(gone)?;
            let change = history::change(workspace, ledger, decision, lineage.as_deref(), *base)?;
            Ok((format!("{id} · {}", store::headline(decision)), change))
        }
    }
}
