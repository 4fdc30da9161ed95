//! What the command line and the terminal UI both ask for: the queue, one item's change, and the
//! history.

pub mod change;
mod fact;
pub mod find;
pub mod history;
pub mod leads;
#[cfg(test)]
mod model_test;
pub mod new_skill_advice;
mod plugin_facts;
pub mod printed_digests;
mod provenance;

pub mod queue;

pub use fact::{Fact, Place, Tone};
pub use queue::Listing;
