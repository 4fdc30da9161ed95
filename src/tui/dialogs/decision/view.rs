//! Draws the decision dialog, with its keys and any text field.

use ratatui::layout::{Position, Rect};

use super::state::{Consent, DecisionDialog};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::widgets::{Canvas, HINT_ROWS};

const ALTERNATIVES: [(Action, &str); 3] = [
    (Action::SaveNote, "save as a note"),
    (Action::ApproveInto, "approve into…"),
    (Action::Reject, "reject"),
];

/// Returns the text cursor, if there is a text field.
pub fn draw(
    app: &App,
    dialog: &DecisionDialog,
    canvas: &mut Canvas,
    footer: Rect,
) -> Option<Position> {
    // A plan's title starts with its verb.
    let verb = dialog.page.title.split([' ', ':']).next();
    let verb = verb.unwrap_or_default().to_lowercase();
    let mut hints = match dialog.consent {
        Consent::Yes => vec![("y", verb.as_str())],
        Consent::Reason { .. } | Consent::TypedWord(_) => vec![("enter", verb.as_str())],
        Consent::Withdrawn => Vec::new(),
    };
    if dialog.offers_alternatives() {
        hints.extend(ALTERNATIVES.map(|(action, verb)| (app.keymap.key(action), verb)));
    }
    if dialog.misnamed_skill().is_some() {
        hints.push((app.keymap.key(Action::Move), "rename the folder instead"));
    }
    hints.push(("esc", if hints.is_empty() { "close" } else { "cancel" }));

    let mut inside = dialog.page.draw(canvas, dialog.fixed_rows(), &hints);
    let field_row = inside.height().saturating_sub(HINT_ROWS + 1);
    let label = field_label(app, &dialog.consent);
    let cursor = label.map(|label| inside.text_field(field_row, &label, &dialog.input));
    if dialog.outdated_item(&app.listing).is_some() {
        let notice = " It changed while this dialog was open, so nothing can be decided.";
        let mut footer = canvas.at(footer);
        footer.clear();
        footer.write(0, &Text::of(notice, app.theme.danger));
    }
    cursor
}

fn field_label(app: &App, consent: &Consent) -> Option<Text> {
    match consent {
        Consent::Reason { is_required: true } => Some(Text::bold("Reason: ")),
        Consent::Reason { is_required: false } => Some(Text::bold("Reason (optional): ")),
        Consent::TypedWord(word) => {
            let label = format!("Type \"{word}\" to go ahead: ");
            Some(Text::of(&label, app.theme.danger.bold()))
        }
        Consent::Yes | Consent::Withdrawn => None,
    }
}
