//! The keys that the footer names in the queue.

use crate::tui::actions::Action::*;
use crate::tui::app::App;
use crate::tui::document::diff::Part;
use crate::tui::screens::screen::Hint;
use crate::tui::screens::{Pane, diff_pane, shared};

pub fn hints(app: &App) -> Vec<Hint> {
    if app.queue.list.rows.is_empty() {
        return vec![(Undo, "undo"), (Catalog, "catalog"), (Quit, "quit")];
    }
    let decisions = match app.queue.picks.mark_count() {
        0 => shared::decision_hints(app),
        _ => &[(Approve, "approve marked"), (Reject, "reject marked")],
    };
    if app.focus == Pane::List {
        let in_list = [
            (Open, "read"),
            (PageDown, "page"),
            (Pick, "mark"),
            (Edit, "edit"),
            diff_pane::view_hint(app),
            (Diff, "browse"),
            (Undo, "undo"),
            (Quit, "quit"),
        ];
        let parts: &[Hint] = match super::update::selected_group(app) {
            Some(group) if app.queue.unfolded.contains(&group.id) => &[(Expand, "fold parts")],
            Some(_) => &[(Expand, "parts")],
            None => &[],
        };
        return [decisions, parts, &in_list].concat();
    }
    let at_cursor: &[Hint] = match app.diff.part() {
        Part::Finding(..) => &[(Explain, "explain"), (Accept, "accept")],
        Part::FoldedLines(..) | Part::FoldedFile(_) | Part::FoldedDependencies(_) => {
            &[(Open, "unfold")]
        }
        Part::Header(_) => &[(Pick, "leave file out"), (MarkState, "mark as state")],
        Part::Line(_, line) if line.hunk.is_some() => &[(Pick, "leave out")],
        _ => &[],
    };
    let in_diff = [
        (NextFile, "file"),
        (NextHunk, "hunk"),
        (NextMatch, "finding"),
        (Edit, "edit"),
        diff_pane::view_hint(app),
        (Expand, "whole file"),
        (Back, "back"),
    ];
    [shared::search_hints(app), decisions, at_cursor, &in_diff].concat()
}
