//! The mouse selects, focuses and scrolls. It never decides anything.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::layout::Areas;
use super::{App, dispatch};
use crate::tui::bars::{header, pane_tabs};
use crate::tui::document::Text;
use crate::tui::screens::{self, Pane};
use crate::tui::widgets::{Motion, inside_frame};

const WHEEL_ROWS: isize = 3;

pub fn on_mouse(app: &mut App, event: MouseEvent) {
    let position = Position::new(event.column, event.row);
    match event.kind {
        MouseEventKind::ScrollDown => wheel(app, position, 1),
        MouseEventKind::ScrollUp => wheel(app, position, -1),
        MouseEventKind::Down(MouseButton::Left) if app.dialog.is_none() => click(app, position),
        _ => {}
    }
}

fn wheel(app: &mut App, position: Position, direction: isize) {
    let scroll = Motion::Scroll(direction * WHEEL_ROWS);
    if let Some(dialog) = &mut app.dialog {
        dialog.scroll(scroll);
    } else if let Some((pane, _)) = Areas::of(app).pane_at(position) {
        let motion = match pane {
            Pane::Body | Pane::Frontmatter | Pane::Diff => scroll,
            _ => Motion::By(direction),
        };
        (screens::of(app.tab).scroll)(app, pane, motion);
    }
}

fn click(app: &mut App, position: Position) {
    let areas = Areas::of(app);
    app.message = None;
    if areas.header.contains(position) {
        if let Some(action) = label_at(header::tabs(app), position.x).flatten() {
            dispatch::act(app, action);
        }
    } else if areas.pane_tabs.is_some_and(|tabs| tabs.contains(position)) {
        app.focus = label_at(pane_tabs::labels(app), position.x).unwrap_or(app.focus);
    } else if let Some((pane, area)) = areas.pane_at(position) {
        app.focus = pane;
        let inside = inside_frame(area);
        if inside.contains(position) {
            (screens::of(app.tab).click)(app, inside, usize::from(position.y - inside.y));
        }
    }
}

/// Which of a row of labels lies under a column.
fn label_at<T>(labels: Vec<(T, Text)>, column: u16) -> Option<T> {
    let mut end = 0;
    labels.into_iter().find_map(|(target, label)| {
        end += label.width();
        (usize::from(column) < end).then_some(target)
    })
}
