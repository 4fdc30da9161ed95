//! Walks through the places that the brief points at, and then through whatever is still unread.

use crate::review::{COMMENT, Fact, Tone, leads};
use crate::tui::actions::Action;
use crate::tui::app::{App, navigate};
use crate::tui::screens::{Pane, Tab};

/// The indexes of the facts worth a stop, one for each place in the diff.
fn stops(app: &App) -> Vec<usize> {
    let Some(change) = app.diff.loaded.as_ref().map(|loaded| &loaded.change) else {
        return Vec::new();
    };
    let is_stop = |index: &usize| {
        let fact = &change.facts[*index];
        let is_first_there = change.facts[..*index]
            .iter()
            .all(|earlier| earlier.place != fact.place);
        let is_in_diff = fact
            .place
            .as_ref()
            .is_some_and(|place| change.files.iter().any(|file| file.path == place.file));
        let is_worth_it = [leads::READ, COMMENT].contains(&fact.label)
            || fact.finding.is_some()
            || matches!(fact.tone, Tone::Notice | Tone::Alarm);
        is_in_diff && is_first_there && is_worth_it
    };
    (0..change.facts.len()).filter(is_stop).collect()
}

pub fn step(app: &mut App, is_forward: bool) {
    app.focus = Pane::Diff;
    let (stops, last) = (stops(app), app.diff.lead);
    let next = match is_forward {
        true => stops.iter().position(|stop| Some(*stop) > last),
        false => stops
            .iter()
            .rposition(|stop| last.is_none_or(|last| *stop < last)),
    };
    if let Some(number) = next {
        if let Some(fact) = follow(app, stops[number]) {
            app.say(
                format!("{} of {} · {}", number + 1, stops.len(), fact.text),
                fact.tone,
            );
        }
    } else if !(is_forward
        && app.tab == Tab::Queue
        && app.diff.go_to_unread(&app.read_progress, &app.theme))
    {
        app.diff.lead = None;
        let [approve, reject] =
            [Action::Approve, Action::Reject].map(|action| app.keymap.key(action));
        match is_forward && app.tab == Tab::Queue {
            true => app.say(
                format!("That is all. {approve} approves, and {reject} rejects."),
                Tone::Plain,
            ),
            false => app.say("That is all.", Tone::Plain),
        }
    }
}

/// Goes to the place of a fact. A file that has not changed is opened in the catalog.
pub fn follow(app: &mut App, index: usize) -> Option<Fact> {
    let fact = app.diff.loaded.as_ref()?.change.facts[index].clone();
    let place = fact.place.as_ref()?;
    app.diff.lead = Some(index);
    if !app.diff.go_to(place, &app.theme) {
        let (item, path) = app.entry()?.item_with(&place.file);
        let id = item.id.clone();
        navigate::switch_to(app, Tab::Catalog);
        app.catalog.skills.reveal(&app.listing, &id);
        app.catalog.open_file(&id, path, place.line);
        app.focus = Pane::Body;
    }
    Some(fact)
}
