//! The passages to read first and what the item can do, each with its file and line.

use crate::review::{Fact, leads};
use crate::text::{visible, width};
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::catalog::Preview;
use crate::tui::widgets::{Canvas, ListRow};

pub fn rows(preview: &Preview) -> impl Iterator<Item = ListRow<Fact>> {
    let evidence = leads::evidence("Can", preview.entry.report.evidence.iter());
    let passages = preview
        .read_first
        .iter()
        .flat_map(|first| leads::passages(first));
    let row = |fact: Fact| ListRow::new(format!("{:?}{}", fact.place, fact.text), fact);
    evidence.into_iter().chain(passages).map(row)
}

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.catalog.capabilities, &app.theme);
    let mut inside = canvas.frame(
        "Capabilities",
        " and what to read first",
        Text::default(),
        list.scroll,
    );
    if list.rows.is_empty() && app.catalog.preview.is_some() {
        return inside.write(0, &Text::of(" Nothing stands out.", theme.muted));
    }
    for (row, is_selected, fact) in list.visible() {
        let text = Text::of(&format!("{:<5}", fact.label), theme.muted)
            .and(&fact.text, theme.tone(fact.tone));
        let place = fact
            .place
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        let place = width::truncate_start(&visible::line(&place), inside.width() / 3);
        inside.list_row(
            row,
            is_selected && inside.is_focused,
            (text, Text::of(&place, theme.muted)),
        );
    }
}
