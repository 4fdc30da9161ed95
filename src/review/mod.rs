//! What the command line and the terminal UI both ask for: the queue, one item's change, and the
//! history.

pub mod brief;
pub mod change;
pub mod comments;
mod fact;
pub mod find;
pub mod history;
pub mod leads;
mod meaning;
#[cfg(test)]
mod model_test;
pub mod new_skill_advice;
mod old_findings;
pub mod overview;
mod plugin_facts;
pub mod printed_digests;
pub mod progress;
mod provenance;
pub mod repeats;
pub mod rounds;
mod weight;

pub mod queue;

pub use fact::{COMMENT, Fact, Place, Tone};
pub use queue::Listing;
