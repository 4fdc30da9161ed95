//! A box in which a request is typed, and the skills that it might choose are ranked.

mod state;

pub use state::TryRequest;

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::Position;
use tui_input::backend::crossterm::EventHandler;

use super::Dialog;
use crate::catalog::ranking::{Match, SHOWN};
use crate::error::Result;
use crate::tui::app::{App, Effect, Task};
use crate::tui::document::Text;
use crate::tui::widgets::{Canvas, HINT_ROWS, Scroll};

/// The text field, and a row for the model's answer.
const FIELD_ROWS: usize = 2;
const NAME_WIDTH: usize = 28;

pub fn open(app: &mut App) {
    app.dialog = Some(Dialog::Try(TryRequest::default()));
}

/// Call this after every new listing, so that a save shows in the open box.
pub fn rank(app: &mut App) {
    if let Some(Dialog::Try(dialog)) = &app.dialog {
        let task = Task::Rank(dialog.input.value().into(), app.listing.clone());
        app.effects.push(Effect::Run(task));
    }
}

pub fn on_key(app: &mut App, mut dialog: TryRequest, key: KeyEvent) {
    match key.code {
        KeyCode::Esc => return,
        KeyCode::Enter
            if app.workspace.config.model.name.is_some() && !dialog.matches.is_empty() =>
        {
            let skills = dialog.matches.iter().map(|one| one.entry.clone()).collect();
            app.effects
                .push(Effect::AskChoice(dialog.input.value().into(), skills));
            dialog.from_model = "Asking the model…".into();
        }
        _ => {
            dialog.input.handle_event(&Event::Key(key));
            dialog.from_model.clear();
        }
    }
    app.dialog = Some(Dialog::Try(dialog));
    rank(app);
}

/// The open box, if it still holds this request.
fn showing<'a>(app: &'a mut App, request: &str) -> Option<&'a mut TryRequest> {
    match &mut app.dialog {
        Some(Dialog::Try(dialog)) if dialog.input.value() == request => Some(dialog),
        _ => None,
    }
}

pub fn show_matches(app: &mut App, request: &str, matches: Vec<Match>) {
    if let Some(dialog) = showing(app, request) {
        dialog.matches = matches;
    }
}

pub fn show_choice(app: &mut App, request: &str, choice: Result<Option<String>>) {
    if let Some(dialog) = showing(app, request) {
        dialog.from_model = match choice {
            Ok(name) => format!(
                "The model chooses {}.",
                name.as_deref().unwrap_or("none of these")
            ),
            Err(error) => error.message,
        };
    }
}

/// Returns the text cursor.
pub fn draw(app: &App, dialog: &TryRequest, canvas: &mut Canvas) -> Position {
    let theme = &app.theme;
    let ask = app
        .workspace
        .config
        .model
        .name
        .iter()
        .map(|_| ("enter", "ask the model"));
    let hints: Vec<_> = ask.chain([("esc", "close")]).collect();
    let title = "Try a request · an estimate of a model's choice";
    let mut inside = canvas.popup(
        title,
        FIELD_ROWS + SHOWN + HINT_ROWS,
        Scroll::default(),
        &hints,
    );
    inside.write(1, &Text::of(&dialog.from_model, theme.warning));
    if dialog.matches.is_empty() {
        let notice = match dialog.input.value().trim() {
            "" => "Type what someone might ask an agent.",
            _ => "No skill's name or description has these words.",
        };
        inside.write(FIELD_ROWS, &Text::of(notice, theme.muted));
    }
    let room = inside.height().saturating_sub(FIELD_ROWS + HINT_ROWS);
    for (index, found) in dialog.matches.iter().take(room).enumerate() {
        let is_selected = app.entry().is_some_and(|entry| entry.id == found.entry.id);
        let name = Text::bold(found.entry.name()).with_width(NAME_WIDTH);
        let row = Text::of(&format!("{:>5.1} ", found.score), theme.muted)
            .then(name)
            .and(&format!(" {}", found.words.join(" ")), theme.accent);
        inside.list_row(FIELD_ROWS + index, is_selected, (row, Text::default()));
    }
    inside.text_field(0, &Text::of("› ", theme.accent), &dialog.input)
}
