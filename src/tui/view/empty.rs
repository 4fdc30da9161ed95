//! Each kind of nothing says which kind it is, and what to do next.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::Length;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::put;
use crate::clients::Scope;
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::doc::{Doc, Text, wrap};
use crate::tui::state::{App, Tab};

pub fn draw(app: &App, area: Rect, buffer: &mut Buffer) {
    let theme = &app.theme;
    let mut doc = Doc::default();
    let headline = |text: &str| Text::of(text, Style::new().bold());
    match app.tab {
        _ if !app.is_complete() => doc.line(Text::of("Reading skills…", theme.muted)),
        Tab::Catalog => no_skills(app, &mut doc),
        Tab::Queue => {
            let trusted = app
                .listing
                .entries
                .iter()
                .filter(|entry| entry.status.is_on_disk())
                .count();
            doc.line(Text::of("✓ ", theme.good).then(headline("Nothing waits for a decision.")));
            doc.gap();
            doc.line(Text::of(
                &format!(
                    "{} trusted. A change or a proposal shows up here at once.",
                    human::count(trusted, "skill")
                ),
                theme.muted,
            ));
            if app.elsewhere > 0 {
                doc.line(Text::of(
                    &format!(
                        "{} in roots that are not in view.",
                        human::count(app.elsewhere, "item")
                    ),
                    theme.warning,
                ));
            }
        }
        Tab::Budget => {
            doc.line(headline("No client lists any skill here."));
            doc.gap();
            doc.line(Text::of(
                "Each skill in a client's root is paid for in every conversation.",
                theme.muted,
            ));
        }
        Tab::History => {
            let about = app
                .history_of
                .as_ref()
                .map(|(_, name)| format!(" about {name}"))
                .unwrap_or_default();
            doc.line(headline(&format!("No decisions{about} yet.")));
            doc.gap();
            doc.line(Text::of(
                "Every approval and rejection is listed here, and can be undone.",
                theme.muted,
            ));
        }
    }
    let width = area.width.saturating_sub(4).min(72);
    let rows = wrap::rows(&doc, width.into());
    let area = area.centered(
        Length(width),
        Length(rows.len().min(area.height.into()) as u16),
    );
    rows.into_iter()
        .enumerate()
        .for_each(|(index, row)| put(buffer, area, index, &row.lead.then(row.text)));
}

fn no_skills(app: &App, doc: &mut Doc) {
    let (theme, workspace) = (&app.theme, &app.workspace);
    doc.line(Text::of(
        "No skills found. skillvet looked in, and is watching:",
        Style::new().bold(),
    ));
    doc.gap();
    for scope in [
        Scope::Project,
        Scope::User,
        Scope::Folder,
        Scope::System,
        Scope::Plugin,
    ] {
        let roots: Vec<String> = workspace
            .roots
            .iter()
            .filter(|root| root.scope == scope)
            .map(|root| workspace.env.shorten(&root.path))
            .collect();
        if !roots.is_empty() {
            doc.labelled(scope.name(), Text::plain(&human::some_of(roots, 3)), theme);
        }
    }
    doc.gap();
    let key = app.keymap.key(Action::Demo);
    doc.line(
        Text::plain("Press ")
            .and(key, theme.accent.bold())
            .and(
                " for a demo on throwaway skills, or name a folder: ",
                Style::new(),
            )
            .and("skillvet PATH", theme.code),
    );
}
