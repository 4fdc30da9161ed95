//! What keys, the mouse and an author's saves do in the catalog.

use ratatui::layout::Rect;

use super::panes::checks::{self, Check};
use super::panes::findings;
use super::panes::resources::Resource;
use crate::catalog::Entry;
use crate::catalog::saves::{Kind, Save};
use crate::item::MAIN_FILE;
use crate::sys::names;
use crate::tui::actions::Action;
use crate::tui::app::{App, Effect, navigate};
use crate::tui::dialogs::decision::{manage, trust};
use crate::tui::dialogs::prompt::{self, Question};
use crate::tui::dialogs::{Dialog, rule};
use crate::tui::screens::{Pane, Tab, shared};
use crate::tui::widgets::Motion;

pub fn act(app: &mut App, action: Action) {
    let catalog = &mut app.catalog;
    match action {
        Action::Open => open(app),
        Action::Find if app.focus == Pane::List => prompt::open(app, Question::Filter, Vec::new()),
        Action::Find => {
            app.focus = Pane::Body;
            prompt::open(app, Question::Search, Vec::new());
        }
        Action::NextMatch | Action::PreviousMatch => next_match(app, action == Action::NextMatch),
        Action::NextFile | Action::NextHunk => scroll(app, Pane::Resources, Motion::By(1)),
        Action::PreviousFile | Action::PreviousHunk => scroll(app, Pane::Resources, Motion::By(-1)),
        Action::Pick | Action::PickAll => catalog.body.scroll_view(Motion::Pages(1)),
        Action::Sort => catalog.skills.next_order(&app.listing),
        Action::ToggleView => {
            let was_raw = catalog.prefers_raw || catalog.marked_line.is_some();
            catalog.prefers_raw = !was_raw;
            catalog.marked_line = None;
        }
        Action::Explain => rule::explain(app, app.catalog.findings.selected().cloned()),
        Action::Accept => trust::accept(app, app.catalog.findings.selected().cloned()),
        Action::MarkState => {
            let selected = catalog.resources.list.selected();
            let path = selected.map(|resource| resource.path().to_owned());
            manage::mark_state(app, path);
        }
        Action::Expand => toggle_repeats(app),
        Action::Edit => edit(app),
        _ => {}
    }
}

fn open(app: &mut App) {
    let catalog = &mut app.catalog;
    match app.focus {
        Pane::List => app.focus = Pane::Body,
        Pane::Findings => open_finding(app),
        Pane::Capabilities => open_evidence(app),
        Pane::Checks => {
            if let Some(Check::ChecklistItem(item)) = catalog.checks.selected()
                && let Some((file, line)) = item.evidence.clone()
                && catalog.open_in_preview(&file, Some(line))
            {
                app.focus = Pane::Body;
            }
        }
        Pane::Resources => match catalog.resources.list.selected().cloned() {
            Some(Resource::Folder { path, .. }) => catalog
                .resources
                .toggle_folder(path, catalog.preview.as_ref()),
            Some(Resource::InPlugin(path)) => open_in_plugin(app, &path, None),
            _ => {
                open_selected_file(app);
                app.focus = Pane::Body;
            }
        },
        _ => {}
    }
}

fn open_evidence(app: &mut App) {
    let selected = app.catalog.capabilities.selected();
    let Some(place) = selected.and_then(|fact| fact.place.clone()) else {
        return;
    };
    if place.file.starts_with("../") {
        open_in_plugin(app, place.file.trim_start_matches("../"), place.line);
    } else if app.catalog.open_in_preview(&place.file, place.line) {
        app.focus = Pane::Body;
    }
}

/// Goes from a skill to the item of its plugin that has the file.
fn open_in_plugin(app: &mut App, path: &str, line: Option<usize>) {
    let Some(plugin) = app.entry().and_then(Entry::plugin) else {
        return;
    };
    let file = plugin.path.join(names::to_path(path));
    let holders = app
        .listing
        .entries
        .iter()
        .filter(|entry| entry.status.is_on_disk());
    let holders = holders.filter_map(|entry| Some((entry, file.strip_prefix(entry.path()).ok()?)));
    match holders.min_by_key(|(_, inside)| inside.iter().count()) {
        Some((holder, inside)) => {
            app.catalog.skills.reveal(&app.listing, &holder.id);
            app.catalog
                .open_file(&holder.id, &names::to_text(inside), line);
            app.focus = Pane::Body;
        }
        None => app.notify("The plugin's own files are not in view."),
    }
}

fn open_selected_file(app: &mut App) {
    let selected = app.catalog.resources.list.selected().cloned();
    if let Some(Resource::File(path) | Resource::ByProduct(path)) = selected {
        app.catalog.open_in_preview(&path, None);
    }
}

fn open_finding(app: &mut App) {
    if let Some(finding) = app.catalog.findings.selected().cloned()
        && app.catalog.open_in_preview(&finding.file, finding.line())
    {
        app.focus = Pane::Body;
    }
}

/// With no search, goes to the next finding.
fn next_match(app: &mut App, is_forward: bool) {
    let is_found = match &app.search {
        Some(pattern) => app.catalog.body.jump_to_match(is_forward, pattern),
        None => next_finding(app, is_forward),
    };
    if !is_found {
        shared::report_nothing_to_jump_to(app);
    }
}

fn toggle_repeats(app: &mut App) {
    if let Some(preview) = &app.catalog.preview {
        app.catalog.findings.toggle_repeats(&preview.entry.report);
    }
}

fn next_finding(app: &mut App, is_forward: bool) -> bool {
    if app.catalog.findings.is_on_fold() {
        toggle_repeats(app);
    }
    let count = app.catalog.findings.list.rows.len();
    // The first press opens the finding that is already selected.
    if count > 0 && app.catalog.chosen_file.is_some() {
        let scroll = &mut app.catalog.findings.list.scroll;
        let step = if is_forward { 1 } else { count - 1 };
        scroll.select((scroll.cursor + step) % count);
    }
    open_finding(app);
    count > 0
}

fn edit(app: &mut App) {
    let catalog = &app.catalog;
    if app.focus == Pane::Findings
        && let Some(finding) = catalog.findings.selected()
    {
        let (file, line) = finding.place_in_skill();
        return app.edit(Some(file.into()), line);
    }
    let file = catalog.preview.as_ref().map(|preview| preview.path.clone());
    let top = catalog.body.anchor_at(catalog.body.scroll.top);
    app.edit(file, catalog.marked_line.or(top.map(|(_, line)| line)));
}

/// Opens the checks pane and moves to it, or from inside, closes it.
pub fn toggle_checks(app: &mut App) {
    if app.tab != Tab::Catalog {
        navigate::show_in_catalog(app);
    }
    let opens = app.focus != Pane::Checks;
    app.catalog.shows_checks = opens;
    app.focus = if opens { Pane::Checks } else { Pane::List };
    checks::rebuild(app);
}

/// In `watch`, the catalog goes to whichever skill was saved last.
pub fn follow_save(app: &mut App, save: Save, is_initial: bool) {
    let is_covered = !matches!(app.dialog, None | Some(Dialog::Try(_)));
    if save.kind != Kind::Removed && !is_covered && app.tab == Tab::Catalog {
        app.catalog.skills.reveal(&app.listing, &save.entry.id);
        let files = save.files.iter();
        let written = files.filter_map(|(path, lines)| Some((path, lines.as_ref()?)));
        if save.kind == Kind::Changed
            && let Some((path, lines)) = written.min_by_key(|(path, _)| *path != MAIN_FILE)
        {
            app.catalog
                .open_file(&save.entry.id, path, lines.first().copied());
        }
    }
    if !is_initial && let Some(authoring) = &mut app.authoring {
        authoring.is_flashing = save.kind == Kind::Changed;
        authoring.save = Some(save);
        authoring.save_count += 1;
        app.effects
            .push(Effect::EndFlashLater(authoring.save_count));
    }
}

pub fn back(app: &mut App) -> bool {
    let is_filtered = !app.catalog.skills.filter.is_empty();
    if is_filtered {
        app.catalog.skills.set_filter(&app.listing, "");
    }
    is_filtered
}

pub fn scroll(app: &mut App, pane: Pane, motion: Motion) {
    let catalog = &mut app.catalog;
    match pane {
        Pane::Body => catalog.body.scroll_view(motion),
        Pane::Frontmatter => catalog.frontmatter.scroll_view(motion),
        Pane::Findings => catalog.findings.list.apply(motion),
        Pane::Capabilities => catalog.capabilities.apply(motion),
        Pane::Checks => catalog.checks.apply(motion),
        Pane::Resources => {
            catalog.resources.list.apply(motion);
            open_selected_file(app);
        }
        _ => catalog.skills.list.apply(motion),
    }
}

pub fn click(app: &mut App, inside: Rect, row: usize) {
    let catalog = &mut app.catalog;
    let is_on_item = match app.focus {
        Pane::List => catalog.skills.list.click(row),
        Pane::Resources => catalog.resources.list.click(row),
        Pane::Checks => row < catalog.checks.scroll.height && catalog.checks.click(row),
        Pane::Findings => {
            let item = row / findings::rows_per_finding(inside);
            item < catalog.findings.list.scroll.height && catalog.findings.list.click(item)
        }
        Pane::Capabilities => catalog.capabilities.click(row),
        _ => false,
    };
    if is_on_item && app.focus != Pane::List {
        open(app);
    }
}
