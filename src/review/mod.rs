//! The queue and the decisions on it. This is the only code that writes into a skill root.
//!
//! A decision has two halves. `decide`, `annotate` and `undo` make a `Plan`, which changes nothing
//! and says what would happen; `apply` carries it out, if the disk is still as the plan found it.

pub mod admission;
pub mod annotate;
mod apply;
pub mod change;
pub mod decide;
pub mod edit;
pub mod history;
mod journal;
mod note;
mod obstacles;
mod plan;
pub mod proposals;
pub mod queue;
mod stage;
pub mod undo;

pub use apply::{Applied, apply};
pub use journal::recover;
pub use plan::Plan;
pub use queue::Listing;

#[cfg(test)]
mod model_test;
