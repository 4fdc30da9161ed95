//! A change to one file, and how it applies to the file's text.

use std::path::PathBuf;

/// Replacing every match can multiply text, so the result is limited like a payload.
const MAX_RESULT_BYTES: usize = super::MAX_PAYLOAD_BYTES;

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

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// A line, named after `@@`, that the hunk comes after.
    pub anchor: String,
    pub old: Vec<String>,
    pub new: Vec<String>,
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
            Edit::Patch(hunks) | Edit::MoveFrom(_, hunks) => apply_hunks(existing()?, hunks)?,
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

fn apply_hunks(text: &str, hunks: &[Hunk]) -> Result<String, String> {
    if hunks.is_empty() {
        return Ok(text.into());
    }
    let mut lines: Vec<&str> = text.lines().collect();
    let mut from = 0;
    for hunk in hunks {
        let is_anchor = |line: &&str| !hunk.anchor.is_empty() && line.trim() == hunk.anchor;
        from += lines[from..].iter().position(is_anchor).unwrap_or(0);
        let start = match &hunk.old[..] {
            [] if hunk.new.is_empty() => continue,
            [] => lines.len(),
            old => from + find(&lines[from..], old).ok_or("the patch's lines are not there")?,
        };
        lines.splice(
            start..start + hunk.old.len(),
            hunk.new.iter().map(String::as_str),
        );
        from = start + hunk.new.len();
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(lines.into_iter().flat_map(|line| [line, ending]).collect())
}

/// Looks for an exact match, then for one that ignores outer white space, as the clients do.
fn find(lines: &[&str], wanted: &[String]) -> Option<usize> {
    let views: [fn(&str) -> &str; 2] = [|line| line, str::trim];
    views.into_iter().find_map(|view| {
        let is_same = |window: &[&str]| window.iter().zip(wanted).all(|(a, b)| view(a) == view(b));
        lines.windows(wanted.len()).position(is_same)
    })
}
