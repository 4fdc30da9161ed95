//! Draws the list of waiting items.

use ratatui::layout::Rect;

use super::Version;
use super::state::Row;
use crate::catalog::Entry;
use crate::item::ItemKind;
use crate::text::{human, visible, width};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::{Pane, diff_pane, shared};
use crate::tui::widgets::{Canvas, Card};

pub fn fit(app: &mut App, pane: Pane, inside: Rect) {
    match pane {
        Pane::Diff => diff_pane::fit(app, inside),
        Pane::Files => diff_pane::files::fit(app, inside.height.into()),
        _ => app.queue.list.fit_cards(inside),
    }
}

pub fn draw(app: &App, pane: Pane, canvas: &mut Canvas) {
    match pane {
        Pane::Diff => diff_pane::draw(app, canvas),
        Pane::Files => diff_pane::files::draw(app, canvas),
        _ => draw_list(app, canvas),
    }
}

fn draw_list(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.queue.list, &app.theme);
    let count = |rows: usize| {
        list.rows
            .iter()
            .take(rows)
            .filter_map(|row| row.item.item())
            .filter(|item| !item.is_part)
            .count()
    };
    let mut position = format!(
        " {} of {}",
        count(list.scroll.cursor + 1),
        count(list.rows.len())
    );
    if !app.queue.filter.is_empty() {
        position += &format!(" · {}", app.queue.filter);
    }
    let corner = match (app.queue.picks.mark_count(), app.queue.waiting_elsewhere) {
        (0, 0) => Text::default(),
        (0, elsewhere) => Text::of(&format!("{elsewhere} elsewhere"), theme.muted),
        (marked, _) => Text::of(&format!("{marked} marked"), theme.accent),
    };
    let mut inside = canvas.frame("Queue", &position, corner, list.scroll);
    let room = inside.width().saturating_sub(7);
    inside.cards(list, |row| match row {
        Row::Item(item) => card(app, app.listing.at(item.index), item.is_part),
        Row::Heading(section, count) => Card {
            headline: Text::of(
                &width::truncate_start(&visible::line(&section.name(&app.workspace.env)), room),
                theme.muted.bold(),
            ),
            figure: Text::of(&count.to_string(), theme.muted),
            is_heading: true,
            ..Card::default()
        },
    });
    if list.rows.is_empty() {
        inside.write(0, &Text::of(" No item matches.", theme.muted));
    }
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
        Some(proposed) if entry.last_round().is_some() => {
            format!("round {}", proposed.thread.round())
        }
        None if entry.paired_until.is_some() => "open for editing".into(),
        Some(proposed) => format!("from {}", width::truncate(&proposed.proposal.by, 12)),
        None if entry.renamed_from().is_some() => "renamed".into(),
        None if entry.same_as.is_some() => "same as approved".into(),
        None => entry.status.name().into(),
    };
    let is_said = entry.is_rejected_in_place() || entry.is_newly_covered;
    if entry.is_group() && !is_said {
        detail = format!("plugin, {}", human::count(entry.parts.len(), "part"));
    } else if !entry.kind().is_skill() && !is_part && !is_said {
        detail = format!("{} · {detail}", entry.kind().name());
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
        badge: shared::worst_new_severity(entry, theme),
        figure: Text::of(
            &entry
                .lines_to_read
                .filter(|_| !is_said)
                .map(|lines| human::count(lines, "line"))
                .unwrap_or_default(),
            theme.muted,
        ),
        is_heading: false,
    }
}

pub fn explain_empty(app: &App, doc: &mut Doc) {
    let (entries, theme) = (app.listing.entries.iter(), &app.theme);
    let trusted =
        entries.filter(|entry| entry.status.is_on_disk() && !entry.status.awaits_decision());
    doc.line(Text::of("✓ ", theme.good).then(Text::bold("Nothing waits for a decision.")));
    doc.blank_line();
    let has_unread_text = |entry: &&Entry| {
        app.listing
            .ledger
            .lineage(&entry.identity.lineage)
            .has_unread_text()
    };
    let unread = match trusted.clone().filter(has_unread_text).count() {
        0 => String::new(),
        count => format!(", {count} without being read in full"),
    };
    let skills = ItemKind::tally(trusted.map(Entry::kind));
    let trusted =
        format!("{skills} trusted{unread}. A change or a proposal shows up here at once.");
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
