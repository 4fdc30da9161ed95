//! The findings, with the selected one spelled out.

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::catalog::Entry;
use crate::scan::Finding;
use crate::text::{visible, width};
use crate::tui::app::App;
use crate::tui::document::{Text, wrap};
use crate::tui::screens::Pane;
use crate::tui::widgets::{Canvas, ListRow};

/// Rows under the findings that spell out the selected one.
pub const DETAIL_ROWS: u16 = 4;

pub fn rows(entry: &Entry) -> impl Iterator<Item = ListRow<Finding>> {
    entry.report.findings.iter().map(|finding| {
        let key = format!("{}{}{}", finding.id, finding.location(), finding.message);
        ListRow::new(key, finding.clone())
    })
}

/// A finding takes two rows where the pane is narrow and tall.
pub fn rows_per_finding(inside: Rect) -> usize {
    if inside.width < 90 && inside.height >= 10 {
        2
    } else {
        1
    }
}

/// The rows that are left for the list.
fn list_height(app: &App, inside: Rect) -> usize {
    let has_details = app.focus == Pane::Findings && inside.height > DETAIL_ROWS;
    usize::from(inside.height - if has_details { DETAIL_ROWS } else { 0 })
}

pub fn fit(app: &mut App, inside: Rect) {
    let capacity = list_height(app, inside) / rows_per_finding(inside);
    app.catalog.findings.fit(capacity);
}

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.catalog.findings, &app.theme);
    let mut inside = canvas.frame("Findings", &summary(app), Text::default(), list.scroll);
    let Some(entry) = app.catalog.previewed_entry() else {
        return;
    };
    if list.rows.is_empty() {
        let notice = match entry.report.coverage.files_scanned {
            0 => " Not scanned.",
            _ => " None. Rules cannot see everything, so read it too.",
        };
        return inside.write(0, &Text::of(notice, theme.muted));
    }
    let shows_selection = inside.is_focused || app.catalog.marked_line.is_some();
    for (index, is_selected, finding) in list.visible() {
        draw_finding(&mut inside, index, is_selected && shows_selection, finding);
    }
    let details_row = list_height(app, inside.area);
    if details_row < inside.height()
        && let Some(finding) = list.selected()
    {
        let text = Text::plain(&format!("{}. ", finding.message)).and(&finding.remedy, theme.muted);
        inside.details(details_row, &text);
    }
}

fn summary(app: &App) -> String {
    let report = app.catalog.previewed_entry().map(|entry| &entry.report);
    let open = report.map_or(0, |report| report.open_findings().count());
    let accepted = app.catalog.findings.rows.len().saturating_sub(open);
    let mut parts = vec![format!(" {open}")];
    if accepted > 0 {
        parts.push(format!("{accepted} accepted"));
    }
    if let Some(report) = report {
        parts.extend(report.capabilities.phrases(3));
    }
    parts.join(" · ")
}

fn draw_finding(canvas: &mut Canvas, index: usize, is_selected: bool, finding: &Finding) {
    let (theme, severity) = (canvas.theme, finding.severity);
    let (label, label_style, style) = match finding.accepted {
        Some(_) => ("accepted", theme.muted, theme.muted),
        None => (severity.name(), theme.severity(severity), Style::new()),
    };
    let label = Text::of(&format!("{label:<8} "), label_style);
    let message = Text::of(&finding.message, style);
    let location = width::truncate_start(&visible::line(&finding.location()), canvas.width() / 3);
    let location = Text::of(&location, theme.muted);
    if rows_per_finding(canvas.area) == 1 {
        return canvas.list_row(index, is_selected, (label.then(message), location));
    }
    let room = canvas.width().saturating_sub(label.width() + 2);
    let mut lines = wrap::lines(&message, room, usize::MAX).into_iter();
    let indent = Text::spaces(label.width());
    let first = label.then(lines.next().unwrap_or_default());
    let second = indent.then(lines.next().unwrap_or_default());
    canvas.list_row(2 * index, is_selected, (first, Text::default()));
    canvas.list_row(2 * index + 1, is_selected, (second, location));
}
