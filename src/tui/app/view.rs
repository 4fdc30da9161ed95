//! Draws the bars, the current screen and any dialog. It changes nothing.

use ratatui::Frame;
use ratatui::layout::Constraint::Length;

use super::App;
use super::layout::{self, Areas};
use crate::tui::actions::Action;
use crate::tui::bars::{banner, footer, header, pane_tabs};
use crate::tui::dialogs::{self, Dialog};
use crate::tui::document::{Doc, Text};
use crate::tui::screens;
use crate::tui::widgets::Canvas;

pub fn draw(app: &App, frame: &mut Frame) {
    // A resize is drawn once its event has been handled.
    if frame.area() != app.area {
        return;
    }
    let mut canvas = Canvas {
        buffer: frame.buffer_mut(),
        area: app.area,
        theme: &app.theme,
        search: app.search.as_ref(),
        is_focused: false,
    };
    if layout::is_too_small(app) {
        return draw_too_small(app, &mut canvas);
    }
    let areas = Areas::of(app);
    header::draw(app, &mut canvas.at(areas.header));
    if let Some(area) = areas.pane_tabs {
        pane_tabs::draw(app, &mut canvas.at(area));
    }
    if let Some(text) = banner::text(app) {
        canvas.at(areas.banner).write(0, &text);
    }
    footer::draw(app, &mut canvas.at(areas.footer));
    for &(pane, area) in &areas.panes {
        canvas.is_focused = pane == app.focus;
        (screens::of(app.tab).draw)(app, pane, &mut canvas.at(area));
    }
    if areas.panes.is_empty() {
        draw_empty(app, &mut canvas.at(areas.main));
    }
    if let Some(cursor) = dialogs::draw(app, &mut canvas, areas.footer) {
        frame.set_cursor_position(cursor);
    }
}

fn draw_too_small(app: &App, canvas: &mut Canvas) {
    let notice = format!("Too small; {} quits", app.keymap.key(Action::Quit));
    canvas.write(0, &Text::plain(&notice));
    if matches!(app.dialog, Some(Dialog::Decision(_))) {
        canvas.write(1, &Text::plain("esc closes the dialog"));
    }
}

fn draw_empty(app: &App, canvas: &mut Canvas) {
    let mut doc = Doc::default();
    match app.is_scan_complete() {
        true => (screens::of(app.tab).explain_empty)(app, &mut doc),
        false => doc.line(Text::of("Reading skills…", app.theme.muted)),
    }
    let width = canvas.area.width.saturating_sub(4).min(72);
    let rows = doc.rows(width.into());
    let height = rows.len().min(canvas.height()) as u16;
    let mut middle = canvas.at(canvas.area.centered(Length(width), Length(height)));
    for (index, row) in rows.into_iter().enumerate() {
        middle.write(index, &row.prefix.then(row.text));
    }
}
