//! Snapshots in the store: a list of entries, and each file's bytes once under its hash.

use std::collections::{BTreeMap, HashSet};

use rusqlite::{Connection, OptionalExtension, params};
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

/// A version's entries by path; `None` once its files have been dropped.
type Listed = Option<BTreeMap<String, StoredEntry>>;

fn damaged(digest: Digest) -> Error {
    Code::Store.because(format!(
        "the store's copy of version {} is missing or damaged",
        digest.short()
    ))
}

impl Store {
    /// A stored snapshot, checked against its digest.
    pub fn snapshot(&self, digest: Digest, keep: Keep) -> Result<Snapshot> {
        self.read(|connection| load(connection, digest, keep))?
            .ok_or_else(|| damaged(digest))
    }

    pub fn has_dropped(&self, digest: Digest) -> bool {
        let stored = self.snapshot(digest, Keep::Scannable);
        stored.is_err_and(|error| error.code == Code::NotFound)
    }

    /// Every version but the `needed` ones, and the files that only those others have.
    pub fn surplus(&self, needed: &HashSet<Digest>) -> Result<Surplus> {
        self.read(|connection| surplus(connection, needed))
            .map(Option::unwrap_or_default)
    }
}

fn load(connection: &Connection, digest: Digest, keep: Keep) -> Result<Snapshot> {
    let listed = connection.query_row(
        "SELECT entries FROM snapshots WHERE digest = ?",
        [digest.to_string()],
        |row| row.get::<_, String>(0),
    );
    let stored: Listed = serde_json::from_str(&listed.optional()?.ok_or_else(|| damaged(digest))?)?;
    let stored = stored.ok_or_else(|| {
        let version = digest.short();
        Code::NotFound.because(format!(
            "the files of version {version} were dropped by `skillvet gc`"
        ))
    })?;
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

/// What the database could do without.
#[derive(Debug, Default)]
pub struct Surplus {
    pub versions: Vec<Digest>,
    pub bytes: u64,
    blobs: Vec<Hash>,
}

fn surplus(connection: &Connection, needed: &HashSet<Digest>) -> Result<Surplus> {
    let mut surplus = Surplus::default();
    let mut needed_blobs = HashSet::new();
    let mut query = connection.prepare("SELECT digest, entries FROM snapshots")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let digest = row
            .get::<_, String>(0)?
            .parse()
            .map_err(|problem| Code::Store.because(problem))?;
        match serde_json::from_str::<Listed>(&row.get::<_, String>(1)?)? {
            Some(entries) if needed.contains(&digest) => {
                let files = entries.into_values().filter_map(|entry| entry.file);
                needed_blobs.extend(files.map(|file| file.hash));
            }
            Some(_) => surplus.versions.push(digest),
            None => {}
        }
    }
    let mut query = connection.prepare("SELECT hash, length(bytes) FROM blobs")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let hash = Hash(row.get(0)?);
        if !needed_blobs.contains(&hash) {
            surplus.blobs.push(hash);
            surplus.bytes += u64::from(row.get::<_, u32>(1)?);
        }
    }
    Ok(surplus)
}

impl Writer {
    /// Each version keeps its row, so that it is known to be dropped and not lost.
    pub fn discard(&self, surplus: &Surplus) -> Result<()> {
        self.atomically(|| {
            let mut forget = (self.connection)
                .prepare("UPDATE snapshots SET entries = 'null' WHERE digest = ?")?;
            for digest in &surplus.versions {
                forget.execute([digest.to_string()])?;
            }
            let mut delete = self
                .connection
                .prepare("DELETE FROM blobs WHERE hash = ?")?;
            for hash in &surplus.blobs {
                delete.execute([hash.0])?;
            }
            Ok(())
        })?;
        Ok(self
            .connection
            .execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")?)
    }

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
            .execute("REPLACE INTO snapshots VALUES (?, ?)", row)?;
        Ok(())
    }
}
