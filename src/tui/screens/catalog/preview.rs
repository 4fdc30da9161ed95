//! Asks for the selected skill's content, and fills the panes with it when it has loaded.

use std::sync::Arc;

use super::panes::{capabilities, checks, frontmatter};
use super::{Preview, PreviewKey};
use crate::catalog::Entry;
use crate::review::progress;
use crate::tui::app::{App, Load};
use crate::tui::document::Doc;
use crate::tui::widgets::{List, Pager};

pub fn request(app: &mut App) {
    let catalog = &mut app.catalog;
    let Some(entry) = catalog.skills.selected(&app.listing) else {
        catalog.preview = None;
        catalog.requested = None;
        return;
    };
    if (catalog.chosen_file.take_if(|(id, _)| *id != entry.id)).is_some() {
        catalog.marked_line = None;
    }
    let key = PreviewKey {
        id: entry.id.clone(),
        digest: entry.digest(),
        path: catalog.chosen_file.as_ref().map(|(_, path)| path.clone()),
        is_raw: catalog.prefers_raw || catalog.marked_line.is_some(),
        is_light: app.theme.is_light,
    };
    if catalog.requested.as_ref() != Some(&key) {
        catalog.requested = Some(key.clone());
        let load = Load::Preview(key, Box::new(entry.clone()), app.theme.clone());
        app.load(load);
    }
}

pub fn show_preview(app: &mut App, mut preview: Preview, body: Arc<Doc>) {
    if let Some(entry) = latest_entry(app, &preview) {
        preview.entry = entry;
    }
    if app.authoring.is_some() {
        preview.changes = Arc::default();
    }
    let catalog = &mut app.catalog;
    let same_skill = (catalog.preview.take()).filter(|old| old.entry.id == preview.entry.id);
    if same_skill.is_none() {
        catalog.frontmatter = Pager::default();
        catalog.resources = Default::default();
        catalog.findings = Default::default();
        catalog.capabilities = List::default();
        catalog.checks = List::default();
    }
    let same_file = same_skill.filter(|old| old.path == preview.path);
    if same_file.is_none() {
        catalog.body = Pager::default();
    }
    let has_same_blocks = same_file.is_some_and(|old| {
        old.entry.digest() == preview.entry.digest() && old.is_raw == preview.is_raw
    });
    if !has_same_blocks {
        catalog.blocks_read.clear();
    }
    catalog.body.replace(body);
    catalog.resources.rebuild(&preview);
    fill_panes(app, preview);
}

/// Call this after every new listing.
pub fn refresh_preview(app: &mut App) {
    if let Some(preview) = &app.catalog.preview
        && let Some(entry) = latest_entry(app, preview)
    {
        fill_panes(
            app,
            Preview {
                entry,
                ..preview.clone()
            },
        );
    }
}

/// The listing may have learnt more about the same bytes since they were asked for.
fn latest_entry(app: &App, preview: &Preview) -> Option<Entry> {
    let entry = app.listing.entry(&preview.entry.id)?;
    (entry.digest() == preview.entry.digest()).then(|| entry.clone())
}

fn fill_panes(app: &mut App, preview: Preview) {
    let fields = frontmatter::document(app, &preview);
    app.catalog.frontmatter.replace(Arc::new(fields));
    app.catalog.findings.rebuild(&preview.entry.report);
    app.catalog
        .capabilities
        .replace(capabilities::rows(&preview));
    app.catalog.preview = Some(preview);
    checks::rebuild(app);
}

/// Records that the body was drawn. A file counts as read once all of it has been.
pub fn record_read(app: &mut App, shows_frontmatter: bool) {
    let catalog = &mut app.catalog;
    let Some(preview) = &catalog.preview else {
        return;
    };
    catalog.blocks_read.extend(catalog.body.record_shown());
    let is_body_read = catalog.blocks_read.len() >= catalog.body.doc.blocks.len();
    // The rendered main file leaves its frontmatter to another pane.
    let is_all_in_body = preview.is_raw || preview.path != preview.skill.main_file;
    let fields = catalog.frontmatter.scroll;
    let shows_all_fields = shows_frontmatter && fields.top == 0 && fields.length <= fields.height;
    if is_body_read
        && (is_all_in_body || shows_all_fields)
        && let Some(file) = preview.snapshot.file(&preview.path)
    {
        app.read_progress.add(progress::mark_of_whole(file));
    }
}
