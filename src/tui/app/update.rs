//! `update(state, event) -> effects`. Nothing that it calls touches the disk or the terminal.

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::layout::Rect;

use super::layout::{self, Areas};
use super::{App, Effect, Ending, Event, dispatch, mouse, reload};
use crate::error::{Code, Error};
use crate::review::Tone;
use crate::tui::actions::Action;
use crate::tui::dialogs::{self, Dialog, decision, opinion, outcome, pick, try_request, updates};
use crate::tui::screens::{self, Pane, Tab, catalog, queue};
use crate::tui::theme::Theme;
use crate::tui::widgets::inside_frame;

pub fn update(app: &mut App, event: Event) -> Vec<Effect> {
    on_event(app, event);
    // Nobody asked for this page, so it waits until no other dialog is open.
    if let Some(error) = app.watch_error.take_if(|_| app.dialog.is_none()) {
        outcome::show_failure(app, &error);
    }
    queue::show_left_out(app);
    request_content(app);
    fit(app);
    std::mem::take(&mut app.effects)
}

fn on_event(app: &mut App, event: Event) {
    match event {
        Event::Input(input) => on_input(app, input),
        Event::Background { is_light } => app.theme = Theme::new(is_light, app.theme.depth),

        Event::Scanned(Ok(result)) => reload::on_scanned(app, result),
        Event::Scanned(Err(error)) => app.watch_error = Some(error),
        Event::Reread(entries) => reload::on_reread(app, entries),
        Event::WaitingElsewhere(count) => app.queue.waiting_elsewhere = count,
        Event::Saved { save, is_initial } => catalog::follow_save(app, *save, is_initial),
        Event::FlashEnded(save) => {
            if let Some(authoring) = &mut app.authoring {
                authoring.end_flash(save);
            }
        }

        Event::PreviewLoaded(key, _) if app.catalog.requested.as_ref() != Some(&key) => {}
        Event::PreviewLoaded(_, Ok((preview, doc))) => catalog::show_preview(app, *preview, doc),
        Event::DiffLoaded(key, _) if app.diff.requested.as_ref() != Some(&key) => {}
        Event::DiffLoaded(_, Ok(loaded)) => app.diff.show(*loaded, &app.read_progress, &app.theme),
        Event::PreviewLoaded(_, Err(error)) | Event::DiffLoaded(_, Err(error)) => {
            on_load_error(app, error)
        }
        Event::BudgetLoaded(listing, budgets) => app.budget.show(listing, budgets),

        Event::Searched(query, hits) => dialogs::show_search_results(app, query, hits),
        Event::Ranked(request, matches) => try_request::show_matches(app, &request, matches),
        Event::Chosen(request, choice) => try_request::show_choice(app, &request, choice),
        Event::Proposed(receipts) => pick::on_proposed(app, receipts),
        Event::Fetched(done, all) => updates::show_progress(app, done, all),
        Event::Updated(outcomes) => updates::show_outcomes(app, outcomes),
        Event::SaveFailed(error) => app.watch_error = Some(error),
        Event::ModelAnswered(answer) => opinion::show_answer(app, answer),
        Event::StoreLocked(notice) => app.notify(notice),
        Event::Prepared(Ok(prepared)) => decision::open(app, prepared),
        Event::Applied(result, skipped) => outcome::on_applied(app, &result, &skipped),
        Event::Edited(Ok(id)) => {
            app.pending_selection = Some(id);
            reload::apply_pending_selection(app);
        }
        Event::Prepared(Err(error)) | Event::Edited(Err(error)) => {
            outcome::show_failure(app, &error)
        }
    }
}

fn on_load_error(app: &mut App, error: Error) {
    // The watcher is about to report the newer version, which is then asked for.
    if error.code != Code::Stale {
        app.catalog.preview = None;
        app.diff.loaded = None;
        app.say(error.message, Tone::Alarm);
    }
}

fn on_input(app: &mut App, input: Input) {
    app.opens_on_overview &= !matches!(input, Input::Key(_) | Input::Mouse(_));
    match input {
        Input::Mouse(_) | Input::Paste(_) if layout::is_too_small(app) => {}
        Input::Key(key) if key.kind != KeyEventKind::Release => on_key(app, key),
        Input::Mouse(event) => mouse::on_mouse(app, event),
        Input::Paste(text) => dialogs::paste(app, &text),
        Input::Resize(width, height) => app.area = Rect::new(0, 0, width, height),
        _ => {}
    }
}

fn on_key(app: &mut App, key: KeyEvent) {
    match (key.code, key.modifiers) {
        (KeyCode::Char('c'), KeyModifiers::CONTROL) => app.effects.push(Effect::End(Ending::Quit)),
        (KeyCode::Char('z'), KeyModifiers::CONTROL) => app.effects.push(Effect::Suspend),
        _ if layout::is_too_small(app) => on_key_while_too_small(app, key),
        // A message that came meanwhile stays, to be read once the dialog has closed.
        _ if app.dialog.is_some() => dialogs::on_key(app, key),
        _ => {
            app.message = None;
            if let Some(action) = app.keymap.action(key) {
                dispatch::act(app, action);
            }
        }
    }
}

/// Nothing is on screen, so a key can only leave.
fn on_key_while_too_small(app: &mut App, key: KeyEvent) {
    if app.keymap.action(key) == Some(Action::Quit) {
        app.effects.push(Effect::End(Ending::Quit));
    } else if key.code == KeyCode::Esc && matches!(app.dialog, Some(Dialog::Decision(_))) {
        app.dialog = None;
    }
}

/// Asks for whatever the selection needs and has not been asked for yet.
fn request_content(app: &mut App) {
    // One screen's load cancels another's, which must then be asked for again.
    if app.tab != Tab::Catalog {
        app.catalog.requested = None;
    }
    if app.tab != Tab::Budget {
        app.budget.requested = None;
    }
    if !app.tab.has_diff() {
        app.diff.requested = None;
    }
    (screens::of(app.tab).request_content)(app);
}

/// Sizes every list and pager to the room it has.
fn fit(app: &mut App) {
    for (pane, area) in Areas::of(app).panes {
        (screens::of(app.tab).fit)(app, pane, inside_frame(area));
    }
    if let Some(dialog) = &mut app.dialog {
        dialog.fit(app.area);
    }
}

/// Called only for a state that is drawn, so that what was skipped past does not count as read.
pub fn record_drawn(app: &mut App) {
    let is_drawn = !layout::is_too_small(app);
    match &mut app.dialog {
        Some(Dialog::Decision(dialog)) => dialog.was_drawn = is_drawn,
        Some(Dialog::Update(dialog)) => dialog.was_drawn = is_drawn,
        _ => {}
    }
    if app.dialog.is_some() || !is_drawn {
        return;
    }
    let areas = Areas::of(app);
    if app.tab == Tab::Queue && areas.shows(Pane::Diff) {
        app.diff.record_read(&mut app.read_progress);
    }
    if areas.shows(Pane::Body) {
        catalog::record_read(app, areas.shows(Pane::Frontmatter));
    }
}
