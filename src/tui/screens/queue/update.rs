//! What keys and the mouse do in the queue.

use std::collections::BTreeSet;

use ratatui::layout::Rect;

use super::picks::ClearedPicks;
use super::{Version, comments};
use crate::catalog::Entry;
use crate::diff::Line;
use crate::item::ItemKind;
use crate::review::Tone;
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::app::{App, navigate};
use crate::tui::dialogs::decision::{manage, trust};
use crate::tui::dialogs::prompt::{self, Question};
use crate::tui::document::diff::Part;
use crate::tui::screens::diff_pane::{self, Subject};
use crate::tui::screens::{Pane, Tab};
use crate::tui::widgets::{Motion, card_height, toggle};

pub fn act(app: &mut App, action: Action) {
    let path = app.diff.file().map(|file| file.path.clone());
    match (action, app.diff.part()) {
        (Action::Pick | Action::PickAll, _) => pick(app, action),
        (Action::Expand, _) if app.focus == Pane::List && selected_group(app).is_some() => {
            let group = selected_group(app)
                .map(|group| group.id.clone())
                .unwrap_or_default();
            app.queue.toggle_parts(&app.listing, &group);
        }
        (Action::Find, _) if app.focus == Pane::List => {
            prompt::open(app, Question::Filter, Vec::new())
        }
        (Action::Compare, _) => toggle_comparison(app),
        (Action::Comment, _) => comments::start(app),
        (Action::Select, _) => comments::select(app),
        (Action::Revise, _) => comments::send(app),
        (Action::Accept, _) => trust::accept(app, app.diff.finding().cloned()),
        (Action::MarkState, Part::FoldedDependencies(folder)) => {
            manage::mark_state(app, Some(folder.clone()))
        }
        (Action::MarkState, _) => manage::mark_state(app, path),
        (Action::Edit, Part::Line(_, line)) => app.edit(path, line.new.map(|index| index + 1)),
        (Action::Edit, _) => app.edit(path, None),
        _ => diff_pane::act(app, action),
    }
}

fn toggle_comparison(app: &mut App) {
    let has_lookalike = app
        .diff
        .loaded
        .as_ref()
        .is_some_and(|loaded| loaded.lookalike.is_some() || loaded.has_rounds);
    match app.diff.version().filter(|_| has_lookalike) {
        Some(_) if !app.diff.options.left_out.is_empty() => {
            app.notify("First take back what you left out.")
        }
        Some(version) => toggle(&mut app.queue.compared, version.id.clone()),
        None => app.notify("No trusted skill is nearly the same as this one."),
    }
}

/// The selected group, or the one that the selected item is part of.
pub fn selected_group(app: &App) -> Option<&Entry> {
    let entry = app.entry()?;
    app.listing
        .group_of(entry)
        .or(entry.is_group().then_some(entry))
}

/// From another screen to the selected skill's diff, and from its diff back to the catalog.
pub fn toggle_diff(app: &mut App) {
    let Some(entry) = app.entry().cloned() else {
        return;
    };
    if app.tab == Tab::Queue {
        navigate::show_in_catalog(app);
    } else if entry.is_waiting() {
        navigate::switch_to(app, Tab::Queue);
        app.queue.reveal(&app.listing, &entry.id);
        app.focus = Pane::Diff;
    } else {
        let (name, key) = (entry.name(), app.keymap.key(Action::SkillHistory));
        let message = format!("{name} has no change to review. {key} shows its history.");
        app.say(message, Tone::Plain);
    }
}

fn pick(app: &mut App, action: Action) {
    if action == Action::PickAll {
        toggle_all_marks(app);
    } else if app.focus == Pane::List {
        if let Some(entry) = app.entry().cloned() {
            toggle_mark(app, &entry);
        }
        app.queue.list.apply(Motion::By(1));
    } else {
        toggle_left_out(app);
    }
    drop_outdated_picks(app);
}

fn toggle_all_marks(app: &mut App) {
    if app.queue.picks.mark_count() > 0 {
        return app.queue.picks.clear_marks();
    }
    let listing = app.listing.clone();
    for entry in Vec::from_iter(app.queue.shown(&listing)) {
        toggle_mark(app, entry);
    }
}

fn toggle_mark(app: &mut App, entry: &Entry) {
    if entry.is_waiting() {
        app.queue.picks.toggle_mark(app.version_shown(entry));
    }
}

fn toggle_left_out(app: &mut App) {
    let Some((file, version)) = app.diff.file().zip(app.diff.version()) else {
        return app.notify("Move to a hunk, or to a file's heading, to leave it out.");
    };
    if app
        .entry()
        .is_some_and(|entry| entry.kind() == ItemKind::Plugin)
    {
        let key = app.keymap.key(Action::Expand);
        return app.notify(format!(
            "A plugin is not rewritten. In the list, {key} shows its parts to decide on."
        ));
    }
    if app
        .diff
        .loaded
        .as_ref()
        .is_some_and(|loaded| loaded.is_compared)
    {
        let key = app.keymap.key(Action::Compare);
        return app.notify(format!(
            "To leave something out, first show it whole with {key}."
        ));
    }
    let hunk = match app.diff.part() {
        Part::Line(_, Line { hunk: None, .. })
        | Part::FoldedLines(..)
        | Part::Finding(..)
        | Part::Comment(..) => {
            let advice = "Move to a changed line, or to the file's heading, to leave it out.";
            return app.notify(advice);
        }
        Part::Line(_, line) if file.can_split() => line.hunk,
        _ => None,
    };
    let omission = (file.path.clone(), hunk);
    app.queue.picks.toggle_left_out(version.clone(), omission);
}

/// Call this after every change to the listing.
pub fn drop_outdated_picks(app: &mut App) {
    let ClearedPicks { marks, left_out } = app.queue.picks.keep_current(&app.listing);
    let loss = match (marks.is_empty(), left_out.is_empty()) {
        (true, true) => return,
        (false, true) => "no longer marked",
        (true, false) => "nothing is left out now",
        (false, false) => "marks and picks are dropped",
    };
    let names: BTreeSet<&String> = marks.iter().chain(&left_out).collect();
    let names = human::some_of(names, 2);
    app.say(format!("{names} changed: {loss}."), Tone::Alarm);
}

/// Copies the left-out hunks into the diff pane, so that the two cannot disagree.
pub fn show_left_out(app: &mut App) {
    let version = app.diff.version();
    let left_out = version.map_or_else(BTreeSet::new, |shown| app.queue.picks.left_out_of(shown));
    if app.diff.options.left_out != left_out {
        app.diff.options.left_out = left_out;
        app.diff.rebuild(&app.theme);
    }
}

pub fn back(app: &mut App) -> bool {
    let had_marks = app.queue.picks.mark_count() > 0;
    let was_filtered = !app.queue.filter.is_empty();
    match had_marks {
        true => app.queue.picks.clear_marks(),
        false => app.queue.set_filter(&app.listing, ""),
    }
    had_marks || was_filtered
}

pub fn scroll(app: &mut App, pane: Pane, motion: Motion) {
    match pane {
        Pane::Diff => app.diff.pager.scroll.apply(motion),
        Pane::Files => diff_pane::files::scroll(app, motion),
        _ => app.queue.list.apply(motion),
    }
}

pub fn click(app: &mut App, inside: Rect, row: usize) {
    match app.focus {
        Pane::Diff => diff_pane::click(app, row),
        Pane::Files if app.diff.files.click(row) => diff_pane::files::open_selected(app),
        Pane::Files => {}
        _ => _ = app.queue.list.click(row / card_height(inside)),
    }
}

pub fn request_content(app: &mut App) {
    match app.entry().map(Version::of) {
        Some(version) => diff_pane::request(app, Subject::Item(version)),
        None => app.diff = Default::default(),
    }
}
