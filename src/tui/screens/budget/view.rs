//! Draws a bar for each client, and under them the selected client's skills.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;

use crate::catalog::budget::{self, Budget, Line};
use crate::catalog::{Entry, Status};
use crate::clients::Scope;
use crate::scan::Category;
use crate::text::human::{count, number};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::Pane;
use crate::tui::screens::screen::Hint;
use crate::tui::theme::Theme;
use crate::tui::widgets::Canvas;

/// Rows under the clients that spell out the selected one.
const DETAIL_ROWS: usize = 2;
/// What a client's row needs beside its bar.
const FIGURES_WIDTH: usize = 56;

pub fn layout(app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    let wanted = app.budget.clients.rows.len() + DETAIL_ROWS + 2;
    let rows = wanted.min(usize::from(area.height / 2)) as u16;
    let [clients, skills] = Layout::vertical([Length(rows), Fill(1)]).areas(area);
    vec![(Pane::Clients, clients), (Pane::List, skills)]
}

pub fn fit(app: &mut App, pane: Pane, inside: Rect) {
    let height = usize::from(inside.height);
    match pane {
        Pane::Clients => app.budget.clients.fit(height.saturating_sub(DETAIL_ROWS)),
        _ => app.budget.skills.fit(height),
    }
}

pub fn draw(app: &App, pane: Pane, canvas: &mut Canvas) {
    match pane {
        Pane::Clients => draw_clients(app, canvas),
        _ => draw_skills(app, canvas),
    }
}

/// Each scope has a fill of its own, so that the bar can be read without colour.
fn bar(scope: Option<Scope>, cells: usize, theme: &Theme) -> Text {
    let (cell, style) = match scope {
        None => ("░", theme.muted),
        Some(Scope::Project | Scope::Folder) => ("▆", theme.good),
        Some(Scope::User) => ("▓", theme.accent),
        Some(Scope::System | Scope::Plugin) => ("▒", theme.warning),
    };
    Text::of(&cell.repeat(cells), style)
}

fn draw_clients(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.budget.clients, &app.theme);
    let role = match &app.listing.ledger.active_role {
        Some(name) => Text::of(&format!("role {name}"), theme.accent),
        None => Text::default(),
    };
    let detail = " · paid in every conversation";
    let mut inside = canvas.frame("Clients", detail, role, list.scroll);
    let cells = inside.width().saturating_sub(FIGURES_WIDTH).clamp(4, 70);
    let scale = budget::scale(list.rows.iter().map(|row| &row.item));
    inside.list(list, |budget| client_row(budget, cells, scale, theme));
    if let Some(budget) = list.selected() {
        let (mut details, first) = (inside.inset(1, 0), list.scroll.height);
        details.write(first, &legend(budget, theme));
        details.write(first + 1, &Text::of(&budget.notes.join(" "), theme.muted));
    }
}

fn client_row(budget: &Budget, cells: usize, scale: usize, theme: &Theme) -> (Text, Text) {
    let segments = budget.bar(cells, scale).into_iter();
    let used: Text = segments
        .map(|(scope, cells)| bar(scope, cells, theme))
        .collect();
    let free = "·".repeat(cells.saturating_sub(used.width()));
    let tokens = format!("~{}", number(budget.tokens()));
    let left = Text::plain(&format!("{:<9}", budget.client))
        .then(used)
        .and(&free, theme.border)
        .and_plain(&format!("{:>8} chars", number(budget.chars())))
        .and(&format!("{tokens:>8} tokens"), theme.muted);
    let style = if budget.is_over() {
        theme.danger.bold()
    } else {
        theme.muted
    };
    (left, Text::of(&budget.against_limit(), style))
}

fn legend(budget: &Budget, theme: &Theme) -> Text {
    let part = |scope: Option<Scope>, chars| {
        let name = scope.map_or("its own", Scope::name);
        bar(scope, 1, theme).and(&format!(" {name} {}   ", number(chars)), theme.muted)
    };
    let own = (budget.fixed > 0).then(|| part(None, budget.fixed));
    let scopes = budget.by_scope().into_iter();
    let scopes = scopes.map(|(scope, chars)| part(Some(scope), chars));
    own.into_iter().chain(scopes).collect()
}

fn draw_skills(app: &App, canvas: &mut Canvas) {
    let (state, theme) = (&app.budget, &app.theme);
    let budget = state.clients.selected();
    let detail = budget.map_or(String::new(), |budget| {
        let skills = count(budget.lines.len(), "skill");
        format!(" · {skills} for {}", budget.client)
    });
    let marks = match state.marked_names.len() {
        0 => Text::default(),
        marked => Text::of(&format!("{marked} marked"), theme.accent),
    };
    let mut inside = canvas.frame("Dearest first", &detail, marks, state.skills.scroll);
    let width = inside.width();
    let first_line = budget.and_then(|budget| budget.lines.first());
    let dearest = first_line.map_or(1, |line| line.chars.max(1));
    inside.list(&state.skills, |(index, line)| {
        let entry = &state.listing.entries[*index];
        let is_marked = state.marked_names.contains(entry.name());
        let (style, cost) = match line {
            Some(line) => (Style::new(), cost(entry, line, dearest, width, theme)),
            None => (theme.muted, Text::of("  disabled", theme.muted)),
        };
        let name = Text::of(if is_marked { "■ " } else { "  " }, theme.accent)
            .and(entry.name(), style)
            .with_width((width / 4).max(22));
        (name.then(cost), Text::default())
    });
}

fn cost(entry: &Entry, line: &Line, dearest: usize, width: usize, theme: &Theme) -> Text {
    let cells = width / 10;
    let filled = (line.chars * cells).div_ceil(dearest);
    let (scope, ratio) = (line.scope.name(), entry.summary.cost.ratio_text());
    let mut text = Text::plain(&format!("{:>7} ", number(line.chars)))
        .then(bar(Some(line.scope), filled, theme).with_width(cells))
        .and(&format!(" {scope:<7} ratio {ratio:<5}"), theme.muted);
    if let Some(usage) = line.usage {
        text.push(&format!("{:<15}", usage.phrase()), theme.muted);
    }
    if let Some(overflow) = line.overflow {
        return text.and(&overflow.phrase(), theme.danger);
    }
    let mut findings = entry.report.open_findings();
    if let Some(finding) = findings.find(|finding| finding.category == Category::Catalog) {
        let words = if width < 110 {
            &finding.rule
        } else {
            &finding.message
        };
        text = text
            .and("▲ ", theme.severity(finding.severity))
            .and_plain(words);
    }
    text
}

pub fn hints(app: &App) -> Vec<Hint> {
    let mut hints = Vec::new();
    if !app.budget.marked_names.is_empty() {
        hints.extend([
            (Action::ToggleEnabled, "disable marked"),
            (Action::SaveRole, "save as a role"),
        ]);
    }
    let lines = app
        .budget
        .clients
        .selected()
        .into_iter()
        .flat_map(|budget| &budget.lines);
    if lines
        .filter_map(|line| line.usage)
        .any(|usage| usage.count == 0)
    {
        hints.push((Action::PickUnused, "mark never used"));
    }
    let toggle = match app.entry().map(|entry| entry.status) {
        Some(Status::Disabled) => "enable",
        _ => "disable",
    };
    hints.extend([
        (Action::ToggleEnabled, toggle),
        (Action::Pick, "mark"),
        (Action::ApplyRole, "role"),
        (Action::NextFile, "client"),
        (Action::Move, "move"),
        (Action::SaveNote, "note"),
        (Action::Open, "read"),
        (Action::Undo, "undo"),
    ]);
    hints
}

pub fn explain_empty(app: &App, doc: &mut Doc) {
    doc.line(Text::bold("No client lists any skill here."));
    doc.blank_line();
    let why = "Each skill in a client's root is paid for in every conversation.";
    doc.line(Text::of(why, app.theme.muted));
}
