//! The mouse selects, focuses and scrolls. It never decides anything.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::dispatch;
use super::navigate;
use crate::tui::event::Effect;
use crate::tui::layout::{self, Areas};
use crate::tui::state::modal::Modal;
use crate::tui::state::scroll::Motion;
use crate::tui::state::{App, Pane, Tab};
use crate::tui::view::{bars, panes};

const WHEEL_ROWS: isize = 3;

pub fn on_mouse(app: &mut App, event: MouseEvent) -> Vec<Effect> {
    let position = Position::new(event.column, event.row);
    match event.kind {
        MouseEventKind::ScrollDown => wheel(app, position, 1),
        MouseEventKind::ScrollUp => wheel(app, position, -1),
        MouseEventKind::Down(MouseButton::Left) if app.modal.is_none() => {
            return click(app, position).into_iter().collect();
        }
        _ => {}
    }
    Vec::new()
}

fn wheel(app: &mut App, position: Position, direction: isize) {
    let scroll = Motion::Scroll(direction * WHEEL_ROWS);
    match (Areas::of(app).pane_at(position), &mut app.modal) {
        (_, Some(Modal::Page { pager, .. })) => pager.slide(scroll),
        (_, Some(Modal::Dialog(dialog))) => dialog.pager.slide(scroll),
        (_, Some(Modal::Hits { list, .. })) => list.apply(scroll),
        (
            Some((
                pane @ (Pane::List
                | Pane::Resources
                | Pane::Findings
                | Pane::Checks
                | Pane::Clients),
                _,
            )),
            None,
        ) => navigate::shift(app, pane, Motion::By(direction)),
        (Some((pane, _)), None) => navigate::shift(app, pane, scroll),
        _ => {}
    }
}

/// Which of a row of labels lies under a column.
fn label_at<T>(labels: Vec<(T, crate::tui::doc::Text)>, column: u16) -> Option<T> {
    let mut end = 0;
    let is_under = |(_, label): &(T, crate::tui::doc::Text)| {
        end += label.width();
        usize::from(column) < end
    };
    labels.into_iter().find(is_under).map(|label| label.0)
}

fn click(app: &mut App, position: Position) -> Option<Effect> {
    let areas = Areas::of(app);
    app.message = None;
    if areas.header.contains(position) {
        return dispatch::act(app, label_at(bars::tabs(app), position.x)??);
    }
    if areas.pane_tabs.is_some_and(|tabs| tabs.contains(position)) {
        app.focus = label_at(bars::pane_tabs(app), position.x)?;
    }
    let (pane, area) = areas.pane_at(position)?;
    app.focus = pane;
    let inside = layout::inside(area);
    let row = usize::from(inside.contains(position).then(|| position.y - inside.y)?);
    match (pane, app.tab) {
        (Pane::List, Tab::Catalog) => _ = app.browser.list.click(row),
        (Pane::List, Tab::Queue) => _ = app.queue.click(row / areas.rows_per_item()),
        (Pane::List, Tab::History) => _ = app.history.click(row / areas.rows_per_item()),
        (Pane::List, Tab::Budget) => _ = app.spending.skills.click(row),
        (Pane::Clients, _)
            if row < app.spending.clients.scroll.height && app.spending.clients.click(row) =>
        {
            app.spending.arrange()
        }
        (Pane::Checks, _)
            if row < app.browser.checks.scroll.height && app.browser.checks.click(row) =>
        {
            navigate::open(app)
        }
        (Pane::Resources, _) if app.browser.resources.click(row) => navigate::open(app),
        (Pane::Findings, _) => {
            let (findings, item) = (
                &mut app.browser.findings,
                row / panes::rows_per_finding(inside),
            );
            if item < findings.scroll.height && findings.click(item) {
                navigate::open(app);
            }
        }
        (Pane::Diff, _) => {
            let scroll = &mut app.review.pager.scroll;
            scroll.cursor = (scroll.top + row).min(scroll.length.saturating_sub(1));
            navigate::open(app);
        }
        _ => {}
    }
    None
}
