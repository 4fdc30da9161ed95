//! Jumping to the next match, finding, file or hunk.

use super::navigate::{open_finding, shift};
use crate::review::Tone;
use crate::tui::actions::Action;
use crate::tui::doc::diff::Spot;
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Tab};

pub fn next_match(app: &mut App, is_forward: bool) {
    let is_found = match (app.search.clone(), app.tab) {
        (Some(pattern), Tab::Catalog) => app
            .browser
            .body
            .seek(is_forward, |pager, row| pager.matches(row, &pattern)),
        (Some(pattern), _) => {
            app.review.unfold_matches(&pattern, &app.theme);
            let pager = &mut app.review.pager;
            pager.seek(is_forward, |pager, row| pager.matches(row, &pattern))
        }
        (None, Tab::Catalog) => {
            let findings = &mut app.browser.findings;
            let (count, cursor) = (findings.rows.len(), findings.scroll.cursor);
            if app.browser.chosen.is_some() && count > 0 {
                findings
                    .scroll
                    .select((cursor + if is_forward { 1 } else { count - 1 }) % count);
            }
            open_finding(app);
            count > 0
        }
        (None, _) => {
            app.focus = Pane::Diff;
            app.review
                .seek(is_forward, |spot, _| matches!(spot, Spot::Finding(..)))
        }
    };
    if !is_found {
        app.say(
            if app.search.is_some() {
                "No match here."
            } else {
                "No findings here."
            },
            Tone::Notice,
        );
    }
}

pub fn jump(app: &mut App, action: Action) {
    let is_forward = matches!(action, Action::NextFile | Action::NextHunk);
    if !app.tab.has_diff() {
        return shift(
            app,
            if app.tab == Tab::Budget {
                Pane::Clients
            } else {
                Pane::Resources
            },
            Motion::By(if is_forward { 1 } else { -1 }),
        );
    }
    app.focus = Pane::Diff;
    let hunk_of = |spot: &Spot| {
        if let Spot::Line { file, hunk, .. } = spot {
            Some((*file, *hunk))
        } else {
            None
        }
    };
    app.review.seek(is_forward, |spot, before| match action {
        Action::NextFile | Action::PreviousFile => {
            matches!(spot, Spot::Header(_) | Spot::Dependencies(_))
        }
        _ => hunk_of(spot).is_some_and(|hunk| {
            hunk.1.is_some() && before.iter().rev().find_map(hunk_of) != Some(hunk)
        }),
    });
}
