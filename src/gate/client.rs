//! The clients that the gate speaks to.

use clap::ValueEnum;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Vscode,
    Cursor,
    Hermes,
    Opencode,
    Pi,
    Omp,
}

impl Client {
    /// As in `assets/clients.toml`.
    pub fn id(self) -> &'static str {
        match self {
            Client::Claude => "claude",
            Client::Codex => "codex",
            Client::Gemini => "gemini",
            Client::Copilot => "copilot",
            Client::Vscode => "vscode",
            Client::Cursor => "cursor",
            Client::Hermes => "hermes",
            Client::Opencode => "opencode",
            Client::Pi => "pi",
            Client::Omp => "omp",
        }
    }
}
