//! A tool call, as the list of actions that it would take.

use std::path::PathBuf;

use super::Edit;

#[derive(Debug, Default)]
pub struct Call {
    pub actions: Vec<Action>,
    /// Whether a bundled extension can put a question to the user.
    pub has_ui: bool,
    /// The columns and rows of the terminal on which it would ask.
    pub screen: Option<(usize, usize)>,
    /// Whether the client runs with its own prompts switched off.
    pub skips_prompts: bool,
}

/// Paths are absolute, and otherwise as the agent wrote them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Change(PathBuf, Edit),
    /// A change made by a skill tool, which knows a skill by name and not by its category's folder.
    ChangeByName(PathBuf, Edit),
    /// Puts a folder, or files that the call does not list, at this path.
    AddUnknownFiles(PathBuf),
    MakeFolder(PathBuf),
    /// Changes or moves what exists at this path or pattern, and creates nothing there.
    Modify(PathBuf),
    /// Hands a path to a program that may write to it.
    MayWrite(PathBuf),
    /// Runs the named installer, which puts skills into roots.
    RunInstaller(String),
    /// Runs a skillvet command that only the user may run, such as `approve`.
    RunDecision(String),
    UseSkill(String),
    Read(PathBuf),
}
