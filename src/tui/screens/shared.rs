//! Labels and hints that more than one screen shows.

use ratatui::style::Style;

use super::screen::Hint;
use crate::catalog::{Entry, Status};
use crate::clients::Scope;
use crate::item::ItemKind;
use crate::scan::Severity;
use crate::tui::actions::Action::{self, Approve, Reject};
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::theme::Theme;

pub fn status_sign(status: Status, theme: &Theme) -> Text {
    let (sign, style) = theme.status(status);
    Text::of(&format!("{sign} "), style)
}

pub fn skill_name(entry: &Entry, theme: &Theme) -> Text {
    let style = match entry.status {
        Status::Reading | Status::Disabled => theme.muted,
        _ => Style::new(),
    };
    Text::of(entry.name(), style)
}

pub fn worst_severity(entry: &Entry, theme: &Theme) -> Text {
    match entry.report.worst() {
        Some(worst) if worst > Severity::Info => Text::of(worst.name(), theme.severity(worst)),
        _ => Text::default(),
    }
}

/// Leaves out what the trusted version had already, and advice on writing.
pub fn worst_new_severity(entry: &Entry, theme: &Theme) -> Text {
    let worst = entry.report.worst_new();
    worst.map_or_else(Text::default, |worst| {
        Text::of(worst.name(), theme.severity(worst))
    })
}

/// The decisions that can be made about the selected skill.
pub fn decision_hints(app: &App) -> &'static [Hint] {
    let is_managed = app.entry().is_some_and(|entry| {
        entry.installation.scope == Scope::Plugin
            || matches!(entry.kind(), ItemKind::Plugin | ItemKind::Config)
    });
    match app.entry().map(|entry| entry.status) {
        Some(Status::Changed) if is_managed => &[(Approve, "approve"), (Reject, "reject")],
        Some(Status::Disabled) => &[(Action::ToggleEnabled, "enable")],
        Some(Status::Changed) => &[(Approve, "approve"), (Reject, "reject and restore")],
        Some(Status::New | Status::Proposed) => &[(Approve, "approve"), (Reject, "reject")],
        Some(Status::Missing) => &[(Approve, "forget"), (Reject, "put back")],
        Some(Status::Baseline) => &[(Approve, "mark as read")],
        _ => &[],
    }
}

pub fn search_hints(app: &App) -> &'static [Hint] {
    match app.search {
        Some(_) => &[
            (Action::NextMatch, "next match"),
            (Action::Back, "end search"),
        ],
        None => &[],
    }
}

pub fn report_nothing_to_jump_to(app: &mut App) {
    app.notify(match app.search {
        Some(_) => "No match here.",
        None => "No findings here.",
    });
}
