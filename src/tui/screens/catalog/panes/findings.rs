//! The findings, with the selected one spelled out.

use std::collections::BTreeSet;

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::scan::{Finding, Report, fold_repeats};
use crate::text::{visible, width};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Text, wrap};
use crate::tui::screens::Pane;
use crate::tui::widgets::{Canvas, List, ListRow, toggle};

/// Rows under the findings that spell out the selected one.
pub const DETAIL_ROWS: u16 = 4;

#[derive(Default)]
pub struct FindingList {
    /// Each with the number of findings that its row stands for.
    pub list: List<(Finding, usize)>,
    /// The rules whose repeats are listed one by one.
    unfolded: BTreeSet<String>,
    /// Minor advice is only counted until it is asked for.
    pub shows_minor: bool,
    pub minor_count: usize,
}

impl FindingList {
    pub fn rebuild(&mut self, report: &Report) {
        let row = |finding: &Finding, count: usize| {
            let key = format!("{}{}{}", finding.id, finding.location(), finding.message);
            ListRow::new(key, (finding.clone(), count))
        };
        let mut rows = Vec::new();
        self.minor_count = report
            .findings
            .iter()
            .filter(|finding| finding.is_minor())
            .count();
        let shown = report
            .findings
            .iter()
            .filter(|finding| self.shows_minor || !finding.is_minor());
        for fold in fold_repeats(shown) {
            match self.unfolded.contains(&fold[0].rule) {
                true => rows.extend(fold.iter().map(|finding| row(finding, 1))),
                false => rows.push(row(fold[0], fold.len())),
            }
        }
        self.list.replace(rows);
    }

    pub fn selected(&self) -> Option<&Finding> {
        self.list.selected().map(|(finding, _)| finding)
    }

    pub fn is_on_fold(&self) -> bool {
        self.list.selected().is_some_and(|(_, count)| *count > 1)
    }

    /// Lists the repeats of the selected finding's rule or folds them again, or else the minor advice.
    pub fn toggle_repeats(&mut self, report: &Report) {
        let rule = self.selected().map(|finding| finding.rule.clone());
        match rule.filter(|rule| self.is_on_fold() || self.unfolded.contains(rule)) {
            Some(rule) => toggle(&mut self.unfolded, rule),
            None => self.shows_minor ^= true,
        }
        self.rebuild(report);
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

/// The rows that are left for the list.
fn list_height(app: &App, inside: Rect) -> usize {
    let has_details = app.focus == Pane::Findings && inside.height > DETAIL_ROWS;
    usize::from(inside.height - if has_details { DETAIL_ROWS } else { 0 })
}

pub fn fit(app: &mut App, inside: Rect) {
    let capacity = list_height(app, inside) / rows_per_finding(inside);
    app.catalog.findings.list.fit(capacity);
}

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.catalog.findings.list, &app.theme);
    let corner = match app.catalog.findings.minor_count {
        count if count == 0 || app.catalog.findings.shows_minor => String::new(),
        count => format!("{} {count} minor", app.keymap.key(Action::Expand)),
    };
    let mut inside = canvas.frame(
        "Findings",
        &summary(app),
        Text::of(&corner, theme.muted),
        list.scroll,
    );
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
    for (index, is_selected, row) in list.visible() {
        draw_finding(&mut inside, index, is_selected && shows_selection, row);
    }
    let details_row = list_height(app, inside.area);
    if details_row < inside.height()
        && let Some((finding, _)) = list.selected()
    {
        let text = Text::plain(&format!("{}. ", finding.message)).and(&finding.remedy, theme.muted);
        inside.details(details_row, &text);
    }
}

fn summary(app: &App) -> String {
    let findings = app
        .catalog
        .previewed_entry()
        .into_iter()
        .flat_map(|entry| &entry.report.findings);
    let shown = findings.filter(|finding| app.catalog.findings.shows_minor || !finding.is_minor());
    let open = shown
        .clone()
        .filter(|finding| finding.accepted.is_none())
        .count();
    match shown.count() - open {
        0 => format!(" {open}"),
        accepted => format!(" {open} · {accepted} accepted"),
    }
}

fn draw_finding(
    canvas: &mut Canvas,
    index: usize,
    is_selected: bool,
    (finding, count): &(Finding, usize),
) {
    let (theme, severity) = (canvas.theme, finding.severity);
    let (label, label_style, style) = match finding.accepted {
        Some(_) => ("accepted", theme.muted, theme.muted),
        None => (severity.name(), theme.severity(severity), Style::new()),
    };
    let label = Text::of(&format!("{label:<8} "), label_style);
    let times = if *count > 1 {
        format!("{count}× ")
    } else {
        String::new()
    };
    let message = Text::of(&times, theme.accent).and(&finding.message, style);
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
