//! Works out the diff of a queue item or a decision, on a worker.

use std::sync::Arc;

use crate::catalog::{Entry, Status, Workspace, renames};
use crate::error::{Code, Result};
use crate::item::ItemKind;
use crate::review::change::Change;
use crate::review::progress::{self, ReadMarks};
use crate::review::{Fact, Listing, Tone, brief, comments, history, repeats, rounds};
use crate::snapshot::{Digest, Hash};
use crate::store;
use crate::store::records::Comment;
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
    /// A new skill is read against the trusted one that it is most like, or a later round whole.
    pub is_toggled: bool,
}

pub struct LoadedDiff {
    pub subject: Subject,
    pub title: String,
    pub change: Arc<Change>,
    /// The trusted skill that a new one is most like.
    pub lookalike: Option<Arc<Entry>>,
    pub has_rounds: bool,
    /// It starts from the lookalike or the last round, and not from the trusted version.
    pub is_compared: bool,
    /// The reviewer's, not sent yet.
    pub comments: Vec<Comment>,
    /// For each file, the mark that reading it earns, and whether it has been read.
    pub marks: Vec<(Hash, bool)>,
    pub coloured: Vec<Arc<ColouredFile>>,
    /// Built with the default options, to spare the UI thread.
    pub default_doc: DiffDoc,
}

/// A large diff is delivered twice: plain at once, and in colour when that is ready.
pub fn load_diff(
    workspace: &Workspace,
    listing: &Listing,
    key: &DiffKey,
    theme: &Theme,
    is_wanted: &dyn Fn() -> bool,
    deliver: impl Fn(Result<Box<LoadedDiff>>),
) {
    let subject = &key.subject;
    let entry = match subject {
        Subject::Item(version) => listing.entry(&version.id),
        Subject::Decision { .. } => None,
    };
    let has_rounds = entry.is_some_and(|entry| entry.last_round().is_some());
    let lookalike = entry
        .filter(|_| !has_rounds)
        .and_then(|entry| renames::nearest_trusted(entry, &listing.entries));
    let (title, change) = match title_and_change(workspace, listing, key, lookalike) {
        Ok((title, change)) => (title, Arc::new(change)),
        Err(error) => return deliver(Err(error)),
    };
    let is_compared = if has_rounds {
        !key.is_toggled
    } else {
        key.is_toggled && lookalike.is_some()
    };
    let mut saved = ReadMarks(
        progress::load(workspace, change.files.iter())
            .into_iter()
            .collect(),
    );
    if let Some(entry) = entry.filter(|_| !is_compared) {
        saved
            .0
            .extend(rounds::marks_earned(workspace, entry, &change, &saved));
    }
    let unsent =
        entry.map(|entry| comments::unsent(workspace, &listing.ledger, entry, &change.new));
    let marks: Vec<_> = change
        .files
        .iter()
        .map(|file| (progress::mark_of_change(file), saved.has_read(file)))
        .collect();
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
                lookalike: lookalike.map(|(other, _)| Arc::new(other.clone())),
                has_rounds,
                is_compared,
                comments: unsent.clone().unwrap_or_default(),
                marks: marks.clone(),
                default_doc: diff::build(&change, &coloured, &DiffOptions::default(), theme),
                coloured,
            })));
        }
    }
}

fn title_and_change(
    workspace: &Workspace,
    listing: &Listing,
    key: &DiffKey,
    lookalike: Option<(&Entry, usize)>,
) -> Result<(String, Change)> {
    let gone = || Code::Stale.because("it is no longer listed");
    match &key.subject {
        Subject::Item(version) => {
            let entry = listing.entry(&version.id).ok_or_else(gone)?;
            let status = match entry.status {
                Status::Changed if entry.kind() == ItemKind::Plugin => "plugin update",
                Status::Changed if workspace.since.is_none() => "changed since it was trusted",
                Status::Proposed if entry.on_disk().is_some() => "proposed update",
                _ if entry.renamed_from().is_some() => "renamed",
                status => status.name(),
            };
            if entry.last_round().is_some() && !key.is_toggled {
                let whole = brief::of(workspace, &listing.ledger, entry)?;
                let change = rounds::since_last(workspace, entry, &whole)?;
                return Ok((
                    format!("{} · changed since the last round", entry.title()),
                    change,
                ));
            }
            let title = format!("{} · {status}", entry.title());
            Ok((
                title,
                change_of(workspace, listing, entry, lookalike, key.is_toggled)?,
            ))
        }
        Subject::Decision { id, lineage, base } => {
            let ledger = &listing.ledger;
            let decision = ledger.decision(*id).ok_or_else(gone)?;
            let change = history::change(workspace, ledger, decision, lineage.as_deref(), *base)?;
            Ok((format!("{id} · {}", store::headline(decision)), change))
        }
    }
}

fn change_of(
    workspace: &Workspace,
    listing: &Listing,
    entry: &Entry,
    lookalike: Option<(&Entry, usize)>,
    is_compared: bool,
) -> Result<Change> {
    if let Some((other, _)) = lookalike.filter(|_| is_compared) {
        return brief::of(
            workspace,
            &listing.ledger,
            &renames::read_against(entry, other)?,
        );
    }
    let mut change = brief::of(workspace, &listing.ledger, entry)?;
    repeats::note_shown(workspace, entry, &change.files);
    if let Some((other, percent)) = lookalike {
        let text = format!(
            "{}, which you trust, has about {}% of its text",
            other.name(),
            percent.min(100)
        );
        change.facts.push(Fact::new("Like", text, Tone::Notice));
    }
    Ok(change)
}
