//! The keys that the footer names in the queue.

use crate::tui::actions::Action::*;
use crate::tui::app::App;
use crate::tui::document::diff::Part;
use crate::tui::screens::screen::Hint;
use crate::tui::screens::{Pane, diff_pane, shared};

pub fn hints(app: &App) -> Vec<Hint> {
    if app.queue.is_empty() {
        return vec![
            (Undo, "undo"),
            (Update, "fetch updates"),
            (Catalog, "catalog"),
            (Quit, "quit"),
        ];
    }
    let decisions = match app.queue.picks.mark_count() {
        0 => shared::decision_hints(app),
        _ => &[(Approve, "approve marked"), (Reject, "reject marked")],
    };
    let next: &[Hint] = &[(NextMatch, "next to read")];
    let compare: &[Hint] = match &app.diff.loaded {
        Some(loaded) if loaded.is_compared => &[(Compare, "show it whole")],
        Some(loaded) if loaded.has_rounds => &[(Compare, "last round")],
        Some(loaded) if loaded.lookalike.is_some() => &[(Compare, "compare")],
        _ => &[],
    };
    let has_comments = app
        .diff
        .loaded
        .as_ref()
        .is_some_and(|loaded| !loaded.comments.is_empty());
    let is_proposal = app.entry().is_some_and(|entry| entry.proposed.is_some());
    let (send, comment): (&[Hint], &[Hint]) = match (has_comments, is_proposal) {
        (true, true) => (&[(Revise, "send back")], &[(Comment, "comment")]),
        (true, false) => (&[(Revise, "copy comments")], &[(Comment, "comment")]),
        (false, true) => (&[], &[(Comment, "comment")]),
        (false, false) => (&[], &[]),
    };
    let compare = &[send, compare].concat()[..];
    if app.focus == Pane::Files {
        return [decisions, &[(Open, "read"), (Back, "back")]].concat();
    }
    if app.focus == Pane::List {
        let in_list = [
            (Open, "read"),
            (Pick, "mark"),
            (Find, "filter"),
            (PageDown, "page"),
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
        return [next, decisions, compare, parts, &in_list].concat();
    }
    let at_cursor: &[Hint] = match app.diff.part() {
        Part::Fact(_) => &[(Open, "go to line")],
        _ if app.diff.finding().is_some() => &[(Explain, "explain"), (Accept, "accept")],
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
        (NextPane, "files"),
        (Edit, "edit"),
        diff_pane::view_hint(app),
        (Expand, "whole file"),
        (Comment, "comment"),
        (Back, "back"),
    ];
    [
        shared::search_hints(app),
        next,
        decisions,
        compare,
        comment,
        at_cursor,
        &in_diff,
    ]
    .concat()
}
