//! Draws the list of decisions.

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::store::records::{Decision, Kind};
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::screen::Hint;
use crate::tui::screens::{Pane, diff_pane, shared};
use crate::tui::widgets::{Canvas, Card};
use crate::{store, sys};

pub fn fit(app: &mut App, pane: Pane, inside: Rect) {
    match pane {
        Pane::Diff => diff_pane::fit(app, inside),
        _ => app.history.list.fit_cards(inside),
    }
}

pub fn draw(app: &App, pane: Pane, canvas: &mut Canvas) {
    if pane == Pane::Diff {
        return diff_pane::draw(app, canvas);
    }
    let list = &app.history.list;
    let detail = match &app.history.filter {
        Some(skill) => format!(" of {}", skill.name),
        None => format!(" {}", list.rows.len()),
    };
    let mut inside = canvas.frame("History", &detail, Text::default(), list.scroll);
    inside.cards(list, |id| match app.listing.ledger.decision(*id) {
        Some(decision) => card(app, decision),
        None => Card::default(),
    });
}

fn card(app: &App, decision: &Decision) -> Card {
    let (history, theme) = (&app.history, &app.theme);
    let (sign, sign_style) = match decision.kind {
        Kind::Approve | Kind::Adopt | Kind::Restore => ("✓ ", theme.good),
        Kind::Reject | Kind::Note => ("✗ ", theme.danger),
        Kind::Undo => ("↶ ", theme.accent),
        _ => ("· ", theme.muted),
    };
    let (style, undone) = match app.listing.ledger.undone_by(decision.id) {
        Some(_) => (theme.muted.crossed_out(), " · undone"),
        None => (Style::new(), ""),
    };
    let age = human::ago(decision.at, sys::now());
    let is_base = history.base.is_some() && history.version_in(decision) == history.base;
    Card {
        headline: Text::of(sign, sign_style).and(&store::headline(decision), style),
        detail: Text::of(&format!("{age} · {}{undone}", decision.by), theme.muted),
        badge: Text::of(if is_base { "base" } else { "" }, theme.accent),
        ..Card::default()
    }
}

pub fn hints(app: &App) -> Vec<Hint> {
    let always = [
        (Action::Undo, "undo this"),
        (Action::Restore, "restore this version"),
        (Action::Pick, "compare with this"),
        (Action::SkillHistory, "this skill only"),
        diff_pane::view_hint(app),
        (Action::Quit, "quit"),
    ];
    [shared::search_hints(app), &always].concat()
}

pub fn explain_empty(app: &App, doc: &mut Doc) {
    doc.line(Text::bold(&match &app.history.filter {
        Some(skill) => format!("No decisions about {} yet.", skill.name),
        None => "No decisions yet.".into(),
    }));
    doc.blank_line();
    let purpose = "Every approval and rejection is listed here, and can be undone.";
    doc.line(Text::of(purpose, app.theme.muted));
}
