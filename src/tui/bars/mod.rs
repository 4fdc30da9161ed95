//! The single rows above and below a screen's panes.

pub mod banner;
pub mod footer;
pub mod header;
pub mod pane_tabs;
