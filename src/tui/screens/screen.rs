//! What the app needs from a screen. Each screen's `mod.rs` fills this in.

use ratatui::layout::Rect;

use super::Pane;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::Doc;
use crate::tui::widgets::{Canvas, Motion};

/// An action, and the words beside its key in the footer.
pub type Hint = (Action, &'static str);

pub struct Screen {
    /// Handles an action that is not the same on every screen.
    pub act: fn(&mut App, Action),
    /// Drops one filter or set of marks. Returns whether there was any.
    pub back: fn(&mut App) -> bool,
    pub scroll: fn(&mut App, Pane, Motion),
    /// Handles a click in the focused pane, given the pane's inside and the row in it.
    pub click: fn(&mut App, Rect, usize),
    /// Asks a worker for whatever the selection needs, once.
    pub request_content: fn(&mut App),

    /// In the order that the keys step through them.
    pub panes: fn(&App) -> &'static [Pane],
    pub layout: fn(&App, Rect) -> Vec<(Pane, Rect)>,
    /// Sizes a pane's list or pager to the pane's inside.
    pub fit: fn(&mut App, Pane, Rect),
    pub draw: fn(&App, Pane, &mut Canvas),
    /// What can be done right now, the most useful first.
    pub hints: fn(&App) -> Vec<Hint>,
    pub is_empty: fn(&App) -> bool,
    /// Says why the screen is empty, and what to do next.
    pub explain_empty: fn(&App, &mut Doc),
}
