//! The tree of a skill's files.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::scan::{Finding, Severity};
use crate::snapshot;
use crate::text::human;
use crate::tui::doc::Text;
use crate::tui::state::browser::{Preview, Resource};
use crate::tui::state::{App, Pane};
use crate::tui::view::{framed, put_item, title};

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
