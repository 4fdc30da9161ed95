//! What differs between the clients' hooks, with one file for each dialect.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod dialect;
mod gemini;
mod hermes;
mod omp;
mod opencode;
mod pi;
mod vscode;

pub use dialect::{Dialect, SampleWrite};

/// In the order in which the command line lists their clients. The first is the default.
pub static DIALECTS: &[Dialect] = &[
    claude::DIALECT,
    codex::DIALECT,
    gemini::DIALECT,
    copilot::DIALECT,
    vscode::DIALECT,
    cursor::DIALECT,
    hermes::DIALECT,
    opencode::DIALECT,
    pi::DIALECT,
    omp::DIALECT,
];

/// The event for a `/name` that a person types, which no tool call follows.
pub const TYPED_COMMAND_EVENT: &str = "UserPromptExpansion";

/// The event at which a client can show the person a notice.
pub const SESSION_START_EVENT: &str = "SessionStart";
