//! Which keys are worth naming at the bottom of the screen.

use crate::catalog::Status;
use crate::tui::actions::Action;
use crate::tui::doc::diff::Spot;
use crate::tui::state::{App, Pane, Tab};

/// What can be done right now, the most useful first.
pub fn of(app: &App) -> Vec<(Action, &'static str)> {
    use Action::*;
    let status = app.entry().map(|entry| entry.status);
    let decisions = match status {
        _ if app.tab == Tab::Queue && app.picks.marks() > 0 => {
            vec![(Approve, "approve marked"), (Reject, "reject marked")]
        }
        _ if app.authoring.is_some() && app.tab == Tab::Catalog => Vec::new(),
        Some(Status::Disabled) => vec![(Switch, "enable")],
        Some(Status::Changed) => vec![(Approve, "approve"), (Reject, "reject and restore")],
        Some(Status::New | Status::Proposed) => vec![(Approve, "approve"), (Reject, "reject")],
        Some(Status::Missing) => vec![(Approve, "forget"), (Reject, "put back")],
        Some(Status::Baseline) => vec![(Approve, "mark as read")],
        _ => Vec::new(),
    };
    let when = |holds: bool, hints: &[(Action, &'static str)]| {
        if holds { hints.to_vec() } else { Vec::new() }
    };
    let matches = when(
        app.search.is_some(),
        &[(NextMatch, "next match"), (Back, "end search")],
    );
    let view = (
        ToggleView,
        if app
            .browser
            .preview
            .as_ref()
            .is_some_and(|preview| preview.is_raw)
        {
            "rendered"
        } else {
            "raw"
        },
    );
    let sides = (
        ToggleView,
        if app.review.arrangement.is_side_by_side {
            "unified"
        } else {
            "side by side"
        },
    );
    let zoom = (Zoom, if app.is_zoomed { "unzoom" } else { "zoom" });
    let parts = match (app.tab, app.focus) {
        (Tab::Catalog, _) if app.listing.entries.is_empty() => vec![vec![
            (Demo, "demo"),
            (Notes, "where it looked"),
            (Quit, "quit"),
        ]],
        (Tab::Catalog, Pane::Checks) => vec![vec![
            (Open, "go to line"),
            (Checks, "close"),
            (NextPane, "pane"),
            zoom,
            (Back, "back"),
        ]],
        (Tab::Catalog, Pane::List | Pane::Body) if app.authoring.is_some() => vec![
            matches,
            vec![
                (Edit, "edit"),
                (Fix, "fix"),
                (NextMatch, "next finding"),
                (Checks, "checks"),
                view,
                (NextPane, "pane"),
                (Quit, "quit"),
            ],
        ],
        (Tab::Budget, _) => {
            let switch = if status == Some(Status::Disabled) {
                "enable"
            } else {
                "disable"
            };
            vec![
                when(
                    !app.spending.marked.is_empty(),
                    &[(SaveRole, "save as a role")],
                ),
                vec![
                    (Switch, switch),
                    (Pick, "mark"),
                    (Role, "role"),
                    (NextFile, "client"),
                    (Move, "move"),
                    (SaveNote, "note"),
                    (Open, "read"),
                    (Undo, "undo"),
                ],
            ]
        }
        (Tab::Catalog, Pane::List) => {
            let waits = when(
                status.is_some_and(Status::awaits_decision),
                &[(Diff, "diff")],
            );
            vec![
                vec![(Open, "read")],
                waits,
                decisions,
                vec![
                    (Find, "filter"),
                    (NextPane, "pane"),
                    (Checks, "checks"),
                    (Sort, "sort"),
                    (FindEverywhere, "search all"),
                    (Edit, "edit"),
                    (Undo, "undo"),
                    (Quit, "quit"),
                ],
            ]
        }
        (Tab::Catalog, Pane::Findings) => vec![vec![
            (Open, "go to line"),
            (Explain, "explain"),
            (Accept, "accept"),
            (Edit, "edit"),
            (Fix, "fix"),
            (NextPane, "pane"),
            zoom,
            (Back, "back"),
        ]],
        (Tab::Catalog, Pane::Resources) => vec![vec![
            (Open, "open"),
            (Edit, "edit"),
            (MarkState, "mark as state"),
            (NextPane, "pane"),
            zoom,
            (Back, "back"),
        ]],
        (Tab::Catalog, _) => vec![
            matches,
            vec![
                (Back, "back"),
                (NextPane, "pane"),
                view,
                (Find, "search"),
                zoom,
                (NextFile, "next file"),
                (LineNumbers, "line numbers"),
                (Edit, "edit"),
            ],
        ],
        (Tab::Queue, _) if app.queue.rows.is_empty() => {
            vec![vec![(Undo, "undo"), (Catalog, "catalog"), (Quit, "quit")]]
        }
        (Tab::Queue, Pane::List) => vec![
            decisions,
            vec![
                (Open, "read"),
                (PageDown, "page"),
                (Pick, "mark"),
                (Edit, "edit"),
                sides,
                (Diff, "browse"),
                (Undo, "undo"),
                (Quit, "quit"),
            ],
        ],
        (Tab::Queue, _) => {
            let here = match app.review.spot() {
                Spot::Finding(..) => vec![(Explain, "explain"), (Accept, "accept")],
                Spot::Gap(..) | Spot::Folded(_) | Spot::Dependencies(_) => vec![(Open, "unfold")],
                Spot::Header(_) => vec![(Pick, "leave file out"), (MarkState, "mark as state")],
                Spot::Line { hunk: Some(_), .. } => vec![(Pick, "leave out")],
                _ => Vec::new(),
            };
            vec![
                matches,
                decisions,
                here,
                vec![
                    (NextFile, "file"),
                    (NextHunk, "hunk"),
                    (NextMatch, "finding"),
                    (Edit, "edit"),
                    sides,
                    (Expand, "whole file"),
                    (Back, "back"),
                ],
            ]
        }
        (Tab::History, _) => vec![
            matches,
            vec![
                (Undo, "undo this"),
                (Restore, "restore this version"),
                (Pick, "compare with this"),
                (SkillHistory, "this skill only"),
                sides,
                (Quit, "quit"),
            ],
        ],
    };
    let mut hints: Vec<(Action, &str)> = Vec::new();
    for hint in parts.concat() {
        // A key does one thing at a time.
        if hints.iter().all(|earlier| earlier.0 != hint.0) {
            hints.push(hint);
        }
    }
    hints
}
