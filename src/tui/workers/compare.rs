//! Works out the diff of a queue item or a decision.

use std::sync::Arc;

use super::Report;
use super::open::QUICK_TO_COLOUR;
use crate::catalog::{Status, Workspace};
use crate::error::{Code, Result};
use crate::review::change::Change;
use crate::review::{Listing, history};
use crate::store;
use crate::tui::doc::diff::colour;
use crate::tui::doc::highlight::Highlighter;
use crate::tui::event::Event;
use crate::tui::state::review::{self, Compared, ReviewKey, Subject};
use crate::tui::theme::Theme;

pub fn compare(
    workspace: &Workspace,
    key: &ReviewKey,
    listing: &Listing,
    theme: &Theme,
    is_wanted: &dyn Fn() -> bool,
    report: &Report,
) {
    let (title, change) = match change_of(workspace, listing, &key.subject) {
        Ok((title, change)) => (title, Arc::new(change)),
        Err(error) => return report(Event::Compared(key.clone(), Err(error))),
    };
    let bytes: usize = change
        .files
        .iter()
        .map(|file| file.old_text.len() + file.new_text.len())
        .sum();
    for highlighter in (bytes as u64 > QUICK_TO_COLOUR)
        .then(|| Highlighter::off(theme))
        .into_iter()
        .chain([Highlighter::new(theme, is_wanted)])
    {
        let sides = Arc::new(colour::sides(&change, &highlighter));
        if is_wanted() {
            report(Event::Compared(
                key.clone(),
                Ok(Box::new(Compared {
                    subject: key.subject.clone(),
                    title: title.clone(),
                    change: change.clone(),
                    built: review::build(&change, &sides, &Default::default(), theme),
                    sides,
                })),
            ));
        }
    }
}

fn change_of(
    workspace: &Workspace,
    listing: &Listing,
    subject: &Subject,
) -> Result<(String, Change)> {
    let gone = || Code::Stale.because("it is no longer listed");
    match subject {
        Subject::Item(version) => {
            let entry = listing.entry(&version.id).ok_or_else(gone)?;
            let standing = match entry.status {
                Status::Changed if workspace.since.is_none() => "changed since it was trusted",
                Status::Proposed if entry.on_disk().is_some() => "proposed update",
                status => status.name(),
            };
            Ok((
                format!("{} · {standing}", entry.name()),
                Change::of(workspace, entry)?,
            ))
        }
        Subject::Decision { id, lineage, base } => {
            let decision = listing.ledger.decision(*id).ok_or_else(gone)?;
            let change = history::change(
                workspace,
                &listing.ledger,
                decision,
                lineage.as_deref(),
                *base,
            )?;
            Ok((format!("{id} · {}", store::headline(decision)), change))
        }
    }
}
