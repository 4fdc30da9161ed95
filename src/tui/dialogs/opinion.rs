//! Asks the model about the selected skill, and shows its answer. The screen stays live meanwhile.

use super::Page;
use crate::advisor::Answer;
use crate::report::opinion::tally;
use crate::review::Tone;
use crate::tui::actions::Action;
use crate::tui::app::{App, Effect};
use crate::tui::document::{Doc, Text};
use crate::tui::theme::Theme;

pub fn ask(app: &mut App) {
    let Some(entry) = app.entry().cloned() else {
        return;
    };
    if let Some(asked) = &app.sent_to_model {
        let message = format!("The model is still reading {}.", asked.name());
        return app.say(message, Tone::Plain);
    }
    let name = entry.name();
    let message = format!("Asking the model about {name}; carry on meanwhile.");
    app.say(message, Tone::Plain);
    app.effects.push(Effect::AskModel(Box::new(entry.clone())));
    app.sent_to_model = Some(entry);
}

/// Opens a page only if the reviewer is still on that skill.
pub fn show_answer(app: &mut App, answer: Answer) {
    let Some(asked) = app.sent_to_model.take() else {
        return;
    };
    let is_selected =
        (app.entry()).is_some_and(|entry| entry.id == asked.id && entry.digest() == asked.digest());
    if is_selected && app.dialog.is_none() {
        app.message = None;
        let title = format!("A model's opinion of {}", asked.name());
        return app.show_page(Page::new(title, document(&answer, &app.theme)));
    }
    let key = app.keymap.key(Action::Opinion);
    let outcome = match answer.error {
        None => format!("{}; {key} on it shows them", tally(&answer)),
        Some(error) => error.message,
    };
    app.notify(format!("The model on {}: {outcome}.", asked.name()));
}

fn document(answer: &Answer, theme: &Theme) -> Doc {
    let mut doc = Doc::default();
    let summary = format!("{}: {}.", answer.model, tally(answer));
    doc.line(Text::plain(&summary));
    if let Some(error) = &answer.error {
        doc.line(Text::of(&format!("{error}."), theme.warning));
    }
    for remark in &answer.opinion.findings {
        let location = format!("{}:{}", remark.file, remark.line);
        doc.blank_line();
        doc.line(Text::of(&location, theme.accent));
        doc.line(Text::of(&format!("“{}”", remark.quotation), theme.warning));
        doc.line(Text::plain(&remark.reason));
    }
    doc.blank_line();
    let caveat = "A model can be wrong, or talked round by the skill. The verdict is unchanged.";
    doc.line(Text::of(caveat, theme.muted));
    doc
}
