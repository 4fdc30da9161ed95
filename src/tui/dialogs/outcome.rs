//! How a decision came out: a message if it went well, and otherwise a page.

use super::Page;
use crate::error::{Code, Error, Result};
use crate::review::Tone;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::{Pane, Tab};
use crate::tui::widgets::Motion;
use crate::txn::Applied;

pub fn on_applied(app: &mut App, result: &Result<Applied>, skipped: &[(String, String)]) {
    app.queue.picks.finish_deciding(result.is_ok());
    app.budget.marked_names.clear();
    app.history.list.apply(Motion::Top);
    app.dialog = None;
    app.message = None;
    if app.tab != Tab::Catalog {
        app.focus = Pane::List;
        app.is_zoomed = false;
    }
    match result {
        Err(error) => show_failure(app, error),
        Ok(applied) if applied.remarks.is_empty() => say_done(app, applied, skipped.len()),
        Ok(applied) => show_list(app, Some(applied), skipped),
    }
}

fn say_done(app: &mut App, applied: &Applied, skipped: usize) {
    let mut message = format!("Done: {}.", applied.headline);
    if skipped > 0 {
        message += &format!(" {skipped} stayed in the queue.");
    }
    // After an undo, the key steps further back, and so would not redo.
    if applied.decision.is_some() && !applied.is_undo {
        message += &format!(" {} takes it back.", app.keymap.key(Action::Undo));
    }
    app.say(message, Tone::Plain);
}

pub fn show_failure(app: &mut App, error: &Error) {
    let title = match error.code {
        Code::Io | Code::Store => "That failed",
        _ => "Nothing was changed",
    };
    let mut doc = Doc::default();
    doc.line(Text::of(&format!("{}.", error.message), app.theme.warning));
    app.show_page(Page::new(title, doc));
}

/// What was skipped comes before what was done.
pub fn show_list(app: &mut App, done: Option<&Applied>, skipped: &[(String, String)]) {
    let (mut doc, theme) = (Doc::default(), &app.theme);
    let mut add = |sign, style, text: String| doc.item(Text::of(sign, style), Text::plain(&text));
    for (name, why) in skipped {
        add("▲ ", theme.warning, format!("skipped {name}: {why}."));
    }
    if let Some(applied) = done {
        add(
            "✓ ",
            theme.good,
            format!("{}. {}", applied.headline, applied.remarks.join(" ")),
        );
    }
    app.show_page(Page::new(
        if done.is_some() {
            "Done"
        } else {
            "Nothing was decided"
        },
        doc,
    ));
}
