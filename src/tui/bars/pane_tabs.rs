//! The names of the catalog's panes, on a terminal too narrow to show them all.

use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::{self, Pane};
use crate::tui::widgets::Canvas;

pub fn draw(app: &App, canvas: &mut Canvas) {
    let labels = labels(app).into_iter().map(|(_, label)| label);
    canvas.write(0, &labels.collect());
}

pub fn labels(app: &App) -> Vec<(Pane, Text)> {
    let preview = app.catalog.preview.as_ref();
    let files = preview.map_or(0, |preview| preview.snapshot.entries().len());
    let findings = preview.map_or(0, |preview| {
        preview
            .entry
            .report
            .findings
            .iter()
            .filter(|one| !one.is_minor())
            .count()
    });
    let label = |&pane: &Pane| {
        let name = match pane {
            Pane::List => "Skills".into(),
            Pane::Frontmatter => "Frontmatter".into(),
            Pane::Resources => format!("Resources {files}"),
            Pane::Findings => format!("Findings {findings}"),
            Pane::Capabilities => "Capabilities".into(),
            Pane::Checks => "Checks".into(),
            _ => "Body".into(),
        };
        let style = match app.focus == pane {
            true => app.theme.selection.bold(),
            false => app.theme.muted,
        };
        (pane, Text::of(&format!(" {name} "), style))
    };
    (screens::of(app.tab).panes)(app)
        .iter()
        .map(label)
        .collect()
}
