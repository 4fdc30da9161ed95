//! The page that says where skillvet looked, and what it passed over.

use std::path::Path;

use super::Page;
use crate::text::human;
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
    let roots = app.workspace.roots.iter();
    let mut roots: Vec<_> = roots
        .map(|root| (root, skills_in(app, &root.path)))
        .collect();
    roots.sort_by_key(|(_, count)| *count == 0);
    for (root, count) in roots {
        let path = app.workspace.env.shorten(&root.path);
        let skills = format!("  {}", human::count(count, "skill"));
        let text = match count {
            0 => Text::of(&path, theme.muted),
            _ => Text::plain(&path).and(&skills, theme.accent),
        };
        doc.labelled(root.scope.name(), text, theme);
    }
    Page::new("Where skillvet looks", doc)
}

fn skills_in(app: &App, root: &Path) -> usize {
    let entries = app.listing.entries.iter();
    let on_disk = entries.filter(|entry| entry.status.is_on_disk());
    on_disk
        .filter(|entry| entry.installation.location.root == root)
        .count()
}
