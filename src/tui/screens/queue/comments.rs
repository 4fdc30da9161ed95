//! Commenting on a diff, and sending the comments to whoever wrote it.

use crate::catalog::Entry;
use crate::review::{Tone, comments};
use crate::store::records::Comment;
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::app::{App, Effect, Task};
use crate::tui::dialogs::Page;
use crate::tui::dialogs::decision::{Request, trust};
use crate::tui::dialogs::prompt::{self, Question};
use crate::tui::document::diff::Part;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::Pane;

/// The item's unsent comments, if its diff is on screen.
pub fn of(app: &App, id: &str) -> Vec<Comment> {
    let is_its = app.diff.version().is_some_and(|shown| shown.id == id);
    let loaded = app.diff.loaded.as_ref().filter(|_| is_its);
    loaded
        .map(|loaded| loaded.comments.clone())
        .unwrap_or_default()
}

fn cursor(app: &App) -> Option<(String, Option<usize>)> {
    let place = app.diff.place_at(app.diff.pager.scroll.cursor);
    place
        .filter(|_| app.focus == Pane::Diff)
        .map(|(path, line)| (path.into(), line))
}

pub fn select(app: &mut App) {
    let Some((path, Some(line))) = cursor(app) else {
        return app.notify("Move to a line of the diff to start a selection.");
    };
    app.diff.selection = Some((path, line));
    let key = app.keymap.key(Action::Comment);
    app.say(
        format!("Move to the last line, and press {key}."),
        Tone::Plain,
    );
}

pub fn start(app: &mut App) {
    let (Some((path, line)), Some(entry), Some(file)) =
        (cursor(app), app.entry().cloned(), app.diff.file())
    else {
        app.focus = Pane::Diff;
        return app.notify("Move to a line, or to a file's heading, to comment on it.");
    };
    let lines = app.diff.selected_lines().map(|(_, lines)| lines);
    let blank = comments::on(&path, &file.new_text, lines, "");
    let written = of(app, &entry.id);
    let is_here = |one: &&Comment| {
        let ends_here =
            one.lines.as_ref().map(|lines| *lines.end()) == line && app.diff.selection.is_none();
        one.file == path && (one.lines == blank.lines || ends_here)
    };
    let existing = match app.diff.part() {
        Part::Comment(_, index) => written.get(*index),
        _ => written.iter().find(is_here),
    };
    let comment = existing.cloned().unwrap_or(blank);
    app.diff.selection = None;
    app.queue.typed = [(entry.id.clone(), written)].into();
    prompt::open(app, Question::Comment(Box::new(entry), comment), Vec::new());
}

/// Gives the comment at a place this text, and saves it.
pub fn set(app: &mut App, entry: &Entry, place: &Comment, text: &str) {
    let is_shown = app.diff.version().is_some_and(|shown| shown.id == entry.id);
    let mut all = app
        .queue
        .typed
        .remove(&entry.id)
        .unwrap_or_else(|| of(app, &entry.id));
    all.retain(|one| (&one.file, &one.lines) != (&place.file, &place.lines));
    if !text.trim().is_empty() {
        all.push(Comment {
            text: text.trim().into(),
            ..place.clone()
        });
        all.sort_by_key(|one| {
            (
                one.file.clone(),
                one.lines.as_ref().map(|lines| *lines.start()),
            )
        });
    }
    let save = Task::SaveComments(Box::new(entry.clone()), all.clone(), app.listing.clone());
    app.effects.push(Effect::Run(save));
    if let Some(loaded) = app.diff.loaded.as_mut().filter(|_| is_shown) {
        loaded.comments.clone_from(&all);
        app.diff.rebuild(&app.theme);
    }
    app.queue.typed.insert(entry.id.clone(), all);
}

/// Sends a proposal back. An item on disk has no proposer, so its comments are copied.
pub fn send(app: &mut App) {
    let Some(entry) = trust::selected_as_shown(app) else {
        return;
    };
    let written = of(app, &entry.id);
    if entry.proposed.is_some() {
        return app.request_decision(Request::Revise(entry, written));
    }
    if written.is_empty() {
        let key = app.keymap.key(Action::Comment);
        return app.notify(format!(
            "There is nothing to copy. {key} comments on a line of the diff."
        ));
    }
    let markdown = comments::to_paste(&app.workspace, &entry, "", &written);
    let mut doc = Doc::default();
    markdown
        .lines()
        .for_each(|line| doc.line(Text::plain(line)));
    doc.blank_line();
    let fallback = format!(
        "If your terminal did not copy it, `skillvet revise {}` prints it.",
        entry.id
    );
    doc.line(Text::of(&fallback, app.theme.muted));
    app.show_page(Page::new(
        format!("Copied {}", human::count(written.len(), "comment")),
        doc,
    ));
    app.effects.push(Effect::Copy(markdown));
}
