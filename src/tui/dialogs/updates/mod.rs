//! Asks which sources to fetch updates from, and says what each had.

mod state;

pub use state::UpdateDialog;

use crossterm::event::{KeyCode, KeyEvent};

use super::{Dialog, Page};
use crate::error::Result;
use crate::intake::updates::{self, Fate, Outcome};
use crate::review::Tone;
use crate::text::human;
use crate::tui::app::{App, Effect, navigate};
use crate::tui::document::{Doc, Text};
use crate::tui::screens::Tab;
use crate::tui::widgets::{Canvas, HINT_ROWS};

pub fn ask(app: &mut App) {
    if !app.is_scan_complete() || app.is_updating || app.workspace.since.is_some() {
        return app.notify("Updates cannot be fetched now.");
    }
    let mut upstreams = updates::upstreams(app.listing.entries.iter());
    if upstreams.is_empty() {
        return app.notify("No installed item has a record of where it came from.");
    }
    upstreams.sort_by_key(|one| !one.needs_consent);
    let (mut doc, theme) = (Doc::default(), &app.theme);
    doc.line(Text::plain(
        "What is newer goes into the queue. Nothing installed changes.",
    ));
    doc.blank_line();
    for upstream in &upstreams {
        let mut text = Text::bold(&upstream.name()).and(
            &format!("  {}", human::some_of(upstream.item_names(), 2)),
            theme.muted,
        );
        if upstream.needs_consent {
            text.push("  claimed or changed", theme.warning);
        }
        doc.item(Text::of("• ", theme.muted), text);
    }
    let page = Page::new(
        format!("Fetch from {}", human::count(upstreams.len(), "source")),
        doc,
    );
    app.dialog = Some(Dialog::Update(UpdateDialog {
        page,
        upstreams,
        was_drawn: false,
    }));
}

pub fn on_key(app: &mut App, mut dialog: UpdateDialog, key: KeyEvent) {
    let hosts = match key.code {
        KeyCode::Esc | KeyCode::Char('n' | 'q') => return,
        KeyCode::Char('y') if dialog.was_drawn => Vec::new(),
        KeyCode::Char('Y') if dialog.was_drawn => dialog.claimed_hosts(),
        _ => {
            if let Some(motion) = app.keymap.action(key).and_then(|action| action.motion()) {
                dialog.page.pager.scroll_view(motion);
            }
            app.dialog = Some(Dialog::Update(dialog));
            return;
        }
    };
    app.is_updating = true;
    show_progress(app, 0, dialog.upstreams.len());
    app.effects.push(Effect::Update(dialog.upstreams, hosts));
}

pub fn draw(dialog: &UpdateDialog, canvas: &mut Canvas) {
    let hints: &[_] = match dialog.claimed_hosts().is_empty() {
        true => &[("y", "fetch"), ("esc", "cancel")],
        false => &[
            ("y", "fetch, but for the claimed"),
            ("Y", "fetch all"),
            ("esc", "cancel"),
        ],
    };
    dialog.page.draw(canvas, HINT_ROWS, hints);
}

pub fn show_progress(app: &mut App, done: usize, all: usize) {
    app.say(
        format!("Fetching: {done} of {} done…", human::count(all, "source")),
        Tone::Plain,
    );
}

pub fn show_outcomes(app: &mut App, outcomes: Result<Vec<Outcome>>) {
    (app.is_updating, app.message) = (false, None);
    let outcomes = match outcomes {
        Ok(outcomes) => outcomes,
        Err(error) => return app.watch_error = Some(error),
    };
    let summary = updates::summary(&outcomes);
    let others: Vec<&Outcome> = outcomes
        .iter()
        .filter(|one| {
            !matches!(
                one.fate,
                Fate::Current | Fate::Staged | Fate::AlreadyQueued | Fate::Rejected
            )
        })
        .collect();
    if app.dialog.is_none()
        && outcomes.iter().any(|one| !one.proposals.is_empty())
        && app.tab != Tab::Queue
    {
        navigate::switch_to(app, Tab::Queue);
    }
    if others.is_empty() || app.dialog.is_some() {
        let rest =
            (!others.is_empty()).then_some(" `skillvet update` says what failed or was skipped.");
        return app.say(summary + rest.unwrap_or_default(), Tone::Plain);
    }
    let mut doc = Doc::default();
    doc.line(Text::plain(&summary));
    for same_source in others.chunk_by(|one, next| one.source == next.source) {
        doc.blank_line();
        doc.line(Text::bold(&same_source[0].source));
        for outcome in same_source {
            let text = format!(
                "{}: {}",
                human::some_of(&outcome.names, 2),
                outcome.phrase()
            );
            doc.item(Text::of("▲ ", app.theme.warning), Text::plain(&text));
        }
    }
    app.show_page(Page::new("Updates", doc));
}
