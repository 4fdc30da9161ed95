//! The terminal UI. `app` holds the state and the event loop, `screens` has a folder for each
//! screen, and `dialogs` has whatever opens in front of one.

mod actions;
mod app;
mod bars;
mod dialogs;
mod document;
mod keymap;
mod screens;
mod terminal;
mod theme;
mod widgets;
mod workers;

pub use app::{Ending, Job, Tui};
pub use keymap::check_keys;
pub use terminal::restore as restore_terminal;
