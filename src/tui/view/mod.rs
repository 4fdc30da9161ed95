//! `view(state)`: draws the rows that are in view, and changes nothing.

pub mod bars;
pub mod budget;
pub mod checks;
mod empty;
mod hints;
mod lists;
pub mod modal;
pub mod panes;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Widget};

use super::actions::Action;
use super::doc::Text;
use super::doc::wrap::Row;
use super::layout::{self, Areas};
use super::state::modal::Modal;
use super::state::scroll::Scroll;
use super::state::{App, Pane, Tab};

pub fn draw(app: &App, frame: &mut Frame) {
    let screen = frame.area();
    // A resize is drawn once its event has been taken in.
    if screen != app.screen {
        return;
    }
    let buffer = frame.buffer_mut();
    if layout::is_too_small(app) {
        let notice = format!("Too small; {} quits", app.keymap.key(Action::Quit));
        put(buffer, screen, 0, &Text::plain(&notice));
        if matches!(app.modal, Some(Modal::Dialog(_))) {
            put(buffer, screen, 1, &Text::plain("esc closes the dialog"));
        }
        return;
    }
    let areas = Areas::of(app);
    bars::draw(app, &areas, buffer);
    for (pane, area) in areas.panes.iter().copied() {
        match (pane, app.tab) {
            (Pane::List, Tab::Catalog) => lists::catalog(app, area, buffer),
            (Pane::List, Tab::Queue) => lists::queue(app, &areas, area, buffer),
            (Pane::List, Tab::History) => lists::history(app, &areas, area, buffer),
            (Pane::List, Tab::Budget) => budget::skills(app, area, buffer),
            (Pane::Clients, _) => budget::clients(app, area, buffer),
            (Pane::Checks, _) => checks::draw(app, area, buffer),
            (Pane::Frontmatter, _) => panes::frontmatter(app, area, buffer),
            (Pane::Body, _) => panes::body(app, area, buffer),
            (Pane::Resources, _) => panes::resources(app, area, buffer),
            (Pane::Findings, _) => panes::findings(app, area, buffer),
            (Pane::Diff, _) => panes::diff(app, area, buffer),
        }
    }
    if areas.panes.is_empty() {
        empty::draw(app, areas.main, buffer);
    }
    if let Some(cursor) = modal::draw(app, &areas, buffer) {
        frame.set_cursor_position(cursor);
    }
}

/// Writes one row of an area, cut to its width.
fn put(buffer: &mut Buffer, area: Rect, row: usize, text: &Text) {
    if row < usize::from(area.height) {
        let line = Line::from(text.clone().cut(area.width.into()).spans().to_vec());
        buffer.set_line(area.x, area.y + row as u16, &line, area.width);
    }
}

fn tint(buffer: &mut Buffer, area: Rect, row: usize, style: Style) {
    if row < usize::from(area.height) {
        buffer.set_style(
            Rect {
                y: area.y + row as u16,
                height: 1,
                ..area
            },
            style,
        );
    }
}

/// `area` without its first columns.
fn after(area: Rect, columns: usize) -> Rect {
    let columns = columns.min(area.width.into()) as u16;
    Rect {
        x: area.x + columns,
        width: area.width - columns,
        ..area
    }
}

/// Writes one row of a document, with its fill and any search matches.
fn put_row(app: &App, buffer: &mut Buffer, area: Rect, index: usize, row: &Row) {
    let rest = after(area, row.lead.width());
    put(buffer, area, index, &row.lead);
    tint(buffer, rest, index, row.fill);
    let found: Vec<_> = app
        .search
        .iter()
        .flat_map(|pattern| {
            pattern
                .find_iter(&row.text.content())
                .map(|found| found.range())
                .collect::<Vec<_>>()
        })
        .collect();
    put(
        buffer,
        rest,
        index,
        &row.text.overlaid(&found, app.theme.found),
    );
}

/// A box with a title on the left, a remark on the right and a scroll thumb. Returns its inside.
fn framed(
    app: &App,
    buffer: &mut Buffer,
    area: Rect,
    is_focused: bool,
    (title, remark): (Text, Text),
    scroll: &Scroll,
) -> Rect {
    let theme = &app.theme;
    let border = if is_focused {
        theme.accent
    } else {
        theme.border
    };
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(border)
        .render(area, buffer);
    let top = Rect {
        height: 1,
        ..layout::inside(area)
    };
    let top = Rect { y: area.y, ..top };
    let room = usize::from(top.width).saturating_sub(2);
    let padded = |text: Text| Text::plain(" ").then(text).and(" ", Style::new());
    // The title takes the terminal's own colour, not the border's.
    let mut write = |at: Rect, text: Text| {
        buffer.set_style(
            Rect {
                width: (text.width() as u16).min(at.width),
                ..at
            },
            Style::reset(),
        );
        put(buffer, at, 0, &text);
    };
    if !remark.is_empty() && title.width().min(room * 2 / 3) + remark.width() + 3 <= room {
        write(after(top, room - remark.width()), padded(remark.clone()));
        write(top, padded(title.cut(room - remark.width() - 3)));
    } else {
        write(top, padded(title.cut(room)));
    }

    let inside = layout::inside(area);
    let track = usize::from(inside.height);
    if scroll.length > scroll.height && scroll.height > 0 && track > 1 {
        let size = (track * scroll.height / scroll.length).max(1);
        let start = (track - size) * scroll.top / (scroll.length - scroll.height);
        let edge = Rect {
            x: area.right() - 1,
            width: 1,
            ..inside
        };
        (start..start + size).for_each(|row| {
            put(
                buffer,
                edge,
                row,
                &Text::of(
                    "┃",
                    if is_focused {
                        theme.accent
                    } else {
                        theme.muted
                    },
                ),
            )
        });
    }
    inside
}

/// A pane's title: its name, bold when it has the focus, and what else it has to say.
fn title(app: &App, pane: Pane, name: &str, more: &str) -> Text {
    let style = if app.focus == pane {
        app.theme.accent.bold()
    } else {
        Style::new()
    };
    Text::of(name, style).and(more, app.theme.muted)
}

/// One row of a list: a marker and a tint for the selection, text on the left, details on the right.
fn put_item(
    app: &App,
    buffer: &mut Buffer,
    area: Rect,
    row: usize,
    selection: Option<Pane>,
    (left, right): (Text, Text),
) {
    if selection == Some(app.focus) {
        tint(buffer, area, row, app.theme.selection);
    }
    let marker = Text::of(
        if selection.is_some() { "▌" } else { " " },
        app.theme.accent,
    );
    put(
        buffer,
        area,
        row,
        &marker
            .then(left)
            .beside(right, usize::from(area.width).saturating_sub(1)),
    );
}
