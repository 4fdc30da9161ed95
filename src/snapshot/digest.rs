//! A snapshot's `sv1:` digest. Its encoding is specified in `docs/formats.md`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{Entries, Hash};
use crate::sys::names;

const PREFIX: &str = "sv1:";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(Hash);

impl Digest {
    pub(super) fn of(entries: &Entries) -> Digest {
        let mut records = Vec::with_capacity(entries.len());
        for (path, entry) in entries {
            let mut record =
                |kind: u8, hash: Hash| records.push((names::to_bytes(path), kind, hash));
            if let Some(target) = &entry.link {
                record(b'l', Hash::of(&names::to_bytes(target)));
            }
            if let Some(file) = &entry.file {
                record(if file.executable { b'x' } else { b'f' }, file.hash);
            }
            if entry.unread.is_some() {
                record(b'u', Hash::of(b""));
            }
        }
        records.sort();
        let mut hasher = Sha256::new();
        for (path, kind, hash) in records {
            hasher.update(path);
            hasher.update([0, kind]);
            hasher.update(hash.0);
        }
        Digest(Hash(hasher.finalize().into()))
    }

    /// Enough to tell versions apart by eye; never enough to approve with.
    pub fn short(self) -> String {
        self.0.short(10)
    }

    /// Whether `text` is the start of this digest, with or without `sv1:`.
    pub fn starts_with(self, text: &str) -> bool {
        self.0
            .to_string()
            .starts_with(text.strip_prefix(PREFIX).unwrap_or(text))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{PREFIX}{}", self.0)
    }
}

impl FromStr for Digest {
    type Err = String;

    fn from_str(text: &str) -> Result<Digest, String> {
        let hash = text
            .strip_prefix(PREFIX)
            .and_then(|hex| Hash::try_from(hex.to_owned()).ok());
        hash.map(Digest).ok_or(
            "a digest is `sv1:` and 64 hexadecimal digits, as `skillvet diff ITEM` prints it"
                .into(),
        )
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Digest, String> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> String {
        digest.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Entry, File, Snapshot};
    use super::*;

    /// The vectors were computed from the written specification by a separate program.
    #[test]
    fn the_documented_vectors_hold() {
        let mut entries = Entries::new();
        let mut digests = vec![Snapshot::new(entries.clone()).digest()];
        entries.insert(
            "SKILL.md".into(),
            Entry::file(File::new(*b"hello\n", false)),
        );
        digests.push(Snapshot::new(entries.clone()).digest());
        entries.insert("bin/run".into(), Entry::file(File::new(*b"true\n", true)));
        entries.insert("run".into(), Entry::link("bin/run"));
        digests.push(Snapshot::new(entries).digest());

        for digest in digests {
            assert!(
                include_str!("../../docs/formats.md").contains(&digest.to_string()),
                "{digest}"
            );
            assert_eq!(digest.to_string().parse(), Ok(digest));
        }
    }
}
