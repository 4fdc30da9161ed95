//! The keys that the footer names in the catalog.

use crate::tui::actions::Action::*;
use crate::tui::app::App;
use crate::tui::screens::screen::Hint;
use crate::tui::screens::{Pane, shared};

pub fn hints(app: &App) -> Vec<Hint> {
    if app.listing.entries.is_empty() {
        return vec![(Demo, "demo"), (Notes, "where it looked"), (Quit, "quit")];
    }
    let is_raw = (app.catalog.preview.as_ref()).is_some_and(|preview| preview.is_raw);
    let view = (ToggleView, if is_raw { "rendered" } else { "raw" });
    let zoom = (Zoom, if app.is_zoomed { "unzoom" } else { "zoom" });
    let (edit, pane, back) = ((Edit, "edit"), (NextPane, "pane"), (Back, "back"));
    let parts: &[&[Hint]] = match app.focus {
        Pane::List | Pane::Body if app.authoring.is_some() => &[
            shared::search_hints(app),
            &[
                edit,
                (Try, "try a request"),
                (Fix, "fix"),
                (NextMatch, "next finding"),
            ],
            &[
                (Checks, "checks"),
                view,
                pane,
                (Pair, "pair"),
                (Quit, "quit"),
            ],
        ],
        Pane::List => &[
            &[(Open, "read")],
            diff_hint(app),
            shared::decision_hints(app),
            &[(Find, "filter"), pane, (Checks, "checks"), (Sort, "sort")],
            &[(FindEverywhere, "search all"), edit],
            &[(Undo, "undo"), (Quit, "quit")],
        ],
        Pane::Checks => &[&[(Open, "go to line"), (Checks, "close"), pane, zoom, back]],
        Pane::Capabilities => &[&[(Open, "go to line"), pane, zoom, back]],
        Pane::Findings => &[
            if app.catalog.findings.is_on_fold() {
                &[(Expand, "list repeats")]
            } else {
                &[]
            },
            &[
                (Open, "go to line"),
                (Explain, "explain"),
                (Accept, "accept"),
            ],
            &[edit, (Fix, "fix"), pane, zoom, back],
        ],
        Pane::Resources => &[
            &[(Open, "open"), edit, (MarkState, "mark as state")],
            &[pane, zoom, back],
        ],
        _ => &[
            shared::search_hints(app),
            &[back, pane, view, (Find, "search"), zoom],
            &[(NextFile, "next file"), (LineNumbers, "line numbers"), edit],
        ],
    };
    parts.concat()
}

fn diff_hint(app: &App) -> &'static [Hint] {
    match app.entry() {
        Some(entry) if entry.is_waiting() => &[(Diff, "diff")],
        _ => &[],
    }
}
