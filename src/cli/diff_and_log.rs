//! `diff` and `log`.

use serde_json::{Value, json};

use super::args::{Diff, Output};
use crate::catalog::{Entry, Installation, Workspace, renames};
use crate::error::Result;
use crate::report::diff::Options;
use crate::report::{self, DIM, paint};
use crate::review::change::Change;
use crate::review::find::{self, Found};
use crate::review::{brief, history, printed_digests, repeats, rounds};
use crate::sys::names;
use crate::team::since;

pub fn diff(workspace: &Workspace, options: &Diff) -> Result<()> {
    let (item, output) = (&options.item, options.output);
    let folder = Some(names::to_path(item)).filter(|path| path.is_dir());
    let open = |revision| since::open(workspace, revision, folder.as_slice());
    let branch = options.since.as_deref().map(open).transpose()?;
    let workspace = branch.as_ref().map_or(workspace, |one| &one.workspace);
    let style = Options {
        shows_secrets: options.unmasked,
        is_plain: options.plain,
    };
    if let [old, new] = &options.between[..] {
        let ledger = workspace.store.ledger()?;
        let (lineage, _) = history::find(workspace, &ledger, item)?;
        let (old, action) = history::version(&ledger, &lineage, old)?;
        let (new, _) = history::version(&ledger, &lineage, new)?;
        let installation = Installation::at(workspace, action.location.clone());
        let change = brief::between(workspace, &installation, [Some(old), Some(new)], Vec::new())?;
        return output.print(
            || report::diff::change(&change, style),
            || report::json::change(&change, style),
        );
    }
    let mut found = find::item(workspace, item)?;
    if let Some(other) = &options.against {
        found.entry = renames::read_against(&found.entry, &find::skill(workspace, other)?.entry)?;
    }
    let mut change = shown_change(&found)?;
    if options.round {
        change = rounds::since_last(&found.workspace, &found.entry, &change)?;
    }
    let entry = found.entry;
    printed_digests::remember(workspace, [&entry]);
    output.print(
        || review_text(&entry, &change, style),
        || {
            report::json::merged(
                report::json::queue_item(&entry),
                report::json::change(&change, style),
            )
        },
    )
}

pub fn shown_change(found: &Found) -> Result<Change> {
    let change = brief::of(&found.workspace, &found.listing.ledger, &found.entry)?;
    repeats::note_shown(&found.workspace, &found.entry, &change.files);
    Ok(change)
}

/// The heading, the digest to approve with, and the diff.
pub fn review_text(entry: &Entry, change: &Change, style: Options) -> String {
    let digest = entry.digest().map(String::from).unwrap_or_default();
    format!(
        "{}{}\n{}",
        report::text::change_heading(entry, change),
        paint(DIM, &digest),
        report::diff::change(change, style)
    )
}

pub fn log(workspace: &Workspace, item: Option<&str>, all: bool, output: Output) -> Result<()> {
    let ledger = workspace.store.ledger()?;
    let lineage = item
        .map(|item| history::find(workspace, &ledger, item))
        .transpose()?
        .map(|found| found.0);
    let decisions = if all {
        ledger.decisions.iter().rev().collect()
    } else {
        history::decisions(workspace, &ledger, lineage.as_deref())
    };
    let as_text = || match decisions.is_empty() {
        true => "No decisions yet.\n".into(),
        false => report::text::log(&ledger, &decisions, lineage.as_deref()),
    };
    let each = (decisions.iter()).map(|decision| report::json::decision(&ledger, decision));
    output.print(as_text, || json!({ "decisions": each.collect::<Value>() }))
}
