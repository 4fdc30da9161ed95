//! The actions that move around and change the view.

use super::{decide, modal, pages, results};
use crate::review::change::Tone;
use crate::review::history;
use crate::tui::Ending;
use crate::tui::actions::Action;
use crate::tui::doc::diff::Spot;
use crate::tui::event::Effect;
use crate::tui::state::browser::Resource;
use crate::tui::state::checks::Check;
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

fn toggle<T: Ord>(set: &mut std::collections::BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

pub fn shift(app: &mut App, pane: Pane, motion: Motion) {
    let browser = &mut app.browser;
    match (pane, app.tab) {
        (Pane::List, Tab::Catalog) => browser.list.apply(motion),
        (Pane::List, Tab::Queue) => app.queue.apply(motion),
        (Pane::List, Tab::History) => app.history.apply(motion),
        (Pane::List, Tab::Budget) => app.spending.skills.apply(motion),
        (Pane::Clients, _) => {
            app.spending.clients.apply(motion);
            app.spending.arrange();
        }
        (Pane::Checks, _) => browser.checks.apply(motion),
        (Pane::Body, _) => browser.body.slide(motion),
        (Pane::Frontmatter, _) => browser.frontmatter.slide(motion),
        (Pane::Findings, _) => browser.findings.apply(motion),
        (Pane::Diff, _) => app.review.pager.scroll.apply(motion),
        (Pane::Resources, _) => {
            browser.resources.apply(motion);
            follow_resource(app);
        }
    }
}

/// The viewer shows whichever file is selected.
pub fn follow_resource(app: &mut App) {
    let browser = &mut app.browser;
    if let (Some(Resource::File(path) | Resource::ByProduct(path)), Some(preview)) =
        (browser.resources.selected().cloned(), &browser.preview)
    {
        browser.open(&preview.entry.id.clone(), &path, None);
    }
}

pub fn switch_to(app: &mut App, tab: Tab) {
    if tab != app.tab {
        app.review.compared = None;
        // A measurement that was under way is dropped for the other tab's work.
        app.spending.requested = Default::default();
    }
    if tab == Tab::Queue && (app.tab != Tab::Queue || !app.arrivals.is_empty()) {
        app.queue.apply(Motion::Top);
        if let Some(arrival) = std::mem::take(&mut app.arrivals).last() {
            app.queue.select_key(arrival);
        }
    }
    (app.tab, app.focus, app.is_zoomed, app.search) = (tab, Pane::List, false, None);
}

fn show_in_catalog(app: &mut App) {
    let id = app.entry().map(|entry| entry.id.clone());
    switch_to(app, Tab::Catalog);
    id.into_iter().for_each(|id| reveal(app, &id));
}

/// Opens the pane and moves to it, or from inside, closes it.
fn show_checks(app: &mut App) {
    if app.tab != Tab::Catalog {
        show_in_catalog(app);
    }
    app.browser.shows_checks = app.focus != Pane::Checks;
    super::results::arrange_checks(app);
    app.focus = if app.browser.shows_checks {
        Pane::Checks
    } else {
        Pane::List
    };
}

fn show_history(app: &mut App, skill: Option<(String, String)>) {
    (app.history_of, app.history_base) = (skill, None);
    results::arrange_history(app);
    app.history.apply(Motion::Top);
    switch_to(app, Tab::History);
}

/// From the catalog to the skill's diff, and from its diff back to the catalog.
fn show_diff(app: &mut App) {
    let Some(entry) = app.entry().cloned() else {
        return;
    };
    if app.tab == Tab::Queue {
        show_in_catalog(app);
    } else if entry.status.awaits_decision() {
        switch_to(app, Tab::Queue);
        app.queue.select_key(&entry.id);
        app.focus = Pane::Diff;
    } else {
        app.say(
            format!(
                "{} has no change to review. {} shows its history.",
                entry.name(),
                app.keymap.key(Action::SkillHistory)
            ),
            Tone::Plain,
        );
    }
}

/// Selects a skill in the catalog, dropping the filter if that hides it.
pub fn reveal(app: &mut App, id: &str) {
    if !app.browser.list.select_key(id) {
        app.browser.filter.clear();
        app.browser.arrange(&app.listing);
        app.browser.list.select_key(id);
    }
}

pub fn open(app: &mut App) {
    match app.focus {
        Pane::List if app.tab == Tab::Budget => show_in_catalog(app),
        Pane::List => app.focus = app.panes()[1],
        Pane::Clients => app.focus = Pane::List,
        Pane::Checks => {
            let browser = &mut app.browser;
            if let (Some(Check::Tick(tick)), Some(preview)) =
                (browser.checks.selected(), &browser.preview)
                && let (Some((file, line)), id) = (tick.evidence.clone(), preview.entry.id.clone())
            {
                browser.open(&id, &file, Some(line));
                app.focus = Pane::Body;
            }
        }
        Pane::Resources => match app.browser.resources.selected().cloned() {
            Some(Resource::Folder { path, .. }) => {
                toggle(&mut app.browser.toggled, path);
                app.browser.arrange_resources();
            }
            _ => {
                follow_resource(app);
                app.focus = Pane::Body;
            }
        },
        Pane::Findings => open_finding(app),
        Pane::Diff => {
            let path = app
                .review
                .file()
                .map(|file| file.path.clone())
                .unwrap_or_default();
            match app.review.spot().clone() {
                Spot::Gap(_, lines) => app.review.arrangement.revealed.push((path, lines)),
                Spot::Folded(_) => toggle(&mut app.review.arrangement.unfolded, path),
                Spot::Dependencies(folder) => toggle(&mut app.review.arrangement.unfolded, folder),
                _ => return,
            }
            app.review.rebuild(&app.theme);
        }
        Pane::Body | Pane::Frontmatter => {}
    }
}

fn open_finding(app: &mut App) {
    let browser = &mut app.browser;
    if let (Some(finding), Some(preview)) = (browser.findings.selected().cloned(), &browser.preview)
    {
        browser.open(&preview.entry.id.clone(), &finding.file, finding.line());
        app.focus = Pane::Body;
    }
}

/// Undoes one layer of whatever narrows the view.
fn back(app: &mut App) {
    if app.search.take().is_some() || std::mem::take(&mut app.is_zoomed) {
        return;
    }
    match app.tab {
        _ if app.focus != Pane::List => (app.focus, app.browser.marked_line) = (Pane::List, None),
        Tab::Catalog if !app.browser.filter.is_empty() => {
            app.browser.filter.clear();
            app.browser.arrange(&app.listing);
        }
        Tab::Queue if !app.marked.is_empty() => app.marked.clear(),
        Tab::Budget if !app.spending.marked.is_empty() => app.spending.marked.clear(),
        Tab::History if app.history_base.is_some() => app.history_base = None,
        Tab::History if app.history_of.is_some() => show_history(app, None),
        _ => app.offers_baseline = false,
    }
}

pub fn next_match(app: &mut App, is_forward: bool) {
    let is_found = match (app.search.clone(), app.tab) {
        (Some(pattern), Tab::Catalog) => app
            .browser
            .body
            .seek(is_forward, |pager, row| pager.matches(row, &pattern)),
        (Some(pattern), _) => app
            .review
            .pager
            .seek(is_forward, |pager, row| pager.matches(row, &pattern)),
        (None, Tab::Catalog) => {
            let findings = &mut app.browser.findings;
            let (count, cursor) = (findings.rows.len(), findings.scroll.cursor);
            if app.browser.chosen.is_some() && count > 0 {
                findings
                    .scroll
                    .select((cursor + if is_forward { 1 } else { count - 1 }) % count);
            }
            open_finding(app);
            count > 0
        }
        (None, _) => {
            app.focus = Pane::Diff;
            app.review
                .seek(is_forward, |spot, _| matches!(spot, Spot::Finding(..)))
        }
    };
    if !is_found {
        app.say(
            if app.search.is_some() {
                "No match here."
            } else {
                "No findings here."
            },
            Tone::Notice,
        );
    }
}

fn jump(app: &mut App, action: Action) {
    let is_forward = matches!(action, Action::NextFile | Action::NextHunk);
    if !app.tab.has_diff() {
        return shift(
            app,
            if app.tab == Tab::Budget {
                Pane::Clients
            } else {
                Pane::Resources
            },
            Motion::By(if is_forward { 1 } else { -1 }),
        );
    }
    app.focus = Pane::Diff;
    let hunk_of = |spot: &Spot| {
        if let Spot::Line { file, hunk, .. } = spot {
            Some((*file, *hunk))
        } else {
            None
        }
    };
    app.review.seek(is_forward, |spot, before| match action {
        Action::NextFile | Action::PreviousFile => {
            matches!(spot, Spot::Header(_) | Spot::Dependencies(_))
        }
        _ => hunk_of(spot).is_some_and(|hunk| {
            hunk.1.is_some() && before.iter().rev().find_map(hunk_of) != Some(hunk)
        }),
    });
}

fn pick(app: &mut App, wants_all: bool) {
    match (app.tab, app.focus) {
        (Tab::Queue, _) if wants_all => {
            let waiting = app
                .listing
                .entries
                .iter()
                .filter(|entry| entry.status.awaits_decision());
            app.marked = if app.marked.is_empty() {
                waiting.map(|entry| entry.id.clone()).collect()
            } else {
                Default::default()
            };
        }
        (Tab::Queue, Pane::List) => {
            app.queue
                .key()
                .map(String::from)
                .into_iter()
                .for_each(|id| toggle(&mut app.marked, id));
            app.queue.apply(Motion::By(1));
        }
        (Tab::Queue, _) => {
            let Some(file) = app.review.file() else {
                return app.say(
                    "Move to a hunk, or to a file's heading, to leave it out.",
                    Tone::Notice,
                );
            };
            let hunk = match app.review.spot() {
                Spot::Line {
                    hunk: Some(hunk), ..
                } if file.can_split() => Some(*hunk),
                Spot::Line { hunk: None, .. } | Spot::Gap(..) | Spot::Finding(..) => {
                    return app.say(
                        "Move to a changed line, or to the file's heading, to leave it out.",
                        Tone::Notice,
                    );
                }
                _ => None,
            };
            let omission = (file.path.clone(), hunk);
            toggle(&mut app.review.arrangement.omitted, omission);
            app.review.rebuild(&app.theme);
        }
        (Tab::History, _) => {
            let version = app
                .decision()
                .and_then(|decision| history::action_on(decision, app.lineage())?.subject());
            app.history_base = version.filter(|version| Some(*version) != app.history_base);
        }
        (Tab::Budget, _) if wants_all => {
            let spending = &mut app.spending;
            let all = spending
                .skills
                .rows
                .iter()
                .map(|row| spending.listing.entries[row.item.0].name().into());
            spending.marked = all.filter(|_| spending.marked.is_empty()).collect();
        }
        (Tab::Budget, _) => {
            let name = app.entry().map(|entry| entry.name().to_owned());
            name.into_iter()
                .for_each(|name| toggle(&mut app.spending.marked, name));
            app.spending.skills.apply(Motion::By(1));
        }
        (Tab::Catalog, _) => app.browser.body.slide(Motion::Pages(1)),
    }
}
