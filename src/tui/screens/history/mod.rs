//! The history: past decisions, each with its diff.

mod state;
mod update;
mod view;

use super::{Pane, Screen, diff_pane};
pub use state::HistoryState;
pub use update::{show, show_for_selection};

pub const SCREEN: Screen = Screen {
    act: update::act,
    back: update::back,
    scroll: update::scroll,
    click: update::click,
    request_content: update::request_content,
    panes: |_| &[Pane::List, Pane::Diff],
    layout: |app, area| diff_pane::layout(app, area, app.history.list.rows.len()),
    fit: view::fit,
    draw: view::draw,
    hints: view::hints,
    is_empty: |app| app.history.list.rows.is_empty(),
    explain_empty: view::explain_empty,
};
