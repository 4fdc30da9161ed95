//! What keys and the mouse do in a diff.

use super::{DiffKey, Subject, leads};
use crate::catalog::Entry;
use crate::tui::actions::Action;
use crate::tui::app::{App, Load};
use crate::tui::dialogs::prompt::{self, Question};
use crate::tui::dialogs::rule;
use crate::tui::document::diff::Part;
use crate::tui::screens::{Pane, shared};
use crate::tui::widgets::toggle;

pub fn act(app: &mut App, action: Action) {
    match action {
        Action::Open if app.focus != Pane::Diff => app.focus = Pane::Diff,
        Action::Open => open(app),
        Action::Expand => {
            if let Some(path) = app.diff.file().map(|file| file.path.clone()) {
                toggle(&mut app.diff.options.whole, path);
                app.diff.rebuild(&app.theme);
            }
        }
        Action::ToggleView => {
            app.diff.options.is_side_by_side ^= true;
            app.diff.rebuild(&app.theme);
        }
        Action::Find => {
            app.focus = Pane::Diff;
            prompt::open(app, Question::Search, Vec::new());
        }
        Action::NextMatch | Action::PreviousMatch => next_match(app, action == Action::NextMatch),
        Action::NextFile | Action::PreviousFile => {
            jump(app, action == Action::NextFile, starts_file);
        }
        Action::NextHunk | Action::PreviousHunk => {
            jump(app, action == Action::NextHunk, starts_hunk);
        }
        Action::Explain => rule::explain(app, app.diff.finding().cloned()),
        _ => {}
    }
}

fn open(app: &mut App) {
    match *app.diff.part() {
        Part::Fact(index) => _ = leads::follow(app, index),
        _ => app.diff.unfold(&app.theme),
    }
}

/// With no search, goes to the next thing to read.
fn next_match(app: &mut App, is_forward: bool) {
    let Some(pattern) = &app.search else {
        return leads::step(app, is_forward);
    };
    app.diff.unfold_matches(pattern, &app.theme);
    if !app.diff.pager.jump_to_match(is_forward, pattern) {
        shared::report_nothing_to_jump_to(app);
    }
}

fn jump(app: &mut App, is_forward: bool, is_wanted: fn(&Part, &[Part]) -> bool) -> bool {
    app.focus = Pane::Diff;
    app.diff.jump_to_next(is_forward, is_wanted)
}

fn starts_file(part: &Part, _earlier: &[Part]) -> bool {
    matches!(part, Part::Header(_) | Part::FoldedDependencies(_))
}

fn starts_hunk(part: &Part, earlier: &[Part]) -> bool {
    let file_and_hunk =
        |part: &Part| Some((part.file(), part.line().filter(|line| !line.is_known)?.hunk));
    let is_changed_line = part.line().is_some_and(|line| line.needs_reading());
    is_changed_line && earlier.iter().rev().find_map(file_and_hunk) != file_and_hunk(part)
}

pub fn click(app: &mut App, row: usize) {
    let scroll = &mut app.diff.pager.scroll;
    scroll.cursor = (scroll.top + row).min(scroll.length.saturating_sub(1));
    open(app);
}

/// Asks for a subject's diff, unless it has been asked for already.
pub fn request(app: &mut App, subject: Subject) {
    let entry = app.entry();
    let findings = entry.iter().flat_map(|entry| &entry.report.findings);
    let key = DiffKey {
        subject,
        on_disk: entry.and_then(Entry::on_disk),
        last_decision: app.listing.ledger.last_id(),
        finding_ids: findings.map(|finding| finding.id.clone()).collect(),
        is_light: app.theme.is_light,
        is_toggled: entry.is_some_and(|entry| app.queue.compared.contains(&entry.id)),
    };
    if app.diff.requested.as_ref() != Some(&key) {
        app.diff.requested = Some(key.clone());
        app.load(Load::Diff(key, app.listing.clone(), app.theme.clone()));
    }
}
