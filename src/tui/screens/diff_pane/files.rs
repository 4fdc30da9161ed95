//! The list of a change's files, which shows what is read and goes to any of them.

use crate::review::Place;
use crate::text::{human, visible, width};
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::Pane;
use crate::tui::widgets::{Canvas, Motion};

pub fn fit(app: &mut App, height: usize) {
    app.diff.files.fit(height);
    if app.focus != Pane::Files {
        app.diff
            .files
            .scroll
            .select(app.diff.part().file().unwrap_or_default());
    }
}

pub fn scroll(app: &mut App, motion: Motion) {
    app.diff.files.apply(motion);
    open_selected(app);
}

pub fn open_selected(app: &mut App) {
    if let Some(path) = app.diff.files.key() {
        app.diff.go_to(&Place::new(path, None), &app.theme);
    }
}

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.diff.files, &app.theme);
    let Some(loaded) = &app.diff.loaded else {
        canvas.frame("Files", "", Text::default(), Default::default());
        return;
    };
    let read = loaded.marks.iter().filter(|(_, is_read)| *is_read).count();
    let detail = format!(" · {read} of {} read", loaded.marks.len());
    let mut inside = canvas.frame("Files", &detail, Text::default(), list.scroll);
    let columns = inside.width();
    inside.list(list, |index| {
        let (file, (mark, is_read)) = (&loaded.change.files[*index], loaded.marks[*index]);
        let left = if is_read {
            String::new()
        } else {
            human::number(app.read_progress.lines_left(mark, file))
        };
        let path = width::truncate_start(
            &visible::line(&file.path),
            columns.saturating_sub(left.len() + 5),
        );
        let label = match is_read {
            true => Text::of("✓ ", theme.good).and(&path, theme.muted),
            false => Text::spaces(2).and_plain(&path),
        };
        (label, Text::of(&left, theme.muted))
    });
}
