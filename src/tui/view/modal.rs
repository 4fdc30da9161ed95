//! Pages, prompts and dialogs.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Clear, Widget};
use tui_input::Input;

use super::bars::hint_line;
use super::{after, framed, put, put_item, put_row, tint};
use crate::catalog::filter::QUALIFIERS;
use crate::catalog::search::{self, Hit, MAX_HITS};
use crate::text::{human, visible, width};
use crate::tui::actions::Action;
use crate::tui::doc::Text;
use crate::tui::layout::{self, Areas};
use crate::tui::state::App;
use crate::tui::state::list::List;
use crate::tui::state::modal::{Consent, Dialog, Modal, Prompt, Purpose};
use crate::tui::state::pager::Pager;
use crate::tui::state::scroll::Scroll;

/// The rows at the bottom of a box that do not scroll: a gap, any text field, and the hints.
pub fn control_rows(modal: &Modal) -> usize {
    match modal {
        Modal::Dialog(dialog)
            if matches!(
                dialog.consent,
                Consent::Reason { .. } | Consent::Confirmation(_)
            ) =>
        {
            4
        }
        _ => 2,
    }
}

/// Returns where the text cursor goes, if anything is being typed.
pub fn draw(app: &App, areas: &Areas, buffer: &mut Buffer) -> Option<Position> {
    let modal = app.modal.as_ref()?;
    let controls = control_rows(modal);
    match modal {
        Modal::Waiting(_) => {
            let notice = app.message.as_ref().map_or("Working…", |(text, _)| text);
            let notice = Text::of(&format!(" {notice}"), app.theme.muted);
            footer(areas, buffer, &notice);
        }
        Modal::Page { title, pager } => drop(page(
            app,
            buffer,
            title,
            pager,
            controls,
            &[("esc", "close")],
        )),
        Modal::Hits { query, list } => hits(app, buffer, query, list),
        Modal::Prompt(prompt) => return Some(self::prompt(app, areas, buffer, prompt)),
        Modal::Dialog(dialog) => {
            let cursor = self::dialog(app, buffer, dialog, controls);
            if dialog.outdated_item(&app.listing).is_some() {
                let notice = " It changed while this dialog was open, so nothing can be decided.";
                footer(areas, buffer, &Text::of(notice, app.theme.danger));
            }
            return cursor;
        }
    }
    None
}

fn footer(areas: &Areas, buffer: &mut Buffer, text: &Text) {
    Clear.render(areas.footer, buffer);
    put(buffer, areas.footer, 0, text);
}

/// An empty box with its hints. Returns the room for text.
fn open_box(
    app: &App,
    buffer: &mut Buffer,
    title: &str,
    rows: usize,
    scroll: &Scroll,
    hints: &[(&str, &str)],
) -> Rect {
    buffer.set_style(app.screen, Style::new().dim());
    let area = layout::modal(app.screen, rows);
    // A wide character just outside would otherwise spill over the border.
    Clear.render(
        area.outer(Margin::new(1, 0)).intersection(app.screen),
        buffer,
    );
    let more = scroll.length.saturating_sub(scroll.visible().end);
    let remark = if more > 0 {
        Text::of(&format!("↓ {more} more"), app.theme.warning)
    } else {
        Text::default()
    };
    let inside = framed(
        app,
        buffer,
        area,
        true,
        (Text::of(title, app.theme.accent.bold()), remark),
        scroll,
    )
    .inner(Margin::new(1, 0));
    put(
        buffer,
        inside,
        usize::from(inside.height).saturating_sub(1),
        &hint_line(app, hints, inside.width.into()),
    );
    inside
}

fn page(
    app: &App,
    buffer: &mut Buffer,
    title: &str,
    pager: &Pager,
    controls: usize,
    hints: &[(&str, &str)],
) -> Rect {
    let inside = open_box(
        app,
        buffer,
        title,
        pager.length() + controls,
        &pager.scroll,
        hints,
    );
    for (row, (_, content)) in pager.visible().enumerate() {
        put_row(app, buffer, inside, row, content);
    }
    inside
}

fn dialog(app: &App, buffer: &mut Buffer, dialog: &Dialog, controls: usize) -> Option<Position> {
    let verb = dialog
        .title
        .split([' ', ':'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let mut hints = match &dialog.consent {
        Consent::Yes => vec![("y", verb.as_str())],
        Consent::Reason { .. } | Consent::Confirmation(_) => vec![("enter", verb.as_str())],
        Consent::Withdrawn => Vec::new(),
    };
    if dialog.consent == Consent::Yes && !dialog.prepared.admission.is_empty() {
        let others = [
            (Action::SaveNote, "save as a note"),
            (Action::ApproveInto, "approve into…"),
            (Action::Reject, "reject"),
        ];
        hints.extend(others.map(|(action, verb)| (app.keymap.key(action), verb)));
    }
    hints.push(("esc", if hints.is_empty() { "close" } else { "cancel" }));
    let inside = page(app, buffer, &dialog.title, &dialog.pager, controls, &hints);
    let label = match &dialog.consent {
        Consent::Reason { is_required } => Text::of(
            if *is_required {
                "Reason: "
            } else {
                "Reason (optional): "
            },
            Style::new().bold(),
        ),
        Consent::Confirmation(word) => Text::of(
            &format!("Type \"{word}\" to go ahead: "),
            app.theme.danger.bold(),
        ),
        Consent::Yes | Consent::Withdrawn => return None,
    };
    Some(field(
        buffer,
        inside,
        usize::from(inside.height).saturating_sub(3),
        &label,
        &dialog.input,
    ))
}

/// A label and a text field, scrolled so that its cursor is in view.
fn field(buffer: &mut Buffer, area: Rect, row: usize, label: &Text, input: &Input) -> Position {
    put(buffer, area, row, label);
    let rest = after(area, label.width());
    let (before, later) = input.value().split_at(
        input
            .value()
            .char_indices()
            .nth(input.cursor())
            .map_or(input.value().len(), |(at, _)| at),
    );
    let before = width::truncate_start(
        &visible::line(before),
        usize::from(rest.width).saturating_sub(1),
    );
    put(
        buffer,
        rest,
        row,
        &Text::plain(&before).and(later, Style::new()),
    );
    Position::new(rest.x + width::of(&before) as u16, area.y + row as u16)
}

fn prompt(app: &App, areas: &Areas, buffer: &mut Buffer, prompt: &Prompt) -> Position {
    let theme = &app.theme;
    let (label, hint) = match &prompt.purpose {
        Purpose::Filter => ("Filter", QUALIFIERS),
        Purpose::Search => ("Search", ""),
        Purpose::SearchEverywhere => (
            "Search all skills",
            if app.last_hits.is_some() {
                "enter alone: the last results"
            } else {
                ""
            },
        ),
        Purpose::Root(..) => ("Approve into which root?", ""),
        Purpose::MoveTo(_) => ("Move to which root?", ""),
        Purpose::NameRole => ("Name the role", ""),
        Purpose::ChooseRole => ("Apply which role?", ""),
        Purpose::StatePath(_) => ("Mark or unmark which path as state?", ""),
    };
    if matches!(
        prompt.purpose,
        Purpose::Root(..) | Purpose::StatePath(_) | Purpose::MoveTo(_) | Purpose::ChooseRole
    ) {
        let inside = open_box(
            app,
            buffer,
            label,
            prompt.choices.len() + 4,
            &Scroll::default(),
            &[
                ("↑↓", "choose, or type one"),
                ("enter", "next"),
                ("esc", "cancel"),
            ],
        );
        for (row, choice) in prompt
            .choices
            .iter()
            .enumerate()
            .take(usize::from(inside.height).saturating_sub(4))
        {
            put_item(
                app,
                buffer,
                inside,
                row + 2,
                (choice == prompt.input.value()).then_some(app.focus),
                (Text::plain(choice), Text::default()),
            );
        }
        return field(
            buffer,
            inside,
            0,
            &Text::of("› ", theme.accent),
            &prompt.input,
        );
    }
    Clear.render(areas.footer, buffer);
    let columns = usize::from(areas.footer.width);
    if label.len() + prompt.input.value().len() + hint.len() + 8 < columns {
        put(
            buffer,
            after(areas.footer, columns - hint.len() - 1),
            0,
            &Text::of(hint, theme.muted),
        );
    }
    field(
        buffer,
        areas.footer,
        0,
        &Text::of(&format!(" {label} › "), theme.accent.bold()),
        &prompt.input,
    )
}

fn hits(app: &App, buffer: &mut Buffer, query: &str, list: &List<Hit>) {
    let count = if list.rows.len() >= MAX_HITS {
        format!("The first {MAX_HITS} lines")
    } else {
        human::count(list.rows.len(), "line")
    };
    let inside = open_box(
        app,
        buffer,
        &format!("{count} with \"{query}\""),
        list.rows.len() + 2,
        &list.scroll,
        &[("enter", "open"), ("esc", "close")],
    );
    let (pattern, columns) = (search::literal(query), usize::from(inside.width) * 2 / 5);
    for (row, index) in list.scroll.visible().enumerate() {
        let hit = &list.rows[index].item;
        let location = Text::of(&hit.name, app.theme.accent).and(
            &format!(" {}:{}", crate::snapshot::base_name(&hit.file), hit.line),
            app.theme.muted,
        );
        let line = Text::plain(&hit.text);
        let found: Vec<_> = pattern
            .iter()
            .filter_map(|pattern| Some(pattern.find(&line.content())?.range()))
            .collect();
        if index == list.scroll.cursor {
            tint(buffer, inside, row, app.theme.selection);
        }
        put(
            buffer,
            inside,
            row,
            &location
                .fit(columns, Style::new())
                .and(" ", Style::new())
                .then(line.overlaid(&found, app.theme.found)),
        );
    }
}
