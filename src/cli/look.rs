//! The commands that only read.

use std::collections::HashSet;
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::args::{Output, RulesFormat};
use super::output;
use crate::catalog::matrix::{self, Namesakes};
use crate::catalog::{Catalog, Depth, Entry, Installation, Status, Workspace};
use crate::error::{Code, Result};
use crate::intake::inbox;
use crate::report::diff::Secrets;
use crate::report::{self, DIM, paint};
use crate::review::change::Change;
use crate::review::{Listing, find, history, queue, shown};
use crate::text::human;

/// Fewer skills than this are scanned too quickly for a progress bar to be seen.
const SKILLS_WORTH_A_BAR: usize = 100;
/// Reserved and mostly untouched. With less, each Python script is parsed on a stack made for it.
const SCANNER_STACK: usize = 32 << 20;

pub fn progress_bar(context: &str, skills: usize) -> ProgressBar {
    let template = format!("{context} {{bar:30}} {{pos}} of {{len}} skills");
    let style = ProgressStyle::with_template(&template).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::new(skills as u64).with_style(style)
}

/// Reads and scans everything in view, with a progress bar if standard error is a terminal.
pub fn read_all(workspace: &Workspace) -> Result<Catalog> {
    // This fails only if there are threads already.
    let _ = (rayon::ThreadPoolBuilder::new().stack_size(SCANNER_STACK)).build_global();
    // With the cache, there may be nothing to scan.
    let prepare = || (!workspace.uses_cache).then(|| workspace.book.prepare());
    let (_, catalog) = rayon::join(prepare, || Catalog::discover(workspace));
    let mut catalog = catalog?;
    let count = catalog.discovery.installations.len();
    let bar = if count >= SKILLS_WORTH_A_BAR {
        progress_bar("Scanning", count)
    } else {
        ProgressBar::hidden()
    };
    catalog.read(workspace, Depth::Findings, |_| true, || bar.inc(1));
    bar.finish_and_clear();
    Ok(catalog)
}

/// Skills and configs apart, each sorted by path.
pub fn sorted(entries: &[Entry]) -> (Vec<&Entry>, Vec<&Entry>) {
    let mut entries: Vec<&Entry> = entries
        .iter()
        .filter(|entry| entry.status != Status::Proposed)
        .collect();
    entries.sort_by_key(|entry| entry.path().as_os_str());
    entries
        .into_iter()
        .partition(|entry| entry.status != Status::Config)
}

fn each(entries: &[&Entry], to_json: fn(&Entry) -> Value) -> Value {
    entries.iter().map(|entry| to_json(entry)).collect()
}

pub fn nothing_found(workspace: &Workspace) -> String {
    let looked = human::some_of(
        workspace
            .roots
            .iter()
            .map(|root| workspace.env.shorten(&root.path)),
        4,
    );
    format!(
        "No skills found in {}.\nName a folder, or try `skillvet demo`.\n",
        report::safe(&looked)
    )
}

pub fn list(workspace: &Workspace, output: Output) -> Result<()> {
    let listing = Listing::of(workspace, &read_all(workspace)?, Depth::Findings);
    let (skills, configs) = sorted(&listing.entries);
    shown::remember(workspace, &listing.entries);
    find::remember_roots(workspace);
    let as_text = || {
        listing.notes.iter().for_each(|note| output::note(note));
        let all = [&skills[..], &configs[..]].concat();
        if all.is_empty() {
            nothing_found(workspace)
        } else {
            report::text::list(&workspace.env, &all)
        }
    };
    output.print(as_text, || json!({ "skills": each(&skills, report::json::entry), "configs": each(&configs, report::json::entry), "notes": listing.notes }))
}

pub fn show(workspace: &Workspace, item: &str, output: Output) -> Result<()> {
    let find::Found { listing, entry, .. } = find::item(workspace, item)?;
    let snapshot = workspace.snapshot_of(&entry)?;
    shown::remember(workspace, [&entry]);
    let mut matrix = matrix::of(&workspace.env, &entry, &Namesakes::of(&listing.entries));
    matrix.retain(|_| entry.status != Status::Config);
    output.print(
        || report::text::show(&workspace.env, &entry, &snapshot, &matrix),
        || report::json::shown(&entry, &snapshot, &matrix),
    )
}

pub fn rules(workspace: &Workspace, id: Option<&str>, format: RulesFormat) -> Result<()> {
    let book = &workspace.book;
    let one = id
        .map(|id| book.find(id))
        .transpose()
        .map_err(|problem| Code::NotFound.because(problem))?;
    match (format, one) {
        (RulesFormat::Json, _) => {
            let rules = one.map_or_else(|| book.rules(), |rule| vec![rule]);
            output::json(
                json!({ "rules": rules.iter().map(|rule| report::json::rule(book, rule)).collect::<Value>() }),
            )
        }
        (_, Some(rule)) => output::text(&report::rules::explain(book, rule)),
        (RulesFormat::Markdown, None) => output::text(&report::rules::reference(book)),
        (RulesFormat::Text, None) => output::text(&report::rules::list(book)),
    }
}

pub fn queue(workspace: &Workspace, only_count: bool, output: Output) -> Result<()> {
    let problems = inbox::sweep(workspace);
    let mut catalog = Catalog::discover(workspace)?;
    catalog.read(workspace, Depth::Digest, |_| true, || {});
    let listing = Listing::of(workspace, &catalog, Depth::Digest);
    if only_count {
        return output.print(
            || format!("{}\n", listing.waiting()),
            || json!({ "count": listing.waiting() }),
        );
    }
    // Only what waits needs its findings.
    let waiting: HashSet<&Path> = listing.queue().into_iter().map(Entry::path).collect();
    let waits =
        |installation: &Installation| waiting.contains(installation.location.path.as_path());
    catalog.read(workspace, Depth::Findings, waits, || {});
    let listing = Listing::of(workspace, &catalog, Depth::Findings);
    let (items, elsewhere) = (
        listing.queue(),
        queue::waiting_elsewhere(workspace, &listing.ledger),
    );
    shown::remember(workspace, items.iter().copied());
    let notes = [problems, listing.notes.clone()].concat();
    find::remember_roots(workspace);
    let as_text = || {
        notes.iter().for_each(|note| output::note(note));
        let mut text = if items.is_empty() {
            "Nothing waits for a decision.\n".into()
        } else {
            report::text::queue(&workspace.env, &items)
        };
        if items
            .iter()
            .any(|item| item.same_as.is_some() && item.rejection.is_none())
        {
            text += &(paint(
                DIM,
                "`skillvet baseline --adopt` trusts those that are the same as approved elsewhere.",
            ) + "\n");
        } else if !listing.newly_seen_roots().is_empty() {
            text += &(paint(
                DIM,
                "`skillvet baseline` trusts the skills that were here already, as found.",
            ) + "\n");
        }
        if elsewhere > 0 {
            text += &(paint(DIM, &format!("{elsewhere} more in other roots.")) + "\n");
        }
        text
    };
    output.print(as_text, || json!({ "items": each(&items, report::json::queue_item), "elsewhere": elsewhere, "notes": notes }))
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

pub fn diff(
    workspace: &Workspace,
    item: &str,
    between: &[String],
    secrets: Secrets,
    output: Output,
) -> Result<()> {
    if let [old, new] = between {
        let ledger = workspace.store.ledger()?;
        let (lineage, _) = history::find(workspace, &ledger, item)?;
        let ((old, action), (new, _)) = (
            history::version(&ledger, &lineage, old)?,
            history::version(&ledger, &lineage, new)?,
        );
        let change = Change::between(
            workspace,
            &Installation::at(workspace, action.location.clone()),
            Some(old),
            Some(new),
        )?;
        return output.print(
            || report::diff::change(&change, secrets),
            || report::json::change(&change, secrets),
        );
    }
    let entry = find::item(workspace, item)?.entry;
    let change = Change::of(workspace, &entry)?;
    shown::remember(workspace, [&entry]);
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
    output.print(
        || if decisions.is_empty() { "No decisions yet.\n".into() } else { report::text::log(&ledger, &decisions, lineage.as_deref()) },
        || json!({ "decisions": decisions.iter().map(|decision| report::json::decision(&ledger, decision)).collect::<Value>() }),
    )
}
