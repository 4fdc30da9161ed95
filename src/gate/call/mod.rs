//! What a tool call would do, in the same terms for every client.

mod action;
pub mod arguments;
mod edit;
#[cfg(test)]
mod fuzz;
pub mod patch;
pub mod shell;

pub use action::{Action, Call};
pub use edit::Edit;

pub const MAX_PAYLOAD_BYTES: usize = 32 << 20;
