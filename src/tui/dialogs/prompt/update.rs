//! Typing an answer, and what each answer leads to.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::{Prompt, Question};
use crate::catalog::search;
use crate::decide::roles;
use crate::tui::actions::Action;
use crate::tui::app::{App, Task};
use crate::tui::dialogs::Dialog;
use crate::tui::dialogs::decision::Request;
use crate::tui::dialogs::pick::Picker;
use crate::tui::screens::queue::comments;
use crate::tui::screens::{self, Tab};
use crate::tui::widgets::Motion;

pub fn open(app: &mut App, question: Question, suggestions: Vec<String>) {
    let first_answer = match question {
        Question::Filter if app.tab == Tab::Queue => app.queue.filter.clone(),
        Question::Filter => app.catalog.skills.filter.clone(),
        Question::Comment(_, ref comment) => comment.text.clone(),
        _ => suggestions.first().cloned().unwrap_or_default(),
    };
    let input = Input::new(first_answer);
    app.dialog = Some(Dialog::Prompt(Prompt {
        question,
        input,
        suggestions,
    }));
}

pub fn on_key(app: &mut App, mut prompt: Prompt, key: KeyEvent) {
    let before = prompt.input.value().to_owned();
    match key.code {
        KeyCode::Enter => return submit(app, prompt.question, before.trim()),
        // What was typed is saved already, and stays.
        KeyCode::Esc if matches!(prompt.question, Question::Comment(..)) => return,
        KeyCode::Esc if let Question::RootToProposeInto(offer, _) = &prompt.question => {
            return app.dialog = Some(Dialog::Pick(Picker::new(offer.clone())));
        }
        KeyCode::Esc => prompt.input.reset(),
        KeyCode::Up | KeyCode::Down | KeyCode::Tab => {
            let step = if key.code == KeyCode::Up { -1 } else { 1 };
            match prompt.suggestions.is_empty() {
                true => (screens::of(app.tab).scroll)(app, app.focus, Motion::By(step)),
                false => prompt.step_suggestion(step),
            }
        }
        _ => _ = prompt.input.handle_event(&Event::Key(key)),
    }
    // A filter and a search take effect as they are typed.
    let answer = prompt.input.value();
    match prompt.question {
        Question::Filter if answer == before => {}
        Question::Filter if app.tab == Tab::Queue => app.queue.set_filter(&app.listing, answer),
        Question::Filter => app.catalog.skills.set_filter(&app.listing, answer),
        Question::Search => app.search = search::literal(answer),
        Question::Comment(ref entry, ref comment) if answer != before => {
            comments::set(app, entry, comment, answer)
        }
        _ => {}
    }
    if key.code != KeyCode::Esc {
        app.dialog = Some(Dialog::Prompt(prompt));
    }
}

fn submit(app: &mut App, question: Question, answer: &str) {
    let request = match question {
        Question::SearchEverywhere => return search_everywhere(app, answer),
        _ if answer.is_empty() => return,
        Question::Filter | Question::Comment(..) => return,
        Question::Search => return (screens::of(app.tab).act)(app, Action::NextMatch),
        Question::RootToApproveInto(entry, mut choices) => {
            choices.into = Some(answer.into());
            Request::Approve(entry, choices)
        }
        Question::RootToProposeInto(offer, picked) => {
            return app.wait_for(Task::Propose(offer, picked, answer.into()));
        }
        Question::RootToMoveTo(entry) => Request::Move(entry, answer.into()),
        Question::StatePath(entry) => Request::ToggleState(entry, answer.into()),
        Question::NewRoleName => {
            let skills = app.budget.marked_names.iter().cloned().collect();
            Request::SaveRole(answer.into(), skills)
        }
        Question::RoleToApply => Request::SwitchRole((answer != roles::OFF).then(|| answer.into())),
    };
    app.request_decision(request);
}

fn search_everywhere(app: &mut App, query: &str) {
    if query.is_empty() {
        app.dialog = app.last_search_results.take().map(Dialog::SearchResults);
    } else if let Some(pattern) = search::literal(query) {
        app.wait_for(Task::Search(query.into(), pattern, app.listing.clone()));
    }
}
