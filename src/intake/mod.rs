//! How a proposal comes in: its source, the draft folders and inboxes, and the reviewer's edits.

mod candidates;
pub mod drafts;
pub mod edit;
mod git;
pub mod inbox;
pub mod proposals;
mod source;

pub mod offer;
pub mod plugins;
pub mod updates;

pub use candidates::{Candidate, Wanted};

pub use source::Source;
