//! Asks the model about the selected skill. The screen stays live while it thinks.

use super::pages;
use crate::advisor::Answer;
use crate::report::opinion::tally;
use crate::review::Tone;
use crate::tui::actions::Action;
use crate::tui::doc::{Doc, Text};
use crate::tui::event::Effect;
use crate::tui::state::App;

pub fn ask(app: &mut App) -> Option<Effect> {
    let entry = app.entry()?.clone();
    let (message, effect) = match &app.asked_about {
        Some(asked) => (
            format!("The model is still reading {}.", asked.name()),
            None,
        ),
        None => (
            format!(
                "Asking the model about {}; carry on meanwhile.",
                entry.name()
            ),
            Some(Effect::Advise(Box::new(entry.clone()))),
        ),
    };
    app.asked_about.get_or_insert(entry);
    app.say(message, Tone::Plain);
    effect
}

pub fn take_in(app: &mut App, answer: Answer) {
    let Some(asked) = app.asked_about.take() else {
        return;
    };
    let is_in_view = app.modal.is_none()
        && (app.entry())
            .is_some_and(|entry| (&entry.id, entry.digest()) == (&asked.id, asked.digest()));
    if !is_in_view {
        let key = app.keymap.key(Action::Opinion);
        let outcome = answer.opinion.map_or_else(
            |error| error.message,
            |opinion| format!("{}; {key} on it shows them", tally(&opinion)),
        );
        return app.say(
            format!("The model on {}: {outcome}.", asked.name()),
            Tone::Notice,
        );
    }
    app.message = None;
    let title = format!("A model's opinion of {}", asked.name());
    app.modal = Some(pages::page(&title, page_of(app, &answer)));
}

fn page_of(app: &App, answer: &Answer) -> Doc {
    let (mut doc, theme) = (Doc::default(), &app.theme);
    let opinion = match &answer.opinion {
        Ok(opinion) => opinion,
        Err(error) => {
            doc.line(Text::of(&format!("No answer: {error}."), theme.warning));
            return doc;
        }
    };
    doc.line(Text::plain(&format!(
        "{}: {}.",
        answer.model,
        tally(opinion)
    )));
    for remark in &opinion.findings {
        doc.gap();
        doc.line(Text::of(
            &format!("{}:{}", remark.file, remark.line),
            theme.accent,
        ));
        doc.line(Text::of(&format!("“{}”", remark.quotation), theme.warning));
        doc.line(Text::plain(&remark.reason));
    }
    doc.gap();
    let caveat = "A model can be wrong, or talked round by the skill. The verdict is unchanged.";
    doc.line(Text::of(caveat, theme.muted));
    doc
}
