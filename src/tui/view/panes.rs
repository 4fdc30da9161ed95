//! The panes about the selection: frontmatter, body, resources, findings and the diff.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{after, framed, put, put_item, put_row, tint, title};
use crate::scan::{Finding, Severity, Verdict};
use crate::snapshot;
use crate::text::human;
use crate::tui::doc::{Text, wrap};
use crate::tui::state::browser::{Preview, Resource};
use crate::tui::state::{App, Pane, Tab};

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
    for (row, index) in pager
        .scroll
        .visible()
        .enumerate()
        .filter(|_| app.browser.preview.is_some())
    {
        put_row(app, buffer, after(inside, 1), row, &pager.rows[index]);
    }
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
    let digits = number_width(app);
    let text_area = Rect {
        width: inside.width.saturating_sub(1),
        ..inside
    };
    for (row, index) in pager.scroll.visible().enumerate() {
        let line = pager.anchor_at(index).map_or(0, |anchor| anchor.1);
        let is_marked = browser.marked_line == Some(line) && preview.is_raw;
        if is_marked {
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
        put_row(
            app,
            buffer,
            after(text_area, 1 + digits),
            row,
            &pager.rows[index],
        );
    }
}

pub fn resources(app: &App, area: Rect, buffer: &mut Buffer) {
    let list = &app.browser.resources;
    let totals = app.browser.preview.as_ref().map(|preview| {
        (
            preview.snapshot.entries().len(),
            preview.snapshot.total_bytes(),
        )
    });
    let (count, size) = totals
        .map(|(count, bytes)| (format!(" {count}"), human::size(bytes)))
        .unwrap_or_default();
    let heading = (
        title(app, Pane::Resources, "Resources", &count),
        Text::of(&size, app.theme.muted),
    );
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::Resources,
        heading,
        &list.scroll,
    );
    let Some(preview) = &app.browser.preview else {
        return;
    };
    for (row, index) in list.scroll.visible().enumerate() {
        put_item(
            app,
            buffer,
            inside,
            row,
            (index == list.scroll.cursor).then_some(Pane::Resources),
            resource(app, preview, &list.rows[index].item),
        );
    }
}

fn resource(app: &App, preview: &Preview, resource: &Resource) -> (Text, Text) {
    let (theme, path) = (&app.theme, resource.path());
    let indent = Text::plain(&"  ".repeat(snapshot::ancestors(path).count().min(8)));
    let name = snapshot::base_name(path);
    let state = Text::of(
        if preview.entry.state.iter().any(|marked| marked == path) {
            "state "
        } else {
            ""
        },
        theme.muted,
    );
    let is_inside = |finding: &&Finding| {
        snapshot::is_within(finding.place_in_skill().0, path)
            && finding.severity >= Severity::Medium
    };
    let alarm = preview
        .entry
        .report
        .open_findings()
        .find(is_inside)
        .map(|finding| Text::of(" ▲", theme.severity(finding.severity)))
        .unwrap_or_default();
    match resource {
        Resource::Folder { is_open: true, .. } => {
            (indent.and(&format!("{name}/"), theme.accent), state)
        }
        Resource::Folder { files, .. } => (
            indent.and(&format!("{name}/ …"), theme.accent).then(alarm),
            state.and(&human::count(*files, "file"), theme.muted),
        ),
        Resource::ByProduct(_) => (
            indent.and(name, theme.muted),
            Text::of("by-product", theme.muted),
        ),
        Resource::File(_) => {
            let entry = preview
                .snapshot
                .entries()
                .get(path)
                .cloned()
                .unwrap_or_default();
            let change = preview
                .changes
                .get(path)
                .map(|status| theme.status(*status))
                .map(|(sign, style)| Text::of(&format!("{sign} "), style));
            let link = entry
                .link
                .map(|target| format!(" → {target}"))
                .unwrap_or_default();
            let detail = match (entry.file, entry.unread) {
                (Some(file), _) => Text::of(if file.executable { "x " } else { "" }, theme.warning)
                    .and(&human::size(file.size), theme.muted),
                (None, unread) => Text::of(unread.map_or("link", |_| "unread"), theme.warning),
            };
            (
                indent
                    .then(change.unwrap_or_default())
                    .and(name, Style::new())
                    .then(alarm)
                    .and(&link, theme.hidden),
                state.then(detail),
            )
        }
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
        let place = crate::text::width::truncate_start(
            &crate::text::visible::line(&finding.place()),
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
        let (selection, place) = (
            is_selected.then_some(Pane::Findings),
            Text::of(&place, theme.muted),
        );
        if rows_per_finding(inside) == 1 {
            put_item(
                app,
                buffer,
                inside,
                row,
                selection,
                (label.then(message), place),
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
            (indent.then(rest), place),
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
    for (row, index) in review.pager.scroll.visible().enumerate() {
        if is_focused && index == review.pager.scroll.cursor {
            put(buffer, inside, row, &Text::of("▌", theme.accent));
        }
        put_row(app, buffer, text_area, row, &review.pager.rows[index]);
    }
}
