//! The brief above a diff: what a reviewer should know first, with the line that shows it.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::change::Change;
use super::{Fact, Place, Tone, leads, meaning, plugin_facts, provenance, rounds};
use crate::catalog::{Entry, Installation, Status, Workspace};
use crate::diff::{FileChange, Reason};
use crate::error::Result;
use crate::item::{ItemKind, Skill};

use crate::scan::{Capabilities, Capability, Category, Finding, Severity, fold_repeats};
use crate::snapshot::{self, Digest};
use crate::store::Ledger;
use crate::text::human;
use crate::tree;

/// A shorter skill gets no warning that it was rewritten, since it is read whole anyway.
const MIN_LINES_FOR_REWRITE: usize = 10;
/// A shorter change is quicker to read than a list of its passages.
const MIN_LINES_FOR_PASSAGES: usize = 30;
/// Once the brief has this many findings, further medium ones and further low ones are only counted.
const MAX_WITH_MEDIUM: usize = 10;
const MAX_WITH_LOW: usize = 2;
/// How many values of one kind of capability get a row each.
const MAX_ROWS_OF_A_KIND: usize = 3;

/// An entry's change, with its brief.
pub fn of(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Change> {
    let mut change = Change::of(workspace, ledger, entry)?;
    let mut context = rounds::facts(workspace, entry, &change.new);
    context.extend(provenance::facts(workspace, entry));
    if entry.kind() == ItemKind::Plugin && entry.status != Status::Missing {
        let is_skill = |item: &&Entry| item.kind().is_skill() && item.status != Status::Missing;
        let skills: Vec<&Entry> = entry.items().iter().filter(is_skill).collect();
        let before = (!change.is_new_skill()).then_some(&change.old_capabilities);
        context.extend(plugin_facts::brief(entry, &change.new, &skills, before));
    }
    change.facts = provenance::changed_origin(entry)
        .into_iter()
        .chain(facts(workspace, &change, context))
        .collect();
    Ok(change)
}

/// The change between two stored versions, with `context` in its brief.
pub fn between(
    workspace: &Workspace,
    installation: &Installation,
    [old, new]: [Option<Digest>; 2],
    context: Vec<Fact>,
) -> Result<Change> {
    let mut change = Change::between(workspace, installation, old, new)?;
    change.facts = facts(workspace, &change, context);
    Ok(change)
}

/// What the dialog that approves a change says again.
pub fn warnings(workspace: &Workspace, entry: &Entry, change: &Change) -> Vec<Fact> {
    let facts = provenance::facts(workspace, entry)
        .into_iter()
        .chain(provenance::changed_origin(entry))
        .chain(rewrite(change));
    facts.filter(|fact| fact.is_warning).collect()
}

fn facts(workspace: &Workspace, change: &Change, context: Vec<Fact>) -> Vec<Fact> {
    if change.new.entries().is_empty() {
        return context;
    }
    let (mut facts, other_findings) = findings(change);
    facts.extend(context);
    facts.extend(rewrite(change));
    facts.extend(
        change
            .files
            .iter()
            .flat_map(|file| meaning::facts(file, change.kind.is_file())),
    );
    facts.extend(gained(change));
    facts.extend(passages(workspace, change, &facts));
    facts.extend(lost(change));
    facts.extend(other_findings);
    facts.extend(trigger(change));
    facts.extend(folded(change));
    facts
}

/// A row for each new finding that matters, and one that counts the rest.
fn findings(change: &Change) -> (Vec<Fact>, Option<Fact>) {
    let all = &change.report.findings;
    // Advice on writing or on the catalog raises no alarm, however severe.
    let matters = |finding: &&Finding| match finding.category {
        Category::Security => finding.severity > Severity::Info,
        category => category == Category::Spec && finding.severity > Severity::Low,
    };
    let (mut rows, mut listed) = (Vec::new(), 0);
    let mut new: Vec<&Finding> = all
        .iter()
        .filter(|finding| finding.is_new())
        .filter(matters)
        .collect();
    new.sort_by_cached_key(|finding| (Reverse(finding.severity), !is_on_new_line(change, finding)));
    for fold in fold_repeats(new) {
        let room = match fold[0].severity {
            Severity::Critical | Severity::High => usize::MAX,
            Severity::Medium => MAX_WITH_MEDIUM,
            Severity::Low | Severity::Info => MAX_WITH_LOW,
        };
        if rows.len() < room {
            let index = all
                .iter()
                .position(|finding| std::ptr::eq(finding, fold[0]));
            rows.push(Fact {
                finding: index,
                ..finding_row(fold[0], fold.len())
            });
            listed += fold.len();
        }
    }
    let count = |is_wanted: fn(&Finding) -> bool| {
        all.iter()
            .filter(|finding| {
                finding.severity > Severity::Info && !finding.is_minor() && is_wanted(finding)
            })
            .count()
    };
    let counts = [
        (
            count(Finding::is_new) - listed,
            if rows.is_empty() { "minor" } else { "more" },
        ),
        (
            count(|finding| finding.is_old && finding.accepted.is_none()),
            "as before",
        ),
        (count(|finding| finding.accepted.is_some()), "accepted"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let mut phrases: Vec<String> = counts
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    if rows.is_empty() && phrases.is_empty() {
        phrases.push("none".into());
    }
    let rest =
        (!phrases.is_empty()).then(|| Fact::new("Findings", phrases.join(" · "), Tone::Quiet));
    (rows, rest)
}

fn is_on_new_line(change: &Change, finding: &Finding) -> bool {
    let (path, line) = finding.place_in_skill();
    let file = change.files.iter().find(|file| file.path == path);
    file.is_some_and(|file| line.is_none_or(|line| file.is_new_line(line - 1)))
}

fn finding_row(finding: &Finding, count: usize) -> Fact {
    let tone = match finding.severity {
        Severity::Critical | Severity::High => Tone::Alarm,
        Severity::Medium => Tone::Notice,
        Severity::Low | Severity::Info => Tone::Plain,
    };
    let mut text = finding.message_with_member();
    if count > 1 {
        text += &format!(", and {} more like it", count - 1);
    }
    let (file, line) = finding.place_in_skill();
    Fact::new(finding.severity.name(), text, tone).at(Place::new(file, line))
}

/// A warning if over half of the old lines go, not counting dependencies or what only moved.
fn rewrite(change: &Change) -> Option<Fact> {
    let is_own = |path: &str| tree::dependency_folder(path).is_none();
    let old_files = change.old.files().filter(|(path, _)| is_own(path));
    let old_texts = old_files.filter_map(|(_, file)| file.text());
    let had: usize = old_texts.map(|text| text.lines().count()).sum();
    let changed_files = change.files.iter().filter(|file| is_own(&file.path));
    let lost: usize = changed_files.map(FileChange::lines_lost).sum();
    let text = format!(
        "most of the {} is replaced or deleted: {lost} of its {had} lines go",
        change.kind.name()
    );
    let is_rewrite =
        had >= MIN_LINES_FOR_REWRITE && lost * 2 > had && !change.new.entries().is_empty();
    is_rewrite.then(|| Fact::warning("Rewrite", text))
}

fn gained(change: &Change) -> Vec<Fact> {
    let (label, if_none) = match change.is_new_skill() {
        true => (
            "Can",
            "nothing found that runs, contacts or installs anything",
        ),
        false => ("Now also", "nothing new that it runs, contacts or reads"),
    };
    let mut gained = change.report.capabilities.minus(&change.old_capabilities);
    // A plugin's brief has a line for each of these.
    if change.kind == ItemKind::Plugin {
        gained.unasked = Default::default();
    }
    let mut facts = Vec::new();
    for (kind, values) in gained.kinds() {
        let own_rows = if kind <= Capability::Secrets {
            values.len().min(MAX_ROWS_OF_A_KIND)
        } else {
            0
        };
        let (single, together) = values.split_at(own_rows);
        let rows = single
            .chunks(1)
            .chain((!together.is_empty()).then_some(together));
        facts.extend(rows.map(|values| leads::capability(label, kind, values, &change.report)));
    }
    if facts.is_empty() {
        facts.push(Fact::new(label, if_none, Tone::Quiet));
    }
    facts
}

fn lost(change: &Change) -> Option<Fact> {
    let lost: Capabilities = change.old_capabilities.minus(&change.report.capabilities);
    let text = lost.without_links().phrases(3).join(" · ");
    (!text.is_empty()).then(|| Fact::new("No longer", text, Tone::Quiet))
}

/// The new passages to read first, but for those that an `earlier` row leads to.
fn passages(workspace: &Workspace, change: &Change, earlier: &[Fact]) -> Vec<Fact> {
    if change.lines_to_read() < MIN_LINES_FOR_PASSAGES {
        return Vec::new();
    }
    let files: HashMap<&str, &FileChange> = change
        .files
        .iter()
        .map(|file| (file.path.as_str(), file))
        .collect();
    let unchanged = change
        .new
        .entries()
        .keys()
        .filter(|path| !files.contains_key(path.as_str()));
    // The main file tells what is unlike the rest; other unchanged files would only cost time.
    let unchanged: Vec<String> = unchanged
        .filter(|path| !crate::item::is_main_file(path))
        .cloned()
        .collect();
    let is_new = |path: &str, line: usize| {
        files
            .get(path)
            .is_some_and(|file| file.is_new_line(line - 1))
    };
    let mut first =
        workspace
            .book
            .read_first(&change.new.without(&unchanged), &change.report, is_new);
    first.passages.retain(|passage| {
        let mut places = earlier.iter().filter_map(|fact| fact.place.as_ref());
        let is_led_to = places.any(|place| {
            place.file == passage.file
                && place.line.is_some_and(|line| passage.lines.contains(&line))
        });
        !is_led_to
    });

    leads::passages(&first)
}

/// The trigger is the text that a client loads into every conversation.
fn trigger(change: &Change) -> Option<Fact> {
    if matches!(change.kind, ItemKind::Plugin | ItemKind::Config) {
        return None;
    }
    let [old, new] = [&change.old, &change.new].map(|side| Skill::parse_item(side, change.kind));
    let (before, after) = (old.cost("").catalog_tokens, new.cost("").catalog_tokens);
    if change.is_new_skill() {
        return Some(Fact::new(
            "Catalog",
            format!("adds ~{after} tokens to every conversation"),
            Tone::Plain,
        ));
    }
    let growth = after as i64 - before as i64;
    let text = format!("the trigger text changed ({growth:+} tokens in every conversation)");
    (old.trigger() != new.trigger()).then(|| Fact::new("Catalog", text, Tone::Notice))
}

fn folded(change: &Change) -> Option<Fact> {
    let reasons = || change.files.iter().flat_map(FileChange::reasons);
    let repeated = reasons()
        .filter(|reason| matches!(reason, Reason::Repeated(_)))
        .count();
    let counts = [
        (reasons().count() - repeated, "only moved or rewrapped"),
        (repeated, "of edits shown elsewhere"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let phrases: Vec<String> = counts
        .map(|(count, what)| format!("{} {what}", human::count(*count, "line")))
        .collect();
    let unread = reasons().filter_map(|reason| match reason {
        Reason::Moved(moved) if change.was_never_read(&moved.from.path) => Some(&moved.from.path),
        _ => None,
    });
    let source = unread
        .take(1)
        .map(|path| format!("; {} was only trusted unread", snapshot::base_name(path)));
    let text = phrases.join(" · ") + &source.collect::<String>();
    (!phrases.is_empty()).then(|| Fact::new("Folded", text, Tone::Quiet))
}
