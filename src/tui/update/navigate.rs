//! Moving between tabs, panes and rows.

use super::results;
use crate::review::Tone;
use crate::tui::actions::Action;
use crate::tui::doc::diff::Spot;
use crate::tui::state::browser::Resource;
use crate::tui::state::checks::Check;
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Tab};

pub fn toggle<T: Ord>(set: &mut std::collections::BTreeSet<T>, item: T) {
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
pub fn show_checks(app: &mut App) {
    if app.tab != Tab::Catalog {
        show_in_catalog(app);
    }
    app.browser.shows_checks = app.focus != Pane::Checks;
    results::arrange_checks(app);
    app.focus = if app.browser.shows_checks {
        Pane::Checks
    } else {
        Pane::List
    };
}

pub fn show_history(app: &mut App, skill: Option<(String, String)>) {
    (app.history_of, app.history_base) = (skill, None);
    results::arrange_history(app);
    app.history.apply(Motion::Top);
    switch_to(app, Tab::History);
}

/// From the catalog to the skill's diff, and from its diff back to the catalog.
pub fn show_diff(app: &mut App) {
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

pub fn open_finding(app: &mut App) {
    let browser = &mut app.browser;
    if let (Some(finding), Some(preview)) = (browser.findings.selected().cloned(), &browser.preview)
    {
        browser.open(&preview.entry.id.clone(), &finding.file, finding.line());
        app.focus = Pane::Body;
    }
}

/// Undoes one layer of whatever narrows the view.
pub fn back(app: &mut App) {
    if app.search.take().is_some() || std::mem::take(&mut app.is_zoomed) {
        return;
    }
    match app.tab {
        _ if app.focus != Pane::List => (app.focus, app.browser.marked_line) = (Pane::List, None),
        Tab::Catalog if !app.browser.filter.is_empty() => {
            app.browser.filter.clear();
            app.browser.arrange(&app.listing);
        }
        Tab::Queue if app.picks.marks() > 0 => app.picks.clear_marks(),
        Tab::Budget if !app.spending.marked.is_empty() => app.spending.marked.clear(),
        Tab::History if app.history_base.is_some() => app.history_base = None,
        Tab::History if app.history_of.is_some() => show_history(app, None),
        _ => app.offers_baseline = false,
    }
}
