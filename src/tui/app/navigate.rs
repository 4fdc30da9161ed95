//! Moving from one screen to another.

use super::App;
use crate::tui::screens::{Pane, Tab};

pub fn switch_to(app: &mut App, tab: Tab) {
    if tab != app.tab {
        app.diff.loaded = None;
    }
    if tab == Tab::Queue && (app.tab != Tab::Queue || !app.queue.arrivals.is_empty()) {
        app.queue.select_latest_arrival();
    }
    app.tab = tab;
    app.focus = Pane::List;
    app.is_zoomed = false;
    app.search = None;
}

/// Goes to the catalog, and takes the selection along.
pub fn show_in_catalog(app: &mut App) {
    let id = app.entry().map(|entry| entry.items()[0].id.clone());
    switch_to(app, Tab::Catalog);
    if let Some(id) = id {
        app.catalog.skills.reveal(&app.listing, &id);
    }
}
