//! The diff of a queue item or a decision.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::text::human;
use crate::tui::doc::Text;
use crate::tui::state::{App, Pane, Tab};
use crate::tui::view::{after, framed, put, put_row, title};

pub fn diff(app: &App, area: Rect, buffer: &mut Buffer) {
    let (review, theme) = (&app.review, &app.theme);
    let is_focused = app.focus == Pane::Diff;
    let Some(compared) = &review.compared else {
        framed(
            app,
            buffer,
            area,
            is_focused,
            (title(app, Pane::Diff, "Diff", ""), Text::default()),
            &Default::default(),
        );
        return;
    };
    let files = &compared.change.files;
    let progress = match app.seen.unread(&compared.change).len() {
        _ if app.tab == Tab::History || files.is_empty() => Text::default(),
        0 => Text::of("all read", theme.good),
        unread => Text::of(
            &format!("{unread} of {} unread", human::count(files.len(), "file")),
            theme.warning,
        ),
    };
    // Once a file's heading has scrolled away, the title says which file this is.
    let file_at_top = review
        .spot_at(review.pager.scroll.top)
        .file()
        .map(|index| format!(" · {}", files[index].path))
        .unwrap_or_default();
    let inside = framed(
        app,
        buffer,
        area,
        is_focused,
        (
            title(app, Pane::Diff, &compared.title, &file_at_top),
            progress,
        ),
        &review.pager.scroll,
    );
    let text_area = after(
        Rect {
            width: inside.width.saturating_sub(1),
            ..inside
        },
        1,
    );
    for (row, (index, content)) in review.pager.visible().enumerate() {
        if is_focused && index == review.pager.scroll.cursor {
            put(buffer, inside, row, &Text::of("▌", theme.accent));
        }
        put_row(app, buffer, text_area, row, content);
    }
}
