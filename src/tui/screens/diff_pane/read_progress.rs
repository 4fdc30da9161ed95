//! What has been on screen, by content, so that an edit is unread again and the rest is not.

use std::collections::{HashMap, HashSet};

use crate::diff::{FileChange, Line};
use crate::review::change::Change;
use crate::snapshot::{self, Hash};

#[derive(Default)]
pub struct ReadProgress {
    changed_lines: HashMap<FileKey, HashSet<ChangedLine>>,
    /// Files that were read to the end in the catalog.
    pub whole_files: HashSet<Hash>,
}

#[derive(PartialEq, Eq, Hash)]
enum ChangedLine {
    Old(usize),
    New(usize),
}

/// A path, with its content before and after the change.
type FileKey = (String, Content, Content);

#[derive(Default, PartialEq, Eq, Hash)]
struct Content {
    link: Option<String>,
    /// With the executable bit.
    file: Option<(Hash, bool)>,
}

impl Content {
    fn of(entry: &Option<snapshot::Entry>) -> Content {
        entry
            .as_ref()
            .map_or_else(Content::default, |entry| Content {
                link: entry.link.clone(),
                file: entry.file.as_ref().map(|file| (file.hash, file.executable)),
            })
    }
}

fn key_of(file: &FileChange) -> FileKey {
    (
        file.path.clone(),
        Content::of(&file.old),
        Content::of(&file.new),
    )
}

impl ReadProgress {
    /// Records that some row about a file was shown, and which line if it was one.
    pub fn record(&mut self, file: &FileChange, line: Option<Line>) {
        let shown = self.changed_lines.entry(key_of(file)).or_default();
        if let Some(line) = line.filter(|line| line.hunk.is_some()) {
            shown.extend(line.old.map(ChangedLine::Old));
            shown.extend(line.new.map(ChangedLine::New));
        }
    }

    fn has_read(&self, file: &FileChange) -> bool {
        let new = Content::of(&file.new);
        let is_read_whole = new
            .file
            .is_some_and(|(hash, _)| self.whole_files.contains(&hash));
        // The catalog shows a link's content but not its target path, so that is not enough.
        if is_read_whole && new.link.is_none() {
            return true;
        }
        // For a removed file, the reviewer need only see that it was removed.
        let needed = match file.new {
            Some(_) => file.lines_added() + file.lines_removed(),
            None => 0,
        };
        let shown = self.changed_lines.get(&key_of(file));
        shown.is_some_and(|lines| lines.len() >= needed)
    }

    pub fn unread<'c>(&self, change: &'c Change) -> Vec<&'c str> {
        let unread = change.files.iter().filter(|file| !self.has_read(file));
        unread.map(|file| file.path.as_str()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::{Entries, Snapshot};

    fn new_link_to(target: &str) -> FileChange {
        let link = snapshot::Entry {
            link: Some(target.into()),
            ..snapshot::Entry::default()
        };
        let new = Snapshot::new(Entries::from([("data".into(), link)]));
        crate::diff::between(&Snapshot::default(), &new).remove(0)
    }

    #[test]
    fn a_link_that_leads_elsewhere_is_unread_again() {
        let mut progress = ReadProgress::default();
        let shown = new_link_to("notes");
        progress.record(&shown, None);
        assert!(progress.has_read(&shown));
        assert!(!progress.has_read(&new_link_to("../keys")));
    }
}
