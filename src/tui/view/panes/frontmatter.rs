//! The frontmatter pane, with the verdict in its corner.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::scan::Verdict;
use crate::tui::doc::Text;
use crate::tui::state::{App, Pane};
use crate::tui::view::{after, framed, put_row, title};

pub fn frontmatter(app: &App, area: Rect, buffer: &mut Buffer) {
    let (pager, theme) = (&app.browser.frontmatter, &app.theme);
    let verdict = app
        .browser
        .preview
        .as_ref()
        .filter(|preview| {
            preview.entry.report.coverage.files_scanned + preview.entry.report.coverage.files_unread
                > 0
        })
        .map(|preview| {
            let verdict = preview.entry.report.verdict();
            let style = match verdict {
                Verdict::Dangerous => theme.danger.bold(),
                Verdict::Caution => theme.warning,
                Verdict::Clear => theme.muted,
            };
            Text::of(verdict.name(), style)
        });
    let heading = (
        title(app, Pane::Frontmatter, "Frontmatter", ""),
        verdict.unwrap_or_default(),
    );
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::Frontmatter,
        heading,
        &pager.scroll,
    );
    for (row, (_, content)) in pager
        .visible()
        .enumerate()
        .filter(|_| app.browser.preview.is_some())
    {
        put_row(app, buffer, after(inside, 1), row, content);
    }
}
