//! Draws the catalog: each pane from its file in `panes`, or a notice if there are no skills.

use super::panes::{body, capabilities, checks, findings, frontmatter, resources, skills};
use crate::clients::Scope;
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::screens::Pane;
use crate::tui::widgets::Canvas;

pub fn draw(app: &App, pane: Pane, canvas: &mut Canvas) {
    match pane {
        Pane::Body => body::draw(app, canvas),
        Pane::Frontmatter => frontmatter::draw(app, canvas),
        Pane::Resources => {
            resources::draw(&app.catalog.resources, app.catalog.preview.as_ref(), canvas)
        }
        Pane::Findings => findings::draw(app, canvas),
        Pane::Capabilities => capabilities::draw(app, canvas),
        Pane::Checks => checks::draw(app, canvas),
        _ => skills::draw(app, canvas),
    }
}

pub fn explain_empty(app: &App, doc: &mut Doc) {
    use Scope::*;
    let (theme, workspace) = (&app.theme, &app.workspace);
    doc.line(Text::bold(
        "No skills found. skillvet looked in, and is watching:",
    ));
    doc.blank_line();
    for scope in [Project, User, Folder, System, Plugin] {
        let roots = workspace.roots.iter().filter(|root| root.scope == scope);
        let paths: Vec<_> = roots
            .map(|root| workspace.env.shorten(&root.path))
            .collect();
        if !paths.is_empty() {
            doc.labelled(scope.name(), Text::plain(&human::some_of(paths, 3)), theme);
        }
    }
    doc.blank_line();
    let advice = Text::plain("Press ")
        .and(app.keymap.key(Action::Demo), theme.accent.bold())
        .and_plain(" for a demo on throwaway skills, or name a folder: ")
        .and("skillvet PATH", theme.code);
    doc.line(advice);
}
