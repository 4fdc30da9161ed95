//! What keys and the mouse do in the history.

use ratatui::layout::Rect;

use super::state::SkillFilter;
use crate::review::history;
use crate::tui::actions::Action;
use crate::tui::app::{App, navigate};
use crate::tui::dialogs::decision::Request;
use crate::tui::screens::diff_pane::{self, Subject};
use crate::tui::screens::{Pane, Tab};
use crate::tui::widgets::{Motion, card_height};

pub fn show(app: &mut App, filter: Option<SkillFilter>) {
    app.history.filter = filter;
    app.history.base = None;
    app.history.rebuild(&app.workspace, &app.listing.ledger);
    app.history.list.apply(Motion::Top);
    navigate::switch_to(app, Tab::History);
}

/// Shows the history of the selected skill, or of the one that the selected decision was about.
pub fn show_for_selection(app: &mut App) {
    let action = app.decision().and_then(|decision| decision.actions.first());
    let (identity, name) = match (app.entry(), action) {
        (Some(entry), _) => (&*entry.identity, entry.name()),
        (None, Some(action)) => (&action.identity, action.name.as_str()),
        (None, None) => return,
    };
    let (lineage, name) = (identity.lineage.clone(), name.to_owned());
    show(app, Some(SkillFilter { lineage, name }));
}

pub fn act(app: &mut App, action: Action) {
    match action {
        Action::Pick | Action::PickAll => {
            let version = app
                .decision()
                .and_then(|decision| app.history.version_in(decision));
            app.history.base = version.filter(|_| version != app.history.base);
        }
        Action::Restore => {
            if let Some(request) = restore_request(app) {
                app.request_decision(request);
            }
        }
        _ => diff_pane::act(app, action),
    }
}

fn restore_request(app: &App) -> Option<Request> {
    let action = history::action_on(app.decision()?, app.history.lineage())?;
    Some(Request::Restore(
        Box::new(action.clone()),
        action.subject()?,
    ))
}

pub fn back(app: &mut App) -> bool {
    if app.history.base.is_some() {
        app.history.base = None;
    } else if app.history.filter.is_some() {
        show(app, None);
    } else {
        return false;
    }
    true
}

pub fn scroll(app: &mut App, pane: Pane, motion: Motion) {
    match pane {
        Pane::Diff => app.diff.pager.scroll.apply(motion),
        _ => app.history.list.apply(motion),
    }
}

pub fn click(app: &mut App, inside: Rect, row: usize) {
    match app.focus {
        Pane::Diff => diff_pane::click(app, row),
        _ => _ = app.history.list.click(row / card_height(inside)),
    }
}

pub fn request_content(app: &mut App) {
    if let Some(decision) = app.decision() {
        let subject = Subject::Decision {
            id: decision.id,
            lineage: app.history.lineage().map(String::from),
            base: app.history.base,
        };
        diff_pane::request(app, subject);
    }
}
