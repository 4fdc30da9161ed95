//! Draws the list of waiting items.

use ratatui::layout::Rect;

use super::Version;
use crate::catalog::Entry;
use crate::item::ItemKind;
use crate::sys;
use crate::text::{human, width};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::{Pane, diff_pane, shared};
use crate::tui::widgets::{Canvas, Card};

pub fn fit(app: &mut App, pane: Pane, inside: Rect) {
    match pane {
        Pane::Diff => diff_pane::fit(app, inside),
        _ => app.queue.list.fit_cards(inside),
    }
}

pub fn draw(app: &App, pane: Pane, canvas: &mut Canvas) {
    if pane == Pane::Diff {
        return diff_pane::draw(app, canvas);
    }
    let (list, theme) = (&app.queue.list, &app.theme);
    let position = format!(" {} of {}", list.scroll.cursor + 1, list.rows.len());
    let corner = match (app.queue.picks.mark_count(), app.queue.waiting_elsewhere) {
        (0, 0) => Text::default(),
        (0, elsewhere) => Text::of(&format!("{elsewhere} elsewhere"), theme.muted),
        (marked, _) => Text::of(&format!("{marked} marked"), theme.accent),
    };
    let mut inside = canvas.frame("Queue", &position, corner, list.scroll);
    inside.cards(list, |row| {
        card(app, app.listing.at(row.index), row.is_part)
    });
}

fn card(app: &App, entry: &Entry, is_part: bool) -> Card {
    let (picks, theme) = (&app.queue.picks, &app.theme);
    let left_out = picks.left_out_of(&Version::of(entry)).len();
    let mut detail = match &entry.proposed {
        _ if left_out > 0 => format!("{} left out", human::count(left_out, "part")),
        _ if entry.is_rejected_but_live() => "rejected, still live".into(),
        _ if entry.is_rejected_in_place() => "rejected".into(),
        _ if entry.is_newly_covered => "now also covered".into(),
        Some(proposed) if !proposed.conflicts.is_empty() => "in conflict".into(),
        Some(proposed) => format!("from {}", width::truncate(&proposed.proposal.by, 12)),
        None if entry.same_as.is_some() => "same as approved".into(),
        None => entry.status.name().into(),
    };
    let is_said = entry.is_rejected_in_place() || entry.is_newly_covered;
    if entry.is_group() && !is_said {
        detail = format!(
            "plugin · {} {detail}",
            human::count(entry.parts.len(), "part")
        );
    } else if !entry.kind().is_skill() && !is_part && !is_said {
        detail = format!("{} · {detail}", entry.kind().name());
    } else if let Some(at) = entry.since() {
        detail += &format!(" · {}", human::ago(at, sys::now()));
    }
    let mark = if picks.is_marked(entry) { "■ " } else { "" };
    let indent = Text::spaces(if is_part { 2 } else { 0 });
    let sign = match app.queue.unfolded.contains(&entry.id) {
        _ if !entry.is_group() => shared::status_sign(entry.status, theme),
        true => Text::of("▾ ", theme.status(entry.status).1),
        false => Text::of("▸ ", theme.status(entry.status).1),
    };
    let name = if is_part {
        entry.part_name()
    } else {
        entry.name()
    };
    Card {
        headline: indent
            .clone()
            .and(mark, theme.accent)
            .then(sign)
            .and_plain(name),
        detail: indent.and(&detail, theme.muted),
        badge: shared::worst_severity(entry, theme),
    }
}

pub fn explain_empty(app: &App, doc: &mut Doc) {
    let (entries, theme) = (app.listing.entries.iter(), &app.theme);
    let trusted =
        entries.filter(|entry| entry.status.is_on_disk() && !entry.status.awaits_decision());
    doc.line(Text::of("✓ ", theme.good).then(Text::bold("Nothing waits for a decision.")));
    doc.blank_line();
    let skills = ItemKind::tally(trusted.map(Entry::kind));
    let trusted = format!("{skills} trusted. A change or a proposal shows up here at once.");
    doc.line(Text::of(&trusted, theme.muted));
    if !app.listing.unreviewed.is_empty() {
        let paths = app
            .listing
            .unreviewed
            .iter()
            .map(|path| app.workspace.env.shorten(path));
        let (paths, key) = (human::some_of(paths, 2), app.keymap.key(Action::Notes));
        doc.line(Text::of(
            &format!("Not reviewed: {paths}. {key} says more."),
            theme.muted,
        ));
    }
    if app.queue.waiting_elsewhere > 0 {
        let items = human::count(app.queue.waiting_elsewhere, "item");
        let elsewhere = format!("{items} in roots that are not in view.");
        doc.line(Text::of(&elsewhere, theme.warning));
    }
}
