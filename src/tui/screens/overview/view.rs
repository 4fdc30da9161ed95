//! Draws the overview.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::item::ItemKind;
use crate::review::overview::{Overview, Source};
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::{Pane, shared};
use crate::tui::widgets::{Canvas, Scroll};

/// A line across, and the selected item's reason in full.
const DETAIL_ROWS: usize = 3;
const NAME_WIDTH: usize = 26;

pub fn layout(app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    let width = usize::from(area.width.saturating_sub(4)).max(1);
    let height =
        |pane| Length((text_of(app, pane).rows(width).len() as u16 + 2).min(area.height / 3));
    let list_height =
        (app.overview.rows.len().max(1) + DETAIL_ROWS + 2).min(area.height.into()) as u16;
    let heights = [
        height(Pane::Found),
        ratatui::layout::Constraint::Max(list_height),
        height(Pane::Rest),
        Fill(1),
    ];
    let [found, list, rest, _] = Layout::vertical(heights).areas(area);
    vec![(Pane::Found, found), (Pane::List, list), (Pane::Rest, rest)]
}

pub fn fit(app: &mut App, pane: Pane, inside: Rect) {
    if pane == Pane::List {
        app.overview.fit(
            usize::from(inside.height)
                .saturating_sub(DETAIL_ROWS)
                .max(1),
        );
    }
}

pub fn draw(app: &App, pane: Pane, canvas: &mut Canvas) {
    let title = match pane {
        Pane::List => return draw_list(app, canvas),
        Pane::Found => "Found, and not reviewed yet",
        _ => "The rest",
    };
    let mut inside = canvas.frame(title, "", Text::default(), Scroll::default());
    let mut inside = inside.inset(1, 1);
    for (index, row) in text_of(app, pane)
        .rows(inside.width().max(1))
        .iter()
        .enumerate()
    {
        inside.write_row(index, row);
    }
}

fn draw_list(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.overview, &app.theme);
    let count = format!(" {}", list.rows.len());
    let mut inside = canvas.frame("Worth reading", &count, Text::default(), list.scroll);
    let Some(why) = list.selected() else {
        let notice = if app.is_scan_complete() {
            " Nothing stands out. Rules cannot see everything."
        } else {
            " Still reading…"
        };
        return inside.write(0, &Text::of(notice, theme.muted));
    };
    for (row, is_selected, why) in list.visible() {
        let id = list.rows[list.scroll.top + row].key.as_deref();
        if let Some(entry) = id.and_then(|id| app.listing.entry(id)) {
            let name = Text::plain(entry.name()).with_width(NAME_WIDTH);
            inside.list_row(
                row,
                is_selected,
                (
                    name.and(&format!(" {why}"), theme.muted),
                    shared::worst_new_severity(entry, theme),
                ),
            );
        }
    }
    inside.details(list.scroll.height, &Text::plain(why));
}

fn text_of(app: &App, pane: Pane) -> Doc {
    let mut doc = Doc::default();
    match (&app.scan.overview, pane) {
        (Some(overview), Pane::Found) => add_found(app, overview, &mut doc),
        (Some(overview), _) if app.is_scan_complete() => add_rest(app, overview, &mut doc),
        _ => doc.line(Text::of("Still reading…", app.theme.muted)),
    }
    doc
}

fn add_found(app: &App, overview: &Overview, doc: &mut Doc) {
    doc.line(Text::bold(&ItemKind::tally(overview.kinds.iter().copied())));
    let source = |(source, count): &(Source, usize)| match source {
        Source::Root(root) => format!("{} ({count})", app.workspace.env.shorten(root)),
        Source::Plugins => format!("installed plugins ({count})"),
    };
    doc.labelled(
        "From",
        Text::plain(&human::some_of(overview.sources.iter().map(source), 3)),
        &app.theme,
    );
    let clients = overview
        .clients
        .iter()
        .map(|(client, count)| format!("{client} ({count})"));
    if !overview.clients.is_empty() {
        doc.labelled(
            "Clients",
            Text::plain(&human::some_of(clients, 4)),
            &app.theme,
        );
    }
}

fn add_rest(app: &App, overview: &Overview, doc: &mut Doc) {
    let rest = &overview.rest;
    let mut facts = format!(
        "{}, {} lines. None has a high finding",
        human::count(rest.ids.len(), "item"),
        human::number(rest.lines)
    );
    for (count, what) in [
        (rest.with_medium_finding, "with a medium one"),
        (rest.running_unasked, "running something unasked"),
    ] {
        facts.extend((count > 0).then(|| format!("; {count} {what}")));
    }
    doc.line(Text::plain(&(facts + ".")));
    let offer = " trusts them as found, and leaves those above in the queue. They stay marked as unread, and any later change is queued.";
    doc.line(Text::of(app.keymap.key(Action::Baseline), app.theme.accent.bold()).and_plain(offer));
}
