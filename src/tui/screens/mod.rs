//! A folder for each screen. `diff_pane` is the right half of both the queue and the history.

pub mod budget;
pub mod catalog;
pub mod diff_pane;
pub mod history;
pub mod overview;
pub mod queue;
mod screen;
mod shared;
mod tabs;

pub use screen::Screen;
pub use tabs::{NARROW, Pane, Tab};

pub fn of(tab: Tab) -> &'static Screen {
    match tab {
        Tab::Overview => &overview::SCREEN,
        Tab::Catalog => &catalog::SCREEN,
        Tab::Queue => &queue::SCREEN,
        Tab::Budget => &budget::SCREEN,
        Tab::History => &history::SCREEN,
    }
}
