//! The budget: each client's total, and the skills that make up the selected one's.

mod state;
mod update;
mod view;

use super::{Pane, Screen};
pub use state::BudgetState;

pub const SCREEN: Screen = Screen {
    act: update::act,
    back: update::back,
    scroll: update::scroll,
    click: update::click,
    request_content: update::request_content,
    panes: |_| &[Pane::List, Pane::Clients],
    layout: view::layout,
    fit: view::fit,
    draw: view::draw,
    hints: view::hints,
    is_empty: |app| app.budget.skills.rows.is_empty(),
    explain_empty: view::explain_empty,
};
