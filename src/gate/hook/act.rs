//! What a tool call would do, whichever client makes it.

use std::path::PathBuf;

use super::patch::{self, Hunk};

/// Replacing everywhere multiplies text. No edit may make more than one call could have written.
const MAX_RESULT_BYTES: usize = super::MAX_PAYLOAD_BYTES;

#[derive(Debug, Default)]
pub struct Call {
    pub acts: Vec<Act>,
    /// Whether a bundled extension can put a question to the user.
    pub has_ui: bool,
    /// The columns and rows of the terminal that it would ask on.
    pub screen: Option<(usize, usize)>,
    /// Whether the client runs with its own prompts switched off.
    pub skips_prompts: bool,
}

/// Paths are absolute, and otherwise as the agent wrote them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Act {
    Change(PathBuf, Edit),
    /// A change made by a skill tool, which knows a skill by name and not by its category's folder.
    ChangeByName(PathBuf, Edit),
    /// Puts a folder, or files that are not named, at this path.
    Fill(PathBuf),
    MakeFolder(PathBuf),
    /// Changes or moves what is at this path, or matches it, and creates nothing there.
    Alter(PathBuf),
    /// Hands a path to a program that may write to it.
    Mention(PathBuf),
    /// Runs an installer, which is named, that puts skills into roots.
    Install(String),
    /// Runs one of skillvet's deciding commands.
    Decide(String),
    Activate(String),
    Read(PathBuf),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    Write(String),
    Replace(Vec<Replacement>),
    Patch(Vec<Hunk>),
    /// The file at this path, with a patch applied.
    MoveFrom(PathBuf, Vec<Hunk>),
    Delete,
    /// The call does not say what the file will hold.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl Edit {
    /// The file's text afterwards, or `None` if it is gone. An error is for the agent to read.
    pub fn apply(&self, before: Option<&str>) -> Result<Option<String>, String> {
        let existing = || before.ok_or("there is no such text file");
        Ok(Some(match self {
            Edit::Write(content) => content.clone(),
            Edit::Replace(replacements) => {
                let start = before.unwrap_or_default().to_owned();
                replacements
                    .iter()
                    .try_fold(start, |text, one| one.apply(&text))?
            }
            Edit::Patch(hunks) | Edit::MoveFrom(_, hunks) => patch::apply(existing()?, hunks)?,
            Edit::Delete => return Ok(None),
            Edit::Unknown => return Err("the call does not say what the file will hold".into()),
        }))
    }
}

impl Replacement {
    fn apply(&self, text: &str) -> Result<String, String> {
        // Clients create a file by replacing nothing.
        if self.old.is_empty() && text.is_empty() {
            return Ok(self.new.clone());
        }
        // An agent is shown a file without its carriage returns.
        let is_crlf = text.contains("\r\n") && !self.old.contains('\r');
        let [old, new] = [&self.old, &self.new].map(|part| match is_crlf {
            true => part.replace('\n', "\r\n"),
            false => part.clone(),
        });
        match text.matches(&old).count() {
            0 => Err("the text to replace is not there".into()),
            2.. if !self.everywhere => Err("the text to replace is there more than once".into()),
            count if text.len() + count * new.len() > MAX_RESULT_BYTES => {
                Err("the file would be larger than the 32 MiB limit".into())
            }
            _ => Ok(text.replace(&old, &new)),
        }
    }
}
