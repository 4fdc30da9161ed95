//! What keys and the mouse do in the budget.

use std::sync::Arc;

use ratatui::layout::Rect;

use crate::tui::actions::Action;
use crate::tui::app::{App, Load, navigate};
use crate::tui::screens::Pane;
use crate::tui::widgets::{Motion, toggle};

pub fn act(app: &mut App, action: Action) {
    match action {
        Action::Open if app.focus == Pane::Clients => app.focus = Pane::List,
        Action::Open => navigate::show_in_catalog(app),
        Action::NextFile | Action::NextHunk => scroll(app, Pane::Clients, Motion::By(1)),
        Action::PreviousFile | Action::PreviousHunk => scroll(app, Pane::Clients, Motion::By(-1)),
        Action::Pick => {
            if let Some(name) = app.entry().map(|entry| entry.name().to_owned()) {
                toggle(&mut app.budget.marked_names, name);
            }
            app.budget.skills.apply(Motion::By(1));
        }
        Action::PickAll => app.budget.toggle_all_marks(),
        Action::PickUnused => {
            let has_unused = app.budget.mark_unused();
            if !has_unused {
                app.notify("No client's record of use has a skill that was never used.");
            }
        }
        Action::Edit => app.edit(None, None),
        _ => {}
    }
}

pub fn back(app: &mut App) -> bool {
    !std::mem::take(&mut app.budget.marked_names).is_empty()
}

pub fn scroll(app: &mut App, pane: Pane, motion: Motion) {
    if pane == Pane::Clients {
        app.budget.clients.apply(motion);
        app.budget.rebuild_skills();
    } else {
        app.budget.skills.apply(motion);
    }
}

pub fn click(app: &mut App, _inside: Rect, row: usize) {
    let budget = &mut app.budget;
    if app.focus == Pane::List {
        budget.skills.click(row);
    } else if row < budget.clients.scroll.height && budget.clients.click(row) {
        budget.rebuild_skills();
    }
}

pub fn request_content(app: &mut App) {
    let is_latest = |listing| Arc::ptr_eq(listing, &app.listing);
    if !app.budget.requested.as_ref().is_some_and(is_latest) {
        app.budget.requested = Some(app.listing.clone());
        app.load(Load::Budget(app.listing.clone()));
    }
}
