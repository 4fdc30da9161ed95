//! Takes a new listing from the watcher to every screen.

use std::sync::Arc;

use super::{App, Effect, Ending};
use crate::catalog::Entry;
use crate::tui::dialogs::try_request;
use crate::tui::screens::{catalog, overview, queue};
use crate::tui::widgets::Motion;
use crate::tui::workers::{Progress, ScanResult};

pub fn on_reread(app: &mut App, entries: Vec<Entry>) {
    for entry in entries {
        if let Some(index) = app.listing.index_of(&entry.id) {
            Arc::make_mut(&mut app.listing).entries[index] = entry;
        }
    }
    queue::drop_outdated_picks(app);
}

pub fn on_scanned(app: &mut App, result: ScanResult) {
    let old_listing = std::mem::replace(&mut app.listing, result.listing);
    let old_scan = std::mem::replace(&mut app.scan, result.status);
    let was_complete = old_scan.progress == Progress::Complete;
    if app.is_scan_complete() && (!was_complete || old_scan.waiting != app.scan.waiting) {
        app.effects.push(Effect::SetTitle(app.scan.waiting));
    }
    // Items that the reviewer's own edit or undo queued are not announced.
    let is_reviewers_own_change = old_listing.ledger.last_id() != app.listing.ledger.last_id()
        || app.pending_selection.is_some();
    if was_complete && !is_reviewers_own_change && app.authoring.is_none() {
        let has_arrivals = app.queue.record_arrivals(&old_listing, &app.listing);
        if has_arrivals && app.workspace.config.bell {
            app.effects.push(Effect::Bell);
        }
    }
    queue::drop_outdated_picks(app);
    app.queue.rebuild(&app.listing, result.queue_order);

    let skills = &mut app.catalog.skills;
    // The first skills to be found need not be the first in the list.
    let starts_over = old_scan.progress == Progress::Searching && skills.list.is_on_first_item();
    skills.ranks = result.ranks;
    skills.rebuild(&app.listing);
    if starts_over {
        skills.list.apply(Motion::Top);
    }
    app.history.rebuild(&app.workspace, &app.listing.ledger);
    overview::refresh(app);
    try_request::rank(app);
    app.opens_on_overview &= !app.is_scan_complete();
    apply_pending_selection(app);
    catalog::refresh_preview(app);
    if app.ends_when_reviewed
        && app.is_scan_complete()
        && app.scan.backlog == 0
        && !app.listing.entries.iter().any(Entry::is_live_unreviewed)
    {
        app.effects.push(Effect::End(Ending::Quit));
    }
}

pub fn apply_pending_selection(app: &mut App) {
    let is_listed = |id: &mut String| app.listing.entry(id).is_some();
    if let Some(id) = app.pending_selection.take_if(is_listed) {
        app.queue.reveal(&app.listing, &id);
        app.catalog.skills.list.select_key(&id);
    }
}
