//! The queue and the decisions on it. This is the only code that writes into a skill root.
//!
//! A decision has two halves. `decide`, `annotate` and `undo` make a `Plan`, which changes nothing
//! and says what would happen; `apply` carries it out, if the disk is still as the plan found it.

pub mod admission;
pub mod annotate;
mod apply;
mod approve;
pub mod author;
mod bulk;
pub mod change;
mod circumstances;
pub mod curate;
pub mod drafts;
pub mod edit;
pub mod find;
pub mod forget;
pub mod garbage;
pub mod history;
pub mod inbox;
mod journal;
mod modes;
mod note;
mod obstacles;
mod plan;
pub mod proposals;
pub mod queue;
mod recover;
mod reject;
pub mod restore;
pub mod roles;
pub mod shown;
mod stage;
mod swap;
pub mod undo;

/// The plans for the queue's decisions.
pub mod decide {
    pub use super::approve::{Choices, approve};
    pub use super::bulk::{adopt, adopt_lock, baseline, why_not_in_bulk};
    pub use super::note::save_as_note;
    pub use super::reject::reject;
}

pub use apply::{Applied, apply};
pub use plan::Plan;
pub use queue::Listing;
pub use recover::recover;

#[cfg(test)]
mod model_test;
