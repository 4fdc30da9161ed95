//! The bottom row: a message, or else the current screen's key hints.

use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens;
use crate::tui::widgets::{Canvas, hint_line};

pub fn draw(app: &App, canvas: &mut Canvas) {
    let text = match &app.message {
        Some((message, tone)) => Text::of(message, app.theme.tone(*tone)),
        None if app.dialog.is_none() => hint_line(&hints(app), canvas.width() - 1, &app.theme),
        None => return,
    };
    canvas.write(0, &Text::plain(" ").then(text));
}

fn hints(app: &App) -> Vec<(&str, &str)> {
    let mut all = (screens::of(app.tab).hints)(app);
    all.push((Action::Help, "help"));
    let mut shown = Vec::new();
    for (index, &(action, verb)) in all.iter().enumerate() {
        // If a key has several hints, only the first applies.
        if all[..index].iter().all(|(earlier, _)| *earlier != action) {
            shown.push((app.keymap.key(action), verb));
        }
    }
    shown
}
