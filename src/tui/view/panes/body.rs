//! The file in view, with line numbers and marks for findings.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::scan::Severity;
use crate::tui::doc::Text;
use crate::tui::state::{App, Pane};
use crate::tui::view::{after, framed, put, put_row, tint, title};

/// Raw text has line numbers and rendered text has none, unless the user says otherwise.
fn number_width(app: &App) -> usize {
    let browser = &app.browser;
    let is_numbered = browser
        .preview
        .as_ref()
        .is_some_and(|preview| preview.is_raw != browser.shows_numbers);
    browser
        .body
        .doc
        .blocks
        .last()
        .filter(|_| is_numbered)
        .map_or(0, |last| last.anchor.1.to_string().len() + 1)
}

/// One column for a finding's mark, and the line numbers.
pub fn gutter_width(app: &App) -> usize {
    1 + number_width(app)
}

pub fn body(app: &App, area: Rect, buffer: &mut Buffer) {
    let (browser, theme) = (&app.browser, &app.theme);
    let pager = &browser.body;
    let Some(preview) = &browser.preview else {
        framed(
            app,
            buffer,
            area,
            app.focus == Pane::Body,
            (title(app, Pane::Body, "Body", ""), Text::default()),
            &Default::default(),
        );
        return;
    };
    let is_alone = app.is_zoomed || app.screen.width < crate::tui::layout::NARROW;
    let name = if is_alone {
        preview.entry.name()
    } else {
        "Body"
    };
    let mode = Text::of(
        if preview.is_raw && crate::tui::doc::source::can_render(&preview.path) {
            "raw"
        } else {
            ""
        },
        theme.muted,
    );
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::Body,
        (
            title(app, Pane::Body, name, &format!(" · {}", preview.path)),
            mode,
        ),
        &pager.scroll,
    );

    let in_file = preview
        .entry
        .report
        .open_findings()
        .filter(|finding| finding.file == preview.path && finding.severity > Severity::Info);
    let is_drawn = |line: &usize| pager.anchor_at(0).is_some_and(|first| first.1 <= *line);
    let marks: Vec<(usize, Severity)> = in_file
        .filter_map(|finding| {
            Some((
                pager.row_of_line(finding.line().filter(is_drawn)?),
                finding.severity,
            ))
        })
        .collect();
    let flashing = app.authoring.as_ref().map_or(&[][..], |authoring| {
        authoring.flashing(&preview.entry.id, &preview.path)
    });
    let digits = number_width(app);
    let text_area = Rect {
        width: inside.width.saturating_sub(1),
        ..inside
    };
    for (row, (index, content)) in pager.visible().enumerate() {
        let line = pager.anchor_at(index).map_or(0, |anchor| anchor.1);
        let is_marked = browser.marked_line == Some(line) && preview.is_raw;
        if preview.is_raw && flashing.binary_search(&line).is_ok() {
            tint(buffer, inside, row, theme.added_word);
        } else if is_marked {
            tint(buffer, inside, row, theme.selection);
        }
        let mark = match marks.iter().find(|mark| mark.0 == index) {
            _ if is_marked && pager.starts_block(index) => Text::of("▶", theme.accent),
            Some((_, severity)) => Text::of("▲", theme.severity(*severity)),
            None => Text::plain(" "),
        };
        let is_new_line = index == 0 || pager.anchor_at(index - 1) != pager.anchor_at(index);
        let number = if is_new_line && digits > 0 {
            format!("{line:>0$} ", digits - 1)
        } else {
            String::new()
        };
        put(buffer, inside, row, &mark.and(&number, theme.muted));
        put_row(app, buffer, after(text_area, 1 + digits), row, content);
    }
}
