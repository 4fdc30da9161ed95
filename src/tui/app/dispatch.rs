//! The actions that do the same on every screen. The rest go to the screen's own `act`.

use super::{App, Effect, Ending, navigate};
use crate::tui::actions::Action;
use crate::tui::dialogs::decision::{Request, manage, trust};
use crate::tui::dialogs::prompt::{self, Question};
use crate::tui::dialogs::{help, notes, opinion, try_request, updates};
use crate::tui::screens::{self, Pane, Tab, catalog, history, overview, queue};
use crate::tui::theme::Theme;
use crate::tui::widgets::Motion;

pub fn act(app: &mut App, action: Action) {
    let screen = screens::of(app.tab);
    if let Some(motion) = action.motion() {
        let pages_diff = app.tab.has_diff() && !app.is_zoomed && matches!(motion, Motion::Pages(_));
        let pane = if pages_diff { Pane::Diff } else { app.focus };
        return (screen.scroll)(app, pane, motion);
    }
    match action {
        Action::Overview => overview::show(app),
        Action::Catalog => navigate::switch_to(app, Tab::Catalog),
        Action::Queue => navigate::switch_to(app, Tab::Queue),
        Action::Budget => navigate::switch_to(app, Tab::Budget),
        Action::History => history::show(app, None),
        Action::SkillHistory => history::show_for_selection(app),
        Action::Diff => queue::toggle_diff(app),
        Action::Checks => catalog::toggle_checks(app),
        Action::NextPane | Action::PreviousPane => step_pane(app, action == Action::NextPane),
        Action::Back => back(app),
        Action::Zoom => app.is_zoomed = !app.is_zoomed,
        Action::LineNumbers => app.catalog.inverts_line_numbers ^= true,
        Action::Theme => app.theme = Theme::new(!app.theme.is_light, app.theme.depth),

        Action::FindEverywhere => prompt::open(app, Question::SearchEverywhere, Vec::new()),
        Action::Help => app.show_page(help::page(&app.keymap, &app.theme)),
        Action::Notes => app.show_page(notes::page(app)),
        Action::Opinion => opinion::ask(app),

        Action::Approve => trust::approve(app),
        Action::ApproveInto => trust::approve_into(app),
        Action::Reject => trust::reject(app),
        Action::SaveNote => trust::save_as_note(app),
        Action::Baseline => trust::trust_in_bulk(app, Request::Baseline),
        Action::Adopt => trust::trust_in_bulk(app, Request::Adopt),
        Action::AdoptLock => trust::trust_in_bulk(app, Request::AdoptLock),
        Action::Undo => trust::undo(app),
        Action::Fix => manage::fix(app),
        Action::Update => updates::ask(app),
        Action::Pair => manage::toggle_pairing(app),
        Action::Try => try_request::open(app),
        Action::ToggleEnabled => manage::toggle_enabled(app),
        Action::Move => manage::move_to_root(app),
        Action::SaveRole => manage::save_role(app),
        Action::ApplyRole => manage::apply_role(app),

        Action::Demo if app.listing.entries.is_empty() => {
            app.effects.push(Effect::End(Ending::Demo))
        }
        Action::Quit => app.effects.push(Effect::End(Ending::Quit)),
        _ => (screen.act)(app, action),
    }
}

fn step_pane(app: &mut App, is_forward: bool) {
    let panes = (screens::of(app.tab).panes)(app);
    let step = if is_forward { 1 } else { panes.len() - 1 };
    if let Some(current) = panes.iter().position(|pane| *pane == app.focus) {
        app.focus = panes[(current + step) % panes.len()];
    }
}

/// Leaves one thing at a time: the search, the zoom, the pane, and then any filter or marks.
fn back(app: &mut App) {
    if app.diff.selection.is_some() {
        app.diff.selection = None;
    } else if app.search.is_some() {
        app.search = None;
    } else if app.is_zoomed {
        app.is_zoomed = false;
    } else if app.focus != Pane::List {
        app.focus = Pane::List;
        app.catalog.marked_line = None;
    } else if !(screens::of(app.tab).back)(app) {
        app.offers_bulk_trust = false;
    }
}
