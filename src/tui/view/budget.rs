//! The budget tab: a bar for each client, and the selected client's skills, the dearest first.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{after, framed, put, put_item, title};
use crate::catalog::Entry;
use crate::catalog::budget::{Budget, Line};
use crate::clients::Scope;
use crate::scan::Category;
use crate::text::human::{count, number};
use crate::tui::doc::Text;
use crate::tui::state::{App, Pane};

/// Rows under the clients that spell out the selected one.
pub const DETAIL_ROWS: usize = 2;
/// What a client's row needs beside its bar.
const FIGURES_WIDTH: usize = 56;

/// Each scope has a fill of its own, since colour never works alone.
fn fill(app: &App, scope: Option<Scope>) -> (&'static str, Style) {
    match scope {
        None => ("░", app.theme.muted),
        Some(Scope::Project | Scope::Folder) => ("▆", app.theme.good),
        Some(Scope::User) => ("▓", app.theme.accent),
        Some(Scope::System | Scope::Plugin) => ("▒", app.theme.warning),
    }
}

pub fn clients(app: &App, area: Rect, buffer: &mut Buffer) {
    let (list, theme) = (&app.spending.clients, &app.theme);
    let role = app
        .listing
        .ledger
        .active_role
        .as_ref()
        .map(|name| Text::of(&format!("role {name}"), theme.accent));
    let heading = (
        title(
            app,
            Pane::Clients,
            "Clients",
            " · paid in every conversation",
        ),
        role.unwrap_or_default(),
    );
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::Clients,
        heading,
        &list.scroll,
    );
    let cells = usize::from(inside.width)
        .saturating_sub(FIGURES_WIDTH)
        .clamp(4, 70);
    let scale = list
        .rows
        .iter()
        .map(|row| row.item.whole())
        .max()
        .unwrap_or(0);
    for (row, index) in list.scroll.visible().enumerate() {
        let budget = &list.rows[index].item;
        let segment = |bar: Text, (scope, cells)| {
            let (cell, style) = fill(app, scope);
            bar.and(&cell.repeat(cells), style)
        };
        let bar = budget
            .bar(cells, scale)
            .into_iter()
            .fold(Text::default(), segment);
        let rest = "·".repeat(cells.saturating_sub(bar.width()));
        let left = Text::plain(&format!("{:<9}", budget.client))
            .then(bar)
            .and(&rest, theme.border)
            .and(
                &format!("{:>8} chars", number(budget.chars())),
                Style::new(),
            )
            .and(
                &format!("{:>8} tokens", format!("~{}", number(budget.tokens()))),
                theme.muted,
            );
        let style = if budget.is_over() {
            theme.danger.bold()
        } else {
            theme.muted
        };
        let selection = (index == list.scroll.cursor).then_some(Pane::Clients);
        put_item(
            app,
            buffer,
            inside,
            row,
            selection,
            (left, Text::of(&budget.against_limit(), style)),
        );
    }
    if let Some(budget) = list.selected() {
        let (detail, first) = (after(inside, 1), list.scroll.height);
        put(buffer, detail, first, &legend(app, budget));
        put(
            buffer,
            detail,
            first + 1,
            &Text::of(&budget.notes.join(" "), theme.muted),
        );
    }
}

fn legend(app: &App, budget: &Budget) -> Text {
    let own = (budget.fixed > 0).then_some((None, budget.fixed));
    let scopes = budget
        .by_scope()
        .into_iter()
        .map(|(scope, chars)| (Some(scope), chars));
    own.into_iter()
        .chain(scopes)
        .fold(Text::default(), |line, (scope, chars)| {
            let (cell, style) = fill(app, scope);
            let name = scope.map_or("its own", Scope::name);
            line.and(cell, style)
                .and(&format!(" {name} {}   ", number(chars)), app.theme.muted)
        })
}

pub fn skills(app: &App, area: Rect, buffer: &mut Buffer) {
    let (spending, theme) = (&app.spending, &app.theme);
    let (list, budget) = (&spending.skills, spending.clients.selected());
    let about = budget.map(|budget| {
        format!(
            " · {} for {}",
            count(budget.lines.len(), "skill"),
            budget.client
        )
    });
    let marked = (!spending.marked.is_empty()).then(|| format!("{} marked", spending.marked.len()));
    let heading = (
        title(app, Pane::List, "Dearest first", &about.unwrap_or_default()),
        Text::of(&marked.unwrap_or_default(), theme.accent),
    );
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::List,
        heading,
        &list.scroll,
    );
    let dearest = budget
        .and_then(|budget| budget.lines.first())
        .map_or(1, |line| line.chars.max(1));
    for (row, index) in list.scroll.visible().enumerate() {
        let (position, line) = &list.rows[index].item;
        let text = skill(
            app,
            &spending.listing.entries[*position],
            line.as_ref(),
            dearest,
            inside.width,
        );
        let selection = (index == list.scroll.cursor).then_some(Pane::List);
        put_item(app, buffer, inside, row, selection, (text, Text::default()));
    }
}

fn skill(app: &App, entry: &Entry, line: Option<&Line>, dearest: usize, width: u16) -> Text {
    let (theme, cells) = (&app.theme, usize::from(width / 10));
    let mark = if app.spending.marked.contains(entry.name()) {
        "■ "
    } else {
        "  "
    };
    let style = if line.is_some() {
        Style::new()
    } else {
        theme.muted
    };
    let name = Text::of(mark, theme.accent)
        .and(entry.name(), style)
        .fit(usize::from(width / 4).max(22), Style::new());
    let Some(line) = line else {
        return name.and("  disabled", theme.muted);
    };
    let (cell, style) = fill(app, Some(line.scope));
    let bar = Text::of(&cell.repeat((line.chars * cells).div_ceil(dearest)), style);
    let finding = entry
        .report
        .open_findings()
        .find(|finding| finding.category == Category::Catalog);
    let remark = finding.map(|finding| {
        let words = if width < 110 {
            &finding.rule
        } else {
            &finding.message
        };
        Text::of("▲ ", theme.severity(finding.severity)).and(words, Style::new())
    });
    name.and(&format!("{:>7} ", number(line.chars)), Style::new())
        .then(bar.fit(cells, Style::new()))
        .and(
            &format!(
                " {:<7} ratio {:<5}",
                line.scope.name(),
                entry.summary.cost.ratio_text()
            ),
            theme.muted,
        )
        .then(remark.unwrap_or_default())
}
