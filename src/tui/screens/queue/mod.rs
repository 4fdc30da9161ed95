//! The queue: the items that wait for a decision, each with its diff.

pub mod comments;
mod hints;
mod picks;
mod sections;
mod state;
mod update;
mod version;
mod view;

use super::{Pane, Screen, diff_pane};
pub use state::QueueState;
pub use update::{drop_outdated_picks, show_left_out, toggle_diff};
pub use version::Version;

pub const SCREEN: Screen = Screen {
    act: update::act,
    back: update::back,
    scroll: update::scroll,
    click: update::click,
    request_content: update::request_content,
    panes: |_| &[Pane::List, Pane::Diff, Pane::Files],
    layout: |app, area| diff_pane::layout(app, area, app.queue.list.rows.len()),
    fit: view::fit,
    draw: view::draw,
    hints: hints::hints,
    is_empty: |app| app.queue.is_empty(),
    explain_empty: view::explain_empty,
};
