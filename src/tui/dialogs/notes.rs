//! The page that says where skillvet looked, and what it passed over.

use std::path::Path;

use super::Page;
use crate::item::ItemKind;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};

pub fn page(app: &App) -> Page {
    let (mut doc, theme) = (Doc::default(), &app.theme);
    for note in &app.listing.notes {
        doc.item(Text::of("▲ ", theme.warning), Text::plain(note));
    }
    if !app.listing.notes.is_empty() {
        doc.blank_line();
    }
    if !app.listing.unreviewed.is_empty() {
        doc.line(Text::bold(
            "Agents also obey these, and skillvet does not review them:",
        ));
        for path in &app.listing.unreviewed {
            doc.item(
                Text::spaces(2),
                Text::plain(&app.workspace.env.shorten(path)),
            );
        }
        doc.blank_line();
    }
    let roots = app
        .workspace
        .roots
        .iter()
        .chain(&app.workspace.config_files);
    let mut roots: Vec<_> = roots
        .map(|root| (root, kinds_in(app, &root.path)))
        .collect();
    roots.sort_by_key(|(_, kinds)| kinds.is_empty());
    for (root, kinds) in roots {
        let path = app.workspace.env.shorten(&root.path);
        let text = match kinds.is_empty() {
            true => Text::of(&path, theme.muted),
            false => Text::plain(&path).and(&format!("  {}", ItemKind::tally(kinds)), theme.accent),
        };
        doc.labelled(root.scope.name(), text, theme);
    }
    Page::new("Where skillvet looks", doc)
}

fn kinds_in(app: &App, root: &Path) -> Vec<ItemKind> {
    let entries = app.listing.entries.iter();
    let on_disk = entries.filter(|entry| entry.status.is_on_disk());
    on_disk
        .filter(|entry| entry.installation.location.root == root)
        .map(|entry| entry.kind())
        .collect()
}
