//! Hands keys and pasted text to the open dialog.

use crossterm::event::{KeyCode, KeyEvent};

use super::{Dialog, SearchResults, decision, pick, prompt, try_request, updates};
use crate::catalog::search::{self, Hit};
use crate::tui::actions::Action;
use crate::tui::app::{App, navigate};
use crate::tui::screens::{Pane, Tab};

const MAX_PASTED_CHARACTERS: usize = 2000;

/// The dialog is taken out of the app, so it closes unless its handler puts it back.
pub fn on_key(app: &mut App, key: KeyEvent) {
    let Some(dialog) = app.dialog.take() else {
        return;
    };
    match (dialog, app.keymap.action(key)) {
        (Dialog::Decision(dialog), _) => decision::on_key(app, dialog, key),
        (Dialog::Prompt(prompt), _) => prompt::on_key(app, prompt, key),
        (Dialog::Try(dialog), _) => try_request::on_key(app, dialog, key),
        (Dialog::Pick(picker), _) => pick::on_key(app, picker, key),
        (Dialog::Update(dialog), _) => updates::on_key(app, dialog, key),
        (Dialog::Waiting(mut held), _) => {
            held.push(key);
            app.dialog = Some(Dialog::Waiting(held));
        }
        (Dialog::SearchResults(results), Some(Action::Open)) => open_search_result(app, results),
        (Dialog::Page(_), Some(Action::Open | Action::Help)) => {}
        (_, Some(Action::Back | Action::Quit)) => {}
        _ if key.code == KeyCode::Esc => {}
        (mut dialog, action) => {
            if let Some(motion) = action.and_then(Action::motion) {
                dialog.scroll(motion);
            }
            app.dialog = Some(dialog);
        }
    }
}

/// Pasted text goes into a text field or nowhere. It never acts as keys, nor confirms anything.
pub fn paste(app: &mut App, text: &str) {
    let takes_text = match &app.dialog {
        Some(Dialog::Decision(dialog)) => dialog.takes_reason(),
        dialog => matches!(dialog, Some(Dialog::Prompt(_) | Dialog::Try(_))),
    };
    if takes_text {
        let printable = text.chars().filter(|character| !character.is_control());
        for character in printable.take(MAX_PASTED_CHARACTERS) {
            on_key(app, KeyCode::Char(character).into());
        }
    }
}

pub fn show_search_results(app: &mut App, query: String, hits: Vec<Hit>) {
    if hits.is_empty() {
        app.dialog = None;
        app.notify(format!("No skill has \"{query}\"."));
    } else {
        app.dialog = Some(Dialog::SearchResults(SearchResults::new(query, hits)));
    }
}

fn open_search_result(app: &mut App, results: SearchResults) {
    if let Some(hit) = results.list.selected() {
        navigate::switch_to(app, Tab::Catalog);
        app.catalog.skills.reveal(&app.listing, &hit.entry);
        app.catalog.open_file(&hit.entry, &hit.file, Some(hit.line));
        app.focus = Pane::Body;
        app.search = search::literal(&results.query);
    }
    app.last_search_results = Some(results);
}
