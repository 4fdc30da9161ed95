//! Draws a prompt: in a box if it has answers to choose from, and otherwise in the footer.

use ratatui::layout::{Position, Rect};

use super::{Prompt, Question};
use crate::catalog::filter::QUALIFIERS;
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::widgets::{Canvas, HINT_ROWS, Scroll};

/// The text field, and a blank row under it.
const FIELD_ROWS: usize = 2;

/// Returns the text cursor.
pub fn draw(app: &App, prompt: &Prompt, canvas: &mut Canvas, footer: Rect) -> Position {
    let mut in_footer = |label, hint| draw_in_footer(prompt, label, hint, &mut canvas.at(footer));
    let title = match prompt.question {
        Question::Filter => return in_footer("Filter", QUALIFIERS),
        Question::Search => return in_footer("Search", ""),
        Question::SearchEverywhere => {
            let hint = match app.last_search_results {
                Some(_) => "enter alone: the last results",
                None => "",
            };
            return in_footer("Search all skills", hint);
        }
        Question::Comment(..) => {
            return in_footer("Comment", "saved as you type; empty removes it");
        }
        Question::NewRoleName => return in_footer("Name the role", ""),
        Question::RootToApproveInto(..) => "Approve into which root?",
        Question::RootToProposeInto(..) => "If you approve them, which root are they for?",
        Question::RootToMoveTo(_) => "Move to which root?",
        Question::RoleToApply => "Apply which role?",
        Question::StatePath(_) => "Mark or unmark which path as state?",
    };
    draw_in_box(prompt, title, canvas)
}

fn draw_in_footer(prompt: &Prompt, label: &str, hint: &str, footer: &mut Canvas) -> Position {
    let (theme, columns) = (footer.theme, footer.width());
    footer.clear();
    if label.len() + prompt.input.value().len() + hint.len() + 8 < columns {
        let mut right = footer.inset(columns - hint.len() - 1, 0);
        right.write(0, &Text::of(hint, theme.muted));
    }
    let label = Text::of(&format!(" {label} › "), theme.accent.bold());
    footer.text_field(0, &label, &prompt.input)
}

fn draw_in_box(prompt: &Prompt, title: &str, canvas: &mut Canvas) -> Position {
    let hints = [
        ("↑↓", "choose, or type one"),
        ("enter", "next"),
        ("esc", "cancel"),
    ];
    let rows = FIELD_ROWS + prompt.suggestions.len() + HINT_ROWS;
    let mut inside = canvas.popup(title, rows, Scroll::default(), &hints);
    let room = inside.height().saturating_sub(FIELD_ROWS + HINT_ROWS);
    for (index, answer) in prompt.suggestions.iter().take(room).enumerate() {
        let sides = (Text::plain(answer), Text::default());
        inside.list_row(FIELD_ROWS + index, answer == prompt.input.value(), sides);
    }
    inside.text_field(0, &Text::of("› ", inside.theme.accent), &prompt.input)
}
