//! The overview of a first run: what was found, the few items to read, and the rest.

mod update;
mod view;

use super::{Pane, Screen};
use crate::tui::actions::Action;
pub use update::{refresh, show};

pub const SCREEN: Screen = Screen {
    act: update::act,
    back: update::back,
    scroll: |app, _, motion| app.overview.apply(motion),
    click: update::click,
    request_content: |_| {},
    panes: |_| &[Pane::List],
    layout: view::layout,
    fit: view::fit,
    draw: view::draw,
    hints: |_| {
        vec![
            (Action::Baseline, "trust the rest"),
            (Action::Open, "read this one"),
            (Action::Catalog, "browse all"),
            (Action::Quit, "quit"),
        ]
    },
    is_empty: |app| app.scan.overview.is_none(),
    explain_empty: |_, _| {},
};
