//! What a snapshot has at one path.

use std::collections::BTreeMap;

use super::File;

/// What is at one path. A link that leaves the folder has a `file` too: what it leads to.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    pub link: Option<String>,
    pub file: Option<File>,
    /// Why the content could not be read.
    pub unread: Option<String>,
}

impl Entry {
    pub fn file(file: File) -> Entry {
        Entry {
            file: Some(file),
            ..Entry::default()
        }
    }

    pub fn link(target: impl Into<String>) -> Entry {
        Entry {
            link: Some(target.into()),
            ..Entry::default()
        }
    }
}

/// Entries by their `/`-separated path inside the skill.
pub type Entries = BTreeMap<String, Entry>;
