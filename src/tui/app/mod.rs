//! What all screens share: the state, and the loop that updates and draws it.

mod dispatch;
mod effect;
mod event;
mod event_loop;
mod layout;
mod mouse;
pub mod navigate;
#[cfg(test)]
mod property_tests;
mod reload;
mod state;
mod update;
mod view;

pub use effect::{Effect, Ending, Load, Task};
pub use event::{Event, Message};
pub use event_loop::Tui;
pub use state::{App, Job};
