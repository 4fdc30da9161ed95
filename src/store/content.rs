//! Snapshots in the store: a list of entries, and each file's bytes once under its hash.

use std::collections::BTreeMap;

use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::{Store, Writer};
use crate::error::{Code, Error, Result};
use crate::snapshot::{Digest, Entries, Entry, File, Hash, Keep, Snapshot};

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    link: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<StoredFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
    hash: Hash,
    size: u64,
    executable: bool,
}

fn damaged(digest: Digest) -> Error {
    Code::Store.because(format!(
        "the store's copy of version {} is missing or damaged; restore store.db from a backup",
        digest.short()
    ))
}

impl Store {
    /// A stored snapshot, checked against its digest.
    pub fn snapshot(&self, digest: Digest, keep: Keep) -> Result<Snapshot> {
        let connection = self.reader()?.ok_or_else(|| damaged(digest))?;
        let listed = connection.query_row(
            "SELECT entries FROM snapshots WHERE digest = ?",
            [digest.to_string()],
            |row| row.get::<_, String>(0),
        );
        let stored: BTreeMap<String, StoredEntry> =
            serde_json::from_str(&listed.optional()?.ok_or_else(|| damaged(digest))?)?;
        let mut blob = connection.prepare("SELECT bytes FROM blobs WHERE hash = ?")?;
        let mut entries = Entries::new();
        for (path, StoredEntry { link, file, unread }) in stored {
            let file = match file {
                Some(StoredFile {
                    hash,
                    size,
                    executable,
                }) if keep.holds(size) => {
                    let bytes = blob
                        .query_row([hash.0], |row| row.get::<_, Vec<u8>>(0))
                        .optional()?;
                    Some(File::new(bytes.ok_or_else(|| damaged(digest))?, executable))
                }
                Some(StoredFile {
                    hash,
                    size,
                    executable,
                }) => Some(File {
                    hash,
                    size,
                    executable,
                    bytes: None,
                }),
                None => None,
            };
            entries.insert(path, Entry { link, file, unread });
        }
        Some(Snapshot::new(entries))
            .filter(|snapshot| snapshot.digest() == digest)
            .ok_or_else(|| damaged(digest))
    }
}

impl Writer {
    /// A file whose bytes are not loaded must be in the store already.
    pub fn save(&self, snapshot: &Snapshot) -> Result<()> {
        let mut is_stored = self
            .connection
            .prepare_cached("SELECT 1 FROM blobs WHERE hash = ?")?;
        for (_, file) in snapshot.files() {
            if !is_stored.exists([file.hash.0])? {
                let bytes = file
                    .bytes
                    .as_deref()
                    .ok_or_else(|| damaged(snapshot.digest()))?;
                self.connection
                    .prepare_cached("INSERT INTO blobs VALUES (?, ?)")?
                    .execute(params![file.hash.0, bytes])?;
            }
        }
        let stored = |entry: &Entry| StoredEntry {
            link: entry.link.clone(),
            file: entry.file.as_ref().map(|file| StoredFile {
                hash: file.hash,
                size: file.size,
                executable: file.executable,
            }),
            unread: entry.unread.clone(),
        };
        let entries: BTreeMap<&String, StoredEntry> = snapshot
            .entries()
            .iter()
            .map(|(path, entry)| (path, stored(entry)))
            .collect();
        let row = [
            snapshot.digest().to_string(),
            serde_json::to_string(&entries)?,
        ];
        self.connection
            .execute("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", row)?;
        Ok(())
    }
}
