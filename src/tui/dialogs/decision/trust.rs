//! The actions that ask to approve, reject or otherwise change what is trusted.

use std::path::Path;

use super::request::{Batch, Request};
use crate::catalog::{Entry, Status};
use crate::item::ItemKind;
use crate::tui::workers::BulkTrust;

use crate::decide::Choices;
use crate::review::Tone;
use crate::scan::Finding;
use crate::tui::app::App;
use crate::tui::dialogs::prompt::{self, Question};
use crate::tui::dialogs::rule;
use crate::tui::screens::Tab;
use crate::tui::screens::queue::Version;

pub fn approve(app: &mut App) {
    let marked = marked(app);
    if !marked.is_empty() {
        let items = marked
            .into_iter()
            .map(|entry| (choices(app, &entry), entry));
        app.request_decision(Request::ApproveAll(items.collect()));
    } else if let Some(entry) = selected_as_shown(app) {
        let choices = choices(app, &entry);
        app.request_decision(Request::Approve(entry, choices));
    }
}

pub fn approve_into(app: &mut App) {
    if let Some(entry) = selected_as_shown(app) {
        let choices = choices(app, &entry);
        ask_for_root(app, entry, choices);
    }
}

pub fn reject(app: &mut App) {
    let marked = marked(app);
    if !marked.is_empty() {
        app.request_decision(Request::RejectAll(marked));
    } else if let Some(entry) = selected_as_shown(app) {
        app.request_decision(Request::Reject(entry));
    }
}

pub fn save_as_note(app: &mut App) {
    if let Some(entry) = selected_as_shown(app) {
        app.request_decision(Request::Note(entry));
    }
}

pub fn accept(app: &mut App, finding: Option<Finding>) {
    match (app.entry().cloned().map(Box::new), finding.map(Box::new)) {
        (Some(entry), Some(finding)) => app.request_decision(Request::Accept(entry, finding)),
        (Some(_), None) => rule::ask_to_select_finding(app),
        (None, _) => {}
    }
}

pub fn undo(app: &mut App) {
    let selected = app.decision().map(|decision| decision.id);
    app.request_decision(Request::Undo(selected));
}

/// Asks about the marked items, or else about all that are in view.
pub fn trust_in_bulk(app: &mut App, request: fn(Batch) -> Request) {
    if !app.is_scan_complete() {
        return app.notify("Skills are still being read; try again in a moment.");
    }
    let marked = marked(app);
    let is_offered_covered = marked.is_empty()
        && app.offers_bulk_trust
        && matches!(app.scan.bulk_trust, Some(BulkTrust::NewlyCovered(_)));
    let mut entries: Vec<Entry> = match app.tab {
        _ if !marked.is_empty() => marked.iter().flat_map(Entry::items).cloned().collect(),
        Tab::Catalog => app.catalog.skills.entries(&app.listing).cloned().collect(),
        Tab::Queue => app
            .queue
            .shown(&app.listing)
            .flat_map(Entry::items)
            .cloned()
            .collect(),
        Tab::Overview => {
            let rest = app
                .scan
                .overview
                .iter()
                .flat_map(|overview| &overview.rest.ids);
            rest.filter_map(|id| app.listing.entry(id))
                .cloned()
                .collect()
        }
        _ => app.listing.entries.clone(),
    };
    entries.retain(|entry| entry.is_waiting() && (entry.is_newly_covered || !is_offered_covered));
    let is_whole = |entry: &Entry| choices(app, entry).omitted.is_empty();
    let (whole, in_part) = entries.into_iter().partition(is_whole);
    app.request_decision(request(Batch { whole, in_part }));
}

/// Marks count only in the queue, where they can be seen.
fn marked(app: &App) -> Vec<Entry> {
    let is_marked = |entry: &&Entry| app.tab == Tab::Queue && app.queue.picks.is_marked(entry);
    let mut marked = Vec::new();
    for entry in app.listing.queue() {
        match is_marked(&entry) {
            true => marked.push(entry.clone()),
            false => marked.extend(entry.parts.iter().filter(is_marked).cloned()),
        }
    }
    marked
}

/// The selected item, unless the screen still shows an older version of it.
pub fn selected_as_shown(app: &mut App) -> Option<Box<Entry>> {
    let entry = app.entry()?;
    if app.version_shown(entry) == Version::of(entry) {
        let mut entry = Box::new(entry.clone());
        // What counts as read depends on what it was read against.
        if let Some(loaded) = app.diff.loaded.as_ref().filter(|loaded| loaded.is_compared)
            && app.diff.version() == Some(&Version::of(&entry))
        {
            entry.compared_with.clone_from(&loaded.lookalike);
        }
        return Some(entry);
    }
    let notice = format!("{} has just changed; look at it again.", entry.name());
    app.say(notice, Tone::Alarm);
    None
}

fn choices(app: &App, entry: &Entry) -> Choices {
    Choices {
        omitted: app.queue.picks.left_out_of(&Version::of(entry)),
        into: None,
    }
}

pub fn ask_for_root(app: &mut App, entry: Box<Entry>, choices: Choices) {
    if entry.kind() != ItemKind::Skill || !matches!(entry.status, Status::New | Status::Proposed) {
        return app.notify("Only a new or proposed skill can be approved into another root.");
    }
    let roots = destination_roots(app, &entry);
    prompt::open(app, Question::RootToApproveInto(entry, choices), roots);
}

fn destination_roots(app: &App, entry: &Entry) -> Vec<String> {
    let (workspace, own_root) = (&app.workspace, &entry.installation.location.root);
    let is_likely = |root: &Path| {
        let mut entries = app.listing.entries.iter();
        root.ends_with(".claude/skills")
            || root.ends_with(".agents/skills")
            || entries.any(|other| other.installation.location.root == root)
    };
    let known = &workspace.known_roots;
    let others = workspace.roots.iter().filter(|root| !known.contains(root));
    let mut roots: Vec<_> = known.iter().chain(others).collect();
    roots.retain(|root| root.takes_skills() && root.path != *own_root && is_likely(&root.path));
    // The likeliest answer is the other scope of the same client.
    let own_client = own_root.parent().and_then(Path::file_name);
    roots.sort_by_key(|root| {
        let client = root.path.parent().and_then(Path::file_name);
        (root.scope == entry.installation.scope, client != own_client)
    });
    roots
        .iter()
        .map(|root| workspace.env.shorten(&root.path))
        .collect()
}
