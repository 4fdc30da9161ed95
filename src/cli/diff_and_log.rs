//! `diff` and `log`.

use serde_json::{Value, json};

use super::args::{Diff, Output};
use crate::catalog::{Entry, Installation, Workspace};
use crate::error::Result;
use crate::report::diff::Secrets;
use crate::report::{self, DIM, paint};
use crate::review::change::Change;
use crate::review::{find, history, printed_digests};
use crate::sys::names;
use crate::team::since;

pub fn diff(workspace: &Workspace, options: &Diff) -> Result<()> {
    let (item, output) = (&options.item, options.output);
    let folder = Some(names::to_path(item)).filter(|path| path.is_dir());
    let open = |revision| since::open(workspace, revision, folder.as_slice());
    let branch = options.since.as_deref().map(open).transpose()?;
    let workspace = branch.as_ref().map_or(workspace, |one| &one.workspace);
    let secrets = match options.unmasked {
        true => Secrets::Shown,
        false => Secrets::Masked,
    };
    if let [old, new] = &options.between[..] {
        let ledger = workspace.store.ledger()?;
        let (lineage, _) = history::find(workspace, &ledger, item)?;
        let (old, action) = history::version(&ledger, &lineage, old)?;
        let (new, _) = history::version(&ledger, &lineage, new)?;
        let installation = Installation::at(workspace, action.location.clone());
        let change = Change::between(workspace, &installation, Some(old), Some(new))?;
        return output.print(
            || report::diff::change(&change, secrets),
            || report::json::change(&change, secrets),
        );
    }
    let entry = find::item(workspace, item)?.entry;
    let change = Change::of(workspace, &entry)?;
    printed_digests::remember(workspace, [&entry]);
    output.print(
        || review_text(&entry, &change, secrets),
        || {
            report::json::merged(
                report::json::queue_item(&entry),
                report::json::change(&change, secrets),
            )
        },
    )
}

/// The heading, the digest to approve with, and the diff.
pub fn review_text(entry: &Entry, change: &Change, secrets: Secrets) -> String {
    let digest = entry.digest().map(String::from).unwrap_or_default();
    format!(
        "{}{}\n{}",
        report::text::heading(entry),
        paint(DIM, &digest),
        report::diff::change(change, secrets)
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
