//! When the overview opens and closes, and what keys do in it.

use ratatui::layout::Rect;

use crate::tui::actions::Action;
use crate::tui::app::{App, navigate};
use crate::tui::screens::{Pane, Tab, queue};
use crate::tui::widgets::{ListRow, Motion};

pub fn show(app: &mut App) {
    match app.scan.overview {
        Some(_) => navigate::switch_to(app, Tab::Overview),
        None => app.notify("The overview is for a first run, with many new items."),
    }
}

/// Call this after every new listing.
pub fn refresh(app: &mut App) {
    let to_read = app
        .scan
        .overview
        .iter()
        .flat_map(|overview| &overview.to_read);
    app.overview
        .replace(to_read.map(|(id, why)| ListRow::new(id, why.clone())));
    match app.scan.overview {
        Some(_) if app.opens_on_overview && app.listing.ledger.decisions.is_empty() => {
            navigate::switch_to(app, Tab::Overview);
            app.overview.apply(Motion::Top);
        }
        None if app.tab == Tab::Overview => navigate::switch_to(app, Tab::Queue),
        _ => {}
    }
}

pub fn act(app: &mut App, action: Action) {
    if action == Action::Open {
        queue::toggle_diff(app);
    }
}

pub fn back(app: &mut App) -> bool {
    navigate::switch_to(app, Tab::Catalog);
    true
}

pub fn click(app: &mut App, _: Rect, row: usize) {
    if std::mem::replace(&mut app.focus, Pane::List) == Pane::List
        && row < app.overview.scroll.height
    {
        app.overview.click(row);
    }
}
