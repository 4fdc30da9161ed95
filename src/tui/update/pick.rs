//! Marking items, and leaving hunks out of an approval.

use std::collections::BTreeSet;

use super::navigate::toggle;
use crate::catalog::Entry;
use crate::review::{Tone, history};
use crate::text::human;
use crate::tui::doc::diff::Spot;
use crate::tui::state::picks::Dropped;
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Tab};

pub fn pick(app: &mut App, wants_all: bool) {
    match (app.tab, app.focus) {
        (Tab::Queue, _) if wants_all && app.picks.marks() > 0 => app.picks.clear_marks(),
        (Tab::Queue, _) if wants_all => {
            for entry in &app.listing.clone().entries {
                toggle_mark(app, entry);
            }
        }
        (Tab::Queue, Pane::List) => {
            if let Some(entry) = app.entry().cloned() {
                toggle_mark(app, &entry);
            }
            app.queue.apply(Motion::By(1));
        }
        (Tab::Queue, _) => {
            let Some((file, version)) = app.review.file().zip(app.review.version()) else {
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
            app.picks.toggle_left_out(version.clone(), omission);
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
    drop_outdated(app);
}

fn toggle_mark(app: &mut App, entry: &Entry) {
    if entry.status.awaits_decision() {
        app.picks.toggle_mark(app.version_shown(entry));
    }
}

/// Must follow every change to the listing.
pub fn drop_outdated(app: &mut App) {
    let Dropped { marks, left_out } = app.picks.keep_current(&app.listing);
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

/// The diff draws what the picks say, and keeps none of its own.
pub fn show_left_out(app: &mut App) {
    let version = app.review.version();
    let left_out = version.map_or_else(BTreeSet::new, |shown| app.picks.left_out_of(shown));
    if app.review.arrangement.omitted != left_out {
        app.review.arrangement.omitted = left_out;
        app.review.rebuild(&app.theme);
    }
}
