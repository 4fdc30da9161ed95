//! The findings, with the selected one spelled out.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::tui::doc::{Text, wrap};
use crate::tui::state::{App, Pane};
use crate::tui::view::{after, framed, put, put_item, title};

/// Rows under the findings that spell out the selected one.
pub const FINDING_DETAIL_ROWS: u16 = 4;

pub fn detail_rows(app: &App, inside: Rect) -> usize {
    let has_room = inside.height > FINDING_DETAIL_ROWS && app.focus == Pane::Findings;
    if has_room {
        FINDING_DETAIL_ROWS.into()
    } else {
        0
    }
}

/// A finding takes two rows where the pane is narrow and tall.
pub fn rows_per_finding(inside: Rect) -> usize {
    if inside.width < 90 && inside.height >= 10 {
        2
    } else {
        1
    }
}

pub fn findings(app: &App, area: Rect, buffer: &mut Buffer) {
    let (list, theme) = (&app.browser.findings, &app.theme);
    let report = app
        .browser
        .preview
        .as_ref()
        .map(|preview| &preview.entry.report);
    let open = report.map_or(0, |report| report.open_findings().count());
    let accepted = Some(list.rows.len().saturating_sub(open))
        .filter(|count| *count > 0)
        .map(|count| format!("{count} accepted"));
    let more: Vec<String> = [open.to_string()]
        .into_iter()
        .chain(accepted)
        .chain(
            report
                .iter()
                .flat_map(|report| report.capabilities.phrases(3)),
        )
        .collect();
    let heading = (
        title(
            app,
            Pane::Findings,
            "Findings",
            &format!(" {}", more.join(" · ")),
        ),
        Text::default(),
    );
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::Findings,
        heading,
        &list.scroll,
    );
    let Some(report) = report else { return };
    if list.rows.is_empty() {
        let words = if report.coverage.files_scanned > 0 {
            " None. Rules cannot see everything, so read it too."
        } else {
            " Not scanned."
        };
        return put(buffer, inside, 0, &Text::of(words, theme.muted));
    }
    for (row, index) in list.scroll.visible().enumerate() {
        let finding = &list.rows[index].item;
        let (label, style) = if finding.accepted.is_some() {
            ("accepted", theme.muted)
        } else {
            (finding.severity.name(), theme.severity(finding.severity))
        };
        let location = crate::text::width::truncate_start(
            &crate::text::visible::line(&finding.location()),
            usize::from(inside.width) / 3,
        );
        let tone = if finding.accepted.is_some() {
            theme.muted
        } else {
            Style::new()
        };
        let (label, message) = (
            Text::of(&format!("{label:<8} "), style),
            Text::of(&finding.message, tone),
        );
        let is_selected = index == list.scroll.cursor
            && (app.focus == Pane::Findings || app.browser.marked_line.is_some());
        let (selection, location) = (
            is_selected.then_some(Pane::Findings),
            Text::of(&location, theme.muted),
        );
        if rows_per_finding(inside) == 1 {
            put_item(
                app,
                buffer,
                inside,
                row,
                selection,
                (label.then(message), location),
            );
            continue;
        }
        let indent = Text::plain(&" ".repeat(label.width()));
        let room = usize::from(inside.width).saturating_sub(label.width() + 2);
        let mut lines = wrap::lines(&message, room, usize::MAX).into_iter();
        let [first, rest] = [(); 2].map(|()| lines.next().unwrap_or_default());
        put_item(
            app,
            buffer,
            inside,
            2 * row,
            selection,
            (label.then(first), Text::default()),
        );
        put_item(
            app,
            buffer,
            inside,
            2 * row + 1,
            selection,
            (indent.then(rest), location),
        );
    }
    let detail = detail_rows(app, inside);
    if let Some(finding) = list.selected().filter(|_| detail > 0) {
        let (first, columns) = (
            usize::from(inside.height) - detail,
            usize::from(inside.width).saturating_sub(2),
        );
        put(
            buffer,
            inside,
            first,
            &Text::of(&"─".repeat(inside.width.into()), theme.border),
        );
        let text = Text::plain(&format!("{}. ", finding.message)).and(&finding.remedy, theme.muted);
        wrap::lines(&text, columns, columns)
            .iter()
            .enumerate()
            .for_each(|(row, line)| put(buffer, after(inside, 1), first + 1 + row, line));
    }
}
