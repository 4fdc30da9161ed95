//! Carries out a decision's plan as a transaction, under a journal. This is the only code that
//! writes into a skill root.

mod apply;
pub mod garbage;
mod installer_records;
mod journal;
mod permissions;
pub mod plan;
mod recover;
mod stage;
mod swap;

pub use apply::{Applied, apply};
pub use plan::Plan;
pub use recover::recover;
