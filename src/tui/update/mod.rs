//! `update(state, event) -> effects`. Nothing here touches the disk or the terminal.

mod authoring;
mod curate;
mod decide;
mod dialog;
mod dispatch;
mod modal;
mod mouse;
mod navigate;
mod opinion;
mod pages;
mod pick;
mod results;
mod seek;

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::layout::Rect;

use super::actions::Action;
use super::event::{Effect, Event};
use super::layout::{self, Areas};
use super::state::browser::FileKey;
use super::state::modal::Modal;
use super::state::review::{ReviewKey, Subject, Version};
use super::state::{App, Pane, Tab};
use super::{Ending, view};
use crate::catalog::Entry;

pub fn update(app: &mut App, event: Event) -> Vec<Effect> {
    let is_blind = layout::is_too_small(app);
    let mut effects = match event {
        Event::Input(Input::Mouse(_) | Input::Paste(_)) if is_blind => Vec::new(),
        Event::Input(Input::Key(key)) if key.kind != KeyEventKind::Release => on_key(app, key),
        Event::Input(Input::Mouse(click)) => mouse::on_mouse(app, click),
        // Pasted text goes into a text field or nowhere; it never acts as keys.
        Event::Input(Input::Paste(text)) => modal::paste(app, &text),
        Event::Input(Input::Resize(width, height)) => {
            app.screen = Rect::new(0, 0, width, height);
            Vec::new()
        }
        Event::Input(_) => Vec::new(),
        result => results::take_in(app, result),
    };
    results::show_watch_error(app);
    pick::show_left_out(app);
    effects.extend(request_content(app));
    fit(app);
    effects
}

fn on_key(app: &mut App, key: KeyEvent) -> Vec<Effect> {
    match (key.code, key.modifiers) {
        (KeyCode::Char('c'), KeyModifiers::CONTROL) => return vec![Effect::End(Ending::Quit)],
        (KeyCode::Char('z'), KeyModifiers::CONTROL) => return vec![Effect::Suspend],
        _ if layout::is_too_small(app) => return on_key_while_too_small(app, key),
        _ => {}
    }
    // News that came meanwhile stays, to be read once the way is clear.
    if app.modal.is_some() {
        return modal::on_key(app, key);
    }
    app.message = None;
    app.keymap
        .action(key)
        .and_then(|action| dispatch::act(app, action))
        .into_iter()
        .collect()
}

/// Nothing is on screen, so a key can only leave.
fn on_key_while_too_small(app: &mut App, key: KeyEvent) -> Vec<Effect> {
    if app.keymap.action(key) == Some(Action::Quit) {
        return vec![Effect::End(Ending::Quit)];
    }
    if key.code == KeyCode::Esc && matches!(app.modal, Some(Modal::Dialog(_))) {
        app.modal = None;
    }
    Vec::new()
}

/// Asks for whatever the selection needs and has not been asked for yet.
fn request_content(app: &mut App) -> Option<Effect> {
    let is_light = app.theme.is_light;
    if app.tab == Tab::Budget {
        (app.review.requested, app.browser.requested) = (None, None);
        let asked = std::mem::replace(&mut app.spending.requested, app.listing.clone());
        return (!std::sync::Arc::ptr_eq(&asked, &app.listing))
            .then(|| Effect::Measure(app.listing.clone()));
    }
    if app.tab == Tab::Catalog {
        app.review.requested = None;
        let Some(entry) = app.entry().cloned() else {
            (app.browser.preview, app.browser.requested) = (None, None);
            return None;
        };
        let browser = &mut app.browser;
        if browser.chosen.take_if(|(id, _)| *id != entry.id).is_some() {
            browser.marked_line = None;
        }
        let path = browser.chosen.as_ref().map(|(_, path)| path.clone());
        let key = FileKey {
            id: entry.id.clone(),
            digest: entry.digest(),
            path,
            is_raw: browser.prefers_raw || browser.marked_line.is_some(),
            is_light,
        };
        return (browser.requested.replace(key.clone()).as_ref() != Some(&key))
            .then(|| Effect::Open(key, Box::new(entry), app.theme.clone()));
    }
    app.browser.requested = None;
    let of_decision = || {
        Some(Subject::Decision {
            id: app.decision()?.id,
            lineage: app.lineage().map(String::from),
            base: app.history_base,
        })
    };
    let findings = app
        .entry()
        .into_iter()
        .flat_map(|entry| &entry.report.findings);
    let version = app.entry().map(Version::of);
    let key = ReviewKey {
        subject: version.map(Subject::Item).or_else(of_decision)?,
        on_disk: app.entry().and_then(Entry::on_disk),
        last_decision: app.listing.ledger.last_id(),
        finding_ids: findings.map(|finding| finding.id.clone()).collect(),
        is_light,
    };
    (app.review.requested.replace(key.clone()).as_ref() != Some(&key))
        .then(|| Effect::Compare(key, app.listing.clone(), app.theme.clone()))
}

/// Sizes every list and pager to the room it has.
fn fit(app: &mut App) {
    let areas = Areas::of(app);
    for (pane, area) in &areas.panes {
        let inside = layout::inside(*area);
        let (width, height) = (usize::from(inside.width), usize::from(inside.height));
        match (pane, app.tab) {
            (Pane::List, Tab::Catalog) => app.browser.list.fit(height),
            (Pane::List, Tab::Queue) => app.queue.fit(height / areas.rows_per_item()),
            (Pane::List, Tab::History) => app.history.fit(height / areas.rows_per_item()),
            (Pane::List, Tab::Budget) => app.spending.skills.fit(height),
            (Pane::Clients, _) => app
                .spending
                .clients
                .fit(height.saturating_sub(view::budget::DETAIL_ROWS)),
            (Pane::Checks, _) => app
                .browser
                .checks
                .fit(height - view::checks::detail_rows(app, inside)),
            (Pane::Resources, _) => app.browser.resources.fit(height),
            (Pane::Findings, _) => app.browser.findings.fit(
                (height - view::panes::detail_rows(app, inside))
                    / view::panes::rows_per_finding(inside),
            ),
            (Pane::Frontmatter, _) => app.browser.frontmatter.fit(width.saturating_sub(2), height),
            (Pane::Body, _) => app.browser.body.fit(
                width.saturating_sub(view::panes::gutter_width(app) + 1),
                height,
            ),
            (Pane::Diff, _) => app.review.pager.fit(width.saturating_sub(2), height),
        }
    }
    let browser = &mut app.browser;
    let is_open = browser
        .preview
        .as_ref()
        .zip(browser.chosen.as_ref())
        .is_some_and(|(shown, (id, path))| {
            let is_latest = browser
                .requested
                .as_ref()
                .is_some_and(|key| key.digest == shown.entry.digest());
            is_latest && shown.is_raw && (&shown.entry.id, &shown.path) == (id, path)
        });
    if let Some(line) = browser
        .marked_line
        .filter(|_| browser.must_scroll_to_mark && is_open && areas.inside(Pane::Body).is_some())
    {
        browser.body.jump_to_line(line);
        browser.must_scroll_to_mark = false;
    }

    let screen = app.screen;
    let extra = app.modal.as_ref().map_or(0, view::modal::control_rows);
    let room = |rows: usize| {
        usize::from(layout::inside(layout::modal(screen, rows + extra)).height)
            .saturating_sub(extra)
    };
    let pager = match &mut app.modal {
        Some(Modal::Page { pager, .. }) => pager,
        Some(Modal::Dialog(dialog)) => &mut dialog.pager,
        Some(Modal::Hits { list, .. }) => return list.fit(room(list.rows.len())),
        _ => return,
    };
    let width = usize::from(layout::modal_width(screen)).saturating_sub(4);
    pager.fit(width, pager.scroll.height);
    pager.fit(width, room(pager.length()));
}

/// Called only for a state that is drawn, so that what was skipped past does not count as seen.
pub fn note_seen(app: &mut App) {
    let is_drawn = !layout::is_too_small(app);
    if let Some(Modal::Dialog(dialog)) = &mut app.modal {
        dialog.was_drawn = is_drawn;
    }
    if app.modal.is_some() || !is_drawn {
        return;
    }
    let areas = Areas::of(app);
    if app.tab == Tab::Queue && areas.inside(Pane::Diff).is_some() {
        app.review.note_seen(&mut app.seen);
    }
    let browser = &mut app.browser;
    let Some(preview) = browser
        .preview
        .as_ref()
        .filter(|_| areas.inside(Pane::Body).is_some())
    else {
        return;
    };
    browser.blocks_seen.extend(browser.body.note_shown());
    // The rendered main file leaves its frontmatter to another pane.
    let fields = &browser.frontmatter.scroll;
    let has_fields_in_view = areas.inside(Pane::Frontmatter).is_some()
        && fields.top == 0
        && fields.length <= fields.height;
    let is_whole = preview.is_raw || preview.path != preview.skill.main_file || has_fields_in_view;
    if is_whole && browser.blocks_seen.len() >= browser.body.doc.blocks.len() {
        app.seen
            .whole_files
            .extend(preview.snapshot.file(&preview.path).map(|file| file.hash));
    }
}
