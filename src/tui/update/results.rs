//! Takes in what the workers report.

use std::collections::HashSet;
use std::sync::Arc;

use super::{dialog, pages, pick};
use crate::catalog::Entry;
use crate::error::{Code, Error, Result};
use crate::review::{Tone, history};
use crate::tui::actions::Action;
use crate::tui::doc::{self, Doc};
use crate::tui::event::{Effect, Event};
use crate::tui::state::browser::Preview;
use crate::tui::state::list::{List, Row};
use crate::tui::state::modal::Modal;
use crate::tui::state::pager::Pager;
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Progress, Survey, Tab, checks};
use crate::tui::theme::Theme;
use crate::txn::Applied;

pub fn take_in(app: &mut App, event: Event) -> Vec<Effect> {
    match event {
        Event::Surveyed(Ok(survey)) => return take_survey(app, survey),
        Event::Reread(entries) => take_reread(app, entries),
        Event::Prepared(Ok(prepared)) => return dialog::open(app, prepared),
        Event::Saved(save, is_start) => {
            return super::authoring::follow(app, *save, is_start)
                .into_iter()
                .collect();
        }
        Event::FlashEnded(save) => {
            if let Some(authoring) = app
                .authoring
                .as_mut()
                .filter(|authoring| authoring.saves == save)
            {
                authoring.is_flashing = false;
            }
        }
        Event::Measured(listing, budgets) => app.spending.take_in(listing, budgets),
        Event::Advised(answer) => super::opinion::take_in(app, answer),
        Event::StoreLocked(notice) => app.say(notice, Tone::Notice),
        Event::Elsewhere(count) => app.elsewhere = count,
        Event::Opened(key, _) if app.browser.requested.as_ref() != Some(&key) => {}
        Event::Opened(_, Ok((preview, doc))) => show_preview(app, *preview, doc),
        Event::Compared(key, _) if app.review.requested.as_ref() != Some(&key) => {}
        Event::Compared(_, Ok(compared)) => app.review.show(*compared, &app.theme),
        // The watcher is about to report the newer version, which is then asked for.
        Event::Opened(_, Err(error)) | Event::Compared(_, Err(error))
            if error.code == Code::Stale => {}
        Event::Opened(_, Err(error)) | Event::Compared(_, Err(error)) => {
            (app.browser.preview, app.review.compared) = (None, None);
            app.say(error.message, Tone::Alarm);
        }
        Event::Searched(query, hits) if hits.is_empty() => {
            app.modal = None;
            app.say(format!("No skill has \"{query}\"."), Tone::Notice);
        }
        Event::Searched(query, hits) => {
            let mut list = List::default();
            list.replace(
                hits.into_iter()
                    .map(|item| Row {
                        key: Some(String::new()),
                        item,
                    })
                    .collect(),
            );
            app.modal = Some(Modal::Hits { query, list });
        }
        Event::Applied(results, skipped) => report_applied(app, &results, &skipped),
        Event::Edited(Ok(id)) => {
            app.awaited = Some(id);
            select_awaited(app);
        }
        Event::Prepared(Err(error)) | Event::Edited(Err(error)) => fail(app, &error),
        Event::Surveyed(Err(error)) => app.watch_error = Some(error),
        Event::Background { is_light } => app.theme = Theme::new(is_light, app.theme.depth),
        Event::Input(_) => {}
    }
    Vec::new()
}

fn fail(app: &mut App, error: &Error) {
    app.modal = Some(pages::failure(error, &app.theme));
}

/// Nobody asked for this page, so it waits until nothing else is in front.
pub fn show_watch_error(app: &mut App) {
    if let Some(error) = app.watch_error.take_if(|_| app.modal.is_none()) {
        fail(app, &error);
    }
}

fn take_reread(app: &mut App, entries: Vec<Entry>) {
    for entry in entries {
        if let Some(index) = app.listing.index_of(&entry.id) {
            Arc::make_mut(&mut app.listing).entries[index] = entry;
        }
    }
    pick::drop_outdated(app);
}

fn take_survey(app: &mut App, mut survey: Survey) -> Vec<Effect> {
    let before = std::mem::replace(&mut app.listing, std::mem::take(&mut survey.listing));
    let waited = app.survey.as_ref().map(|survey| survey.waiting);
    let mut effects = Vec::new();
    let is_complete = survey.progress == Progress::Complete;
    if is_complete && (!app.is_complete() || waited != Some(survey.waiting)) {
        effects.push(Effect::Title(survey.waiting));
    }
    // What the reviewer's own edit or undo brings in is no news.
    if app.is_complete()
        && before.ledger.last_id() == app.listing.ledger.last_id()
        && app.awaited.is_none()
        && app.authoring.is_none()
    {
        let waiting = app.listing.entries.iter();
        let waiting = waiting.filter(|entry| entry.status.awaits_decision());
        let was_waiting: HashSet<&String> =
            app.queue.rows.iter().flat_map(|row| &row.key).collect();
        let arrived = waiting.filter(|entry| !was_waiting.contains(&entry.id));
        let known = app.arrivals.len();
        app.arrivals.extend(arrived.map(|entry| entry.id.clone()));
        effects.extend(
            (app.arrivals.len() > known && app.workspace.config.bell).then_some(Effect::Bell),
        );
    }
    // The first skills to be found need not be the first in the list.
    let starts_over = app.progress() == Progress::Searching && app.browser.list.is_on_first_item();
    let queue = std::mem::take(&mut survey.queue);
    app.browser.ranks = std::mem::take(&mut survey.ranks);
    app.survey = Some(survey);

    let listing = app.listing.clone();
    let is_waiting = |id: &String| {
        listing
            .entry(id)
            .is_some_and(|entry| entry.status.awaits_decision())
    };
    pick::drop_outdated(app);
    app.arrivals.retain(is_waiting);
    app.browser.arrange(&listing);
    let row = |index: usize| Row {
        key: Some(listing.entries[index].id.clone()),
        item: index,
    };
    app.queue.replace(queue.into_iter().map(row).collect());
    if starts_over {
        app.browser.list.apply(Motion::Top);
    }
    arrange_history(app);
    select_awaited(app);
    if let Some(preview) = &mut app.browser.preview
        && let Some(entry) = listing
            .entry(&preview.entry.id)
            .filter(|entry| entry.digest() == preview.entry.digest())
    {
        preview.entry = entry.clone();
        describe_preview(app);
    }
    effects
}

pub fn arrange_history(app: &mut App) {
    let decisions = history::decisions(&app.workspace, &app.listing.ledger, app.lineage());
    app.history.replace(
        decisions
            .iter()
            .map(|decision| Row {
                key: Some(decision.id.to_string()),
                item: decision.id,
            })
            .collect(),
    );
}

fn select_awaited(app: &mut App) {
    if let Some(id) = app.awaited.take_if(|id| app.listing.entry(id).is_some()) {
        app.queue.select_key(&id);
        app.browser.list.select_key(&id);
    }
}

fn show_preview(app: &mut App, mut preview: Preview, doc: Arc<Doc>) {
    // The listing may have learnt more about these bytes since they were asked for.
    if let Some(entry) = app
        .listing
        .entry(&preview.entry.id)
        .filter(|entry| entry.digest() == preview.entry.digest())
    {
        preview.entry = entry.clone();
    }
    let browser = &mut app.browser;
    let before = browser
        .preview
        .take()
        .filter(|before| before.entry.id == preview.entry.id);
    if before.is_none() {
        (
            browser.frontmatter,
            browser.resources,
            browser.findings,
            browser.checks,
        ) = Default::default();
        browser.toggled.clear();
    }
    let before = before.filter(|before| before.path == preview.path);
    if before.is_none() {
        browser.body = Pager::default();
    }
    if before.is_none_or(|before| {
        (before.entry.digest(), before.is_raw) != (preview.entry.digest(), preview.is_raw)
    }) {
        browser.blocks_seen.clear();
    }
    browser.body.replace(doc);
    if app.authoring.is_some() {
        preview.changes = Arc::default();
    }
    browser.preview = Some(preview);
    browser.arrange_resources();
    describe_preview(app);
}

fn describe_preview(app: &mut App) {
    let browser = &mut app.browser;
    let Some(preview) = &browser.preview else {
        return;
    };
    browser
        .frontmatter
        .replace(Arc::new(doc::frontmatter::render(
            &preview.entry,
            &preview.skill,
            app.authoring.is_none(),
            &app.workspace.env,
            &app.theme,
        )));
    let row = |finding: &crate::scan::Finding| Row {
        key: Some(format!(
            "{}{}{}",
            finding.id,
            finding.location(),
            finding.message
        )),
        item: finding.clone(),
    };
    browser
        .findings
        .replace(preview.entry.report.findings.iter().map(row).collect());
    arrange_checks(app);
}

/// Only while they are shown, since they take a pass over every skill.
pub fn arrange_checks(app: &mut App) {
    let browser = &mut app.browser;
    if let Some(preview) = browser.preview.as_ref().filter(|_| browser.shows_checks) {
        let rows = checks::rows(&app.workspace.env, &app.listing, &preview.entry);
        browser.checks.replace(rows);
    }
}

fn report_applied(
    app: &mut App,
    results: &[(String, Result<Applied>)],
    skipped: &[(String, String)],
) {
    let was_bulk = app.picks.marks() > 0;
    let succeeded = results.iter().map(|(_, result)| result.is_ok());
    app.picks.finish_deciding(succeeded);
    (app.modal, app.message) = (None, None);
    if app.tab != Tab::Catalog {
        (app.focus, app.is_zoomed) = (Pane::List, false);
    }
    app.history.apply(Motion::Top);
    let undo = app.keymap.key(Action::Undo).to_owned();
    match results {
        [(_, Err(error))] if skipped.is_empty() => fail(app, error),
        [(_, Ok(applied))] if applied.remarks.is_empty() && !was_bulk => {
            let rest = if skipped.is_empty() {
                String::new()
            } else {
                format!(" {} stayed in the queue.", skipped.len())
            };
            // The key steps further back, and so would not redo.
            let hint = match applied.decision.is_some() && !applied.is_undo {
                true => format!(" {undo} takes it back."),
                false => String::new(),
            };
            app.say(
                format!("Done: {}.{rest}{hint}", applied.headline),
                Tone::Plain,
            );
        }
        _ => app.modal = Some(pages::outcomes(results, skipped, &app.theme)),
    }
    app.spending.marked.clear();
}
