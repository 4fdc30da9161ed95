//! Keys while a page, a prompt or a list of hits is in front.

use crossterm::event::{KeyCode, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::{decide, dialog, dispatch, navigate, seek};
use crate::catalog::search;
use crate::tui::actions::Action;
use crate::tui::event::Effect;
use crate::tui::state::modal::{Consent, Modal, Prompt, Purpose, Request};
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Tab};

pub fn prompt(app: &mut App, purpose: Purpose, choices: Vec<String>) {
    let start = if matches!(purpose, Purpose::Filter) {
        Some(&app.browser.filter)
    } else {
        choices.first()
    };
    app.modal = Some(Modal::Prompt(Prompt {
        input: Input::new(start.cloned().unwrap_or_default()),
        purpose,
        choices,
    }));
}

pub fn paste(app: &mut App, text: &str) -> Vec<Effect> {
    let takes_text = match &app.modal {
        Some(Modal::Dialog(dialog)) => matches!(dialog.consent, Consent::Reason { .. }),
        modal => matches!(modal, Some(Modal::Prompt(_))),
    };
    let characters = text
        .chars()
        .filter(|character| takes_text && !character.is_control())
        .take(2000);
    characters
        .flat_map(|character| on_key(app, KeyCode::Char(character).into()))
        .collect()
}

pub fn on_key(app: &mut App, key: KeyEvent) -> Vec<Effect> {
    let action = app.keymap.action(key);
    let motion = action.and_then(dispatch::motion_of);
    let closes = matches!(action, Some(Action::Back | Action::Quit)) || key.code == KeyCode::Esc;
    app.modal = match app.modal.take() {
        Some(Modal::Dialog(open)) => return dialog::on_key(app, open, key).into_iter().collect(),
        Some(Modal::Prompt(prompt)) => return in_prompt(app, prompt, key).into_iter().collect(),
        Some(Modal::Waiting(mut held)) => {
            held.push(key);
            Some(Modal::Waiting(held))
        }
        Some(Modal::Page { .. })
            if closes || matches!(action, Some(Action::Open | Action::Help)) =>
        {
            None
        }
        Some(Modal::Page { title, mut pager }) => {
            motion.into_iter().for_each(|motion| pager.slide(motion));
            Some(Modal::Page { title, pager })
        }
        Some(Modal::Hits { query, list }) if action == Some(Action::Open) => {
            if let Some(hit) = list.selected() {
                navigate::switch_to(app, Tab::Catalog);
                navigate::reveal(app, &hit.entry);
                app.browser.open(&hit.entry, &hit.file, Some(hit.line));
                (app.focus, app.search) = (Pane::Body, search::literal(&query));
            }
            app.last_hits = Some((query, list));
            None
        }
        Some(Modal::Hits { query, mut list }) if !closes => {
            motion.into_iter().for_each(|motion| list.apply(motion));
            Some(Modal::Hits { query, list })
        }
        _ => None,
    };
    Vec::new()
}

fn in_prompt(app: &mut App, mut prompt: Prompt, key: KeyEvent) -> Option<Effect> {
    let before = prompt.input.value().to_owned();
    match key.code {
        KeyCode::Enter => return submit(app, prompt.purpose, before.trim()),
        KeyCode::Esc => prompt.input.reset(),
        KeyCode::Up | KeyCode::Down | KeyCode::Tab => {
            let step = if key.code == KeyCode::Up { -1 } else { 1 };
            let current = prompt
                .choices
                .iter()
                .position(|choice| *choice == before)
                .map_or(-1, |index| index as isize);
            match prompt
                .choices
                .get((current + step).rem_euclid(prompt.choices.len().max(1) as isize) as usize)
            {
                Some(choice) => prompt.input = Input::new(choice.clone()),
                None => navigate::shift(app, app.focus, Motion::By(step)),
            }
        }
        _ => drop(
            prompt
                .input
                .handle_event(&crossterm::event::Event::Key(key)),
        ),
    }
    let value = prompt.input.value();
    match prompt.purpose {
        Purpose::Filter if value != before => {
            app.browser.filter = value.into();
            if value.is_empty() {
                app.browser.arrange(&app.listing)
            } else {
                app.browser.arrange_from_top(&app.listing)
            }
        }
        Purpose::Search => app.search = search::literal(value),
        _ => {}
    }
    app.modal = (key.code != KeyCode::Esc).then_some(Modal::Prompt(prompt));
    None
}

fn submit(app: &mut App, purpose: Purpose, answer: &str) -> Option<Effect> {
    match purpose {
        Purpose::SearchEverywhere if answer.is_empty() => {
            app.modal = app
                .last_hits
                .take()
                .map(|(query, list)| Modal::Hits { query, list })
        }
        _ if answer.is_empty() => {}
        Purpose::Filter => {}
        Purpose::Search => seek::next_match(app, true),
        Purpose::SearchEverywhere => {
            let pattern = search::literal(answer)?;
            app.modal = Some(Modal::Waiting(Vec::new()));
            return Some(Effect::Search(answer.into(), pattern, app.listing.clone()));
        }
        Purpose::Root(entry, choices) => {
            return Some(decide::ask(app, Request::into_root(entry, choices, answer)));
        }
        Purpose::MoveTo(entry) => {
            return Some(decide::ask(app, Request::Move(entry, answer.into())));
        }
        Purpose::NameRole => {
            let skills = app.spending.marked.iter().cloned().collect();
            return Some(decide::ask(app, Request::SaveRole(answer.into(), skills)));
        }
        Purpose::ChooseRole => {
            let name = (answer != crate::decide::roles::OFF).then(|| answer.into());
            return Some(decide::ask(app, Request::SwitchRole(name)));
        }
        Purpose::StatePath(entry) => {
            return Some(decide::ask(app, Request::State(entry, answer.into())));
        }
    }
    None
}
