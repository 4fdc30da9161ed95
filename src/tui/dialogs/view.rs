//! Draws the open dialog.

use ratatui::layout::{Position, Rect};

use super::{Dialog, decision, pick, prompt, try_request, updates};
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::widgets::{Canvas, HINT_ROWS};

/// Returns where the text cursor goes, if anything is being typed.
pub fn draw(app: &App, canvas: &mut Canvas, footer: Rect) -> Option<Position> {
    match app.dialog.as_ref()? {
        Dialog::Prompt(prompt) => return Some(prompt::draw(app, prompt, canvas, footer)),
        Dialog::Try(dialog) => return Some(try_request::draw(app, dialog, canvas)),
        Dialog::Decision(dialog) => return decision::draw(app, dialog, canvas, footer),
        Dialog::Page(page) => _ = page.draw(canvas, HINT_ROWS, &[("esc", "close")]),
        Dialog::Pick(picker) => pick::draw(app, picker, canvas),
        Dialog::Update(dialog) => updates::draw(dialog, canvas),
        Dialog::SearchResults(results) => results.draw(canvas),
        Dialog::Waiting(_) => {
            let notice = app.message.as_ref().map_or("Working…", |(text, _)| text);
            let mut footer = canvas.at(footer);
            footer.clear();
            footer.write(0, &Text::of(&format!(" {notice}"), app.theme.muted));
        }
    }
    None
}
