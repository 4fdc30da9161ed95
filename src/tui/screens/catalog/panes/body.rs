//! The open file, with line numbers and marks for findings.

use ratatui::layout::Rect;

use crate::scan::Severity;
use crate::tui::app::App;
use crate::tui::document::{Text, file};
use crate::tui::screens::NARROW;
use crate::tui::screens::catalog::{CatalogState, Preview};
use crate::tui::widgets::{Canvas, Pager, Scroll};

/// The width of the largest line number, if numbers are shown.
fn line_number_width(catalog: &CatalogState) -> Option<usize> {
    let is_numbered = catalog.preview.as_ref()?.is_raw != catalog.inverts_line_numbers;
    let (_, last_line) = catalog.body.doc.blocks.last()?.anchor;
    is_numbered.then(|| last_line.to_string().len())
}

/// One column for a finding's mark, and any line number with a space after it.
fn gutter_width(catalog: &CatalogState) -> usize {
    1 + line_number_width(catalog).map_or(0, |digits| digits + 1)
}

pub fn fit(app: &mut App, inside: Rect) {
    let width = usize::from(inside.width).saturating_sub(gutter_width(&app.catalog) + 1);
    app.catalog.body.fit(width, inside.height.into());
    app.catalog.scroll_to_mark_if_ready();
}

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (catalog, theme) = (&app.catalog, &app.theme);
    let Some(preview) = &catalog.preview else {
        canvas.frame("Body", "", Text::default(), Scroll::default());
        return;
    };
    let is_alone = app.is_zoomed || app.area.width < NARROW;
    let title = if is_alone {
        preview.entry.name()
    } else {
        "Body"
    };
    let mode = match preview.is_raw && file::is_markdown(&preview.path) {
        true => Text::of("raw", theme.muted),
        false => Text::default(),
    };
    let detail = format!(" · {}", preview.path);
    let mut inside = canvas.frame(title, &detail, mode, catalog.body.scroll);
    draw_gutter(app, preview, &mut inside);
    inside.inset(gutter_width(catalog), 1).pager(&catalog.body);
}

/// Also tints the rows of a marked or newly saved line.
fn draw_gutter(app: &App, preview: &Preview, canvas: &mut Canvas) {
    let (pager, theme) = (&app.catalog.body, &app.theme);
    let findings = finding_rows(preview, pager);
    let flashing = (app.authoring.as_ref())
        .and_then(|authoring| authoring.flashing_lines(&preview.entry.id, &preview.path))
        .unwrap_or_default();
    let digits = line_number_width(&app.catalog);
    for (row, (index, _)) in pager.visible().enumerate() {
        let line = pager.anchor_at(index).map_or(0, |(_, line)| line);
        let is_marked = preview.is_raw && app.catalog.marked_line == Some(line);
        if preview.is_raw && flashing.binary_search(&line).is_ok() {
            canvas.fill(row, theme.added_word);
        } else if is_marked {
            canvas.fill(row, theme.selection);
        }
        let mut gutter = match findings.iter().find(|(at, _)| *at == index) {
            _ if is_marked && pager.starts_block(index) => Text::of("▶", theme.accent),
            Some((_, severity)) => Text::of("▲", theme.severity(*severity)),
            None => Text::plain(" "),
        };
        let starts_line = index == 0 || pager.anchor_at(index - 1) != pager.anchor_at(index);
        if starts_line && let Some(digits) = digits {
            gutter.push(&format!("{line:>digits$} "), theme.muted);
        }
        canvas.write(row, &gutter);
    }
}

fn finding_rows(preview: &Preview, pager: &Pager) -> Vec<(usize, Severity)> {
    // A rendered main file starts after its frontmatter.
    let first_line = pager.anchor_at(0).map_or(usize::MAX, |(_, line)| line);
    let mut rows = Vec::new();
    for finding in preview.entry.report.open_findings() {
        if finding.file == preview.path
            && finding.severity > Severity::Info
            && let Some(line) = finding.line().filter(|line| *line >= first_line)
        {
            rows.push((pager.row_of_line(line), finding.severity));
        }
    }
    rows
}
