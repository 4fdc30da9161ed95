//! Marking items, and leaving hunks out of an approval.

use super::navigate::toggle;
use crate::review::change::Tone;
use crate::review::history;
use crate::tui::doc::diff::Spot;
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Tab};

pub fn pick(app: &mut App, wants_all: bool) {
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
