//! What each action does.

use super::navigate::{back, open, shift, show_checks, show_diff, show_history, switch_to, toggle};
use super::pick::pick;
use super::seek::{jump, next_match};
use super::{decide, modal, pages};
use crate::tui::Ending;
use crate::tui::actions::Action;
use crate::tui::event::Effect;
use crate::tui::state::modal::Purpose;
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Tab};
use crate::tui::theme::Theme;

pub fn motion_of(action: Action) -> Option<Motion> {
    Some(match action {
        Action::Down => Motion::By(1),
        Action::Up => Motion::By(-1),
        Action::PageDown => Motion::Pages(1),
        Action::PageUp => Motion::Pages(-1),
        Action::Top => Motion::Top,
        Action::Bottom => Motion::Bottom,
        _ => return None,
    })
}

pub fn act(app: &mut App, action: Action) -> Option<Effect> {
    if let Some(motion) = motion_of(action) {
        let pages_the_diff =
            app.tab.has_diff() && !app.is_zoomed && matches!(motion, Motion::Pages(_));
        shift(
            app,
            if pages_the_diff {
                Pane::Diff
            } else {
                app.focus
            },
            motion,
        );
        return None;
    }
    match action {
        // The budget has no file to search or lay out.
        Action::Find
        | Action::NextMatch
        | Action::PreviousMatch
        | Action::ToggleView
        | Action::Expand
        | Action::Explain
        | Action::Accept
        | Action::MarkState
            if app.tab == Tab::Budget => {}
        Action::Budget => switch_to(app, Tab::Budget),
        Action::Opinion => return super::opinion::ask(app),
        Action::Checks => show_checks(app),
        Action::Fix | Action::Switch | Action::Move | Action::SaveRole | Action::Role => {
            return super::curate::act(app, action);
        }
        Action::Quit => return Some(Effect::End(Ending::Quit)),
        Action::Demo => {
            return app
                .listing
                .entries
                .is_empty()
                .then_some(Effect::End(Ending::Demo));
        }
        Action::Catalog => switch_to(app, Tab::Catalog),
        Action::Queue => switch_to(app, Tab::Queue),
        Action::History => show_history(app, None),
        Action::SkillHistory => {
            let of_decision = || {
                app.decision()?
                    .actions
                    .first()
                    .map(|action| (action.identity.lineage.clone(), action.name.clone()))
            };
            let skill = app
                .entry()
                .map(|entry| (entry.identity.lineage.clone(), entry.name().into()))
                .or_else(of_decision)?;
            show_history(app, Some(skill));
        }
        Action::Diff => show_diff(app),
        Action::NextPane | Action::PreviousPane => {
            let panes = app.panes();
            let step = if action == Action::NextPane {
                1
            } else {
                panes.len() - 1
            };
            app.focus =
                panes[(panes.iter().position(|pane| *pane == app.focus)? + step) % panes.len()];
        }
        Action::Open => open(app),
        Action::Back => back(app),
        Action::Zoom => app.is_zoomed = !app.is_zoomed,
        Action::Find if app.tab == Tab::Catalog && app.focus == Pane::List => {
            modal::prompt(app, Purpose::Filter, Vec::new())
        }
        Action::Find => {
            app.focus = if app.tab == Tab::Catalog {
                Pane::Body
            } else {
                Pane::Diff
            };
            modal::prompt(app, Purpose::Search, Vec::new());
        }
        Action::FindEverywhere => modal::prompt(app, Purpose::SearchEverywhere, Vec::new()),
        Action::NextMatch | Action::PreviousMatch => next_match(app, action == Action::NextMatch),
        Action::Sort if app.tab == Tab::Catalog => {
            app.browser.order = app.browser.order.next();
            app.browser.arrange_from_top(&app.listing);
        }
        Action::ToggleView if app.tab == Tab::Catalog => {
            app.browser.prefers_raw =
                app.browser.marked_line.take().is_none() && !app.browser.prefers_raw;
        }
        Action::ToggleView => {
            app.review.arrangement.is_side_by_side ^= true;
            app.review.rebuild(&app.theme);
        }
        Action::LineNumbers => app.browser.shows_numbers ^= true,
        Action::Theme => app.theme = Theme::new(!app.theme.is_light, app.theme.depth),
        Action::Help => app.modal = Some(pages::help(&app.keymap, &app.theme)),
        Action::Notes => app.modal = Some(pages::notes(app)),
        Action::Explain => app.modal = Some(pages::rule(&decide::finding(app)?, app)?),
        Action::NextFile | Action::PreviousFile | Action::NextHunk | Action::PreviousHunk => {
            jump(app, action)
        }
        Action::Expand if app.tab != Tab::Catalog => {
            let path = app.review.file()?.path.clone();
            toggle(&mut app.review.arrangement.unfolded, path);
            app.review.rebuild(&app.theme);
        }
        Action::Pick | Action::PickAll => pick(app, action == Action::PickAll),
        _ => return decide::act(app, action),
    }
    None
}
