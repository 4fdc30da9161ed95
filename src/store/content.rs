//! Stores snapshots: each as a list of entries, with each file's bytes kept once under its hash.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::{Store, Writer, large_files};
use crate::error::{Code, Context, Error, Result};
use crate::snapshot::{Digest, Entries, Entry, File, Hash, MAX_SCANNED_BYTES, Snapshot};
use crate::sys::fs;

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
type StoredEntries = Option<BTreeMap<String, StoredEntry>>;

fn damaged(digest: Digest) -> Error {
    Code::Store.because(format!(
        "the store's copy of version {} is missing or damaged",
        digest.short()
    ))
}

impl Store {
    /// A stored snapshot, checked against its digest.
    pub fn snapshot(&self, digest: Digest) -> Result<Snapshot> {
        self.read(|connection| load(self, connection, digest))?
            .ok_or_else(|| damaged(digest))
    }

    pub fn has_dropped(&self, digest: Digest) -> bool {
        let stored = self.snapshot(digest);
        stored.is_err_and(|error| error.code == Code::NotFound)
    }

    /// What can be deleted: the versions that are not `needed`, and the files that only they use.
    pub fn unreferenced(&self, needed: &HashSet<Digest>) -> Result<Unreferenced> {
        self.read(|connection| unreferenced(self, connection, needed))
            .map(Option::unwrap_or_default)
    }

    fn large_file(&self, hash: Hash) -> PathBuf {
        self.large_files().join(hash.to_string())
    }
}

fn load(store: &Store, connection: &Connection, digest: Digest) -> Result<Snapshot> {
    let listed = connection.query_row(
        "SELECT entries FROM snapshots WHERE digest = ?",
        [digest.to_string()],
        |row| row.get::<_, String>(0),
    );
    let stored: StoredEntries =
        serde_json::from_str(&listed.optional()?.ok_or_else(|| damaged(digest))?)?;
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
            Some(file) if file.size > MAX_SCANNED_BYTES => {
                let path = store.large_file(file.hash);
                Some(File::at(&path, file.hash, file.size, file.executable))
            }
            Some(file) => {
                let bytes = blob
                    .query_row([file.hash.0], |row| row.get::<_, Vec<u8>>(0))
                    .optional()?;
                let bytes = bytes.ok_or_else(|| damaged(digest))?;
                Some(File::new(bytes, file.executable))
            }
            None => None,
        };
        entries.insert(path, Entry { link, file, unread });
    }
    Some(Snapshot::new(entries))
        .filter(|snapshot| snapshot.digest() == digest)
        .ok_or_else(|| damaged(digest))
}

/// Stored versions and files that nothing needs any more.
#[derive(Debug, Default)]
pub struct Unreferenced {
    pub versions: Vec<Digest>,
    pub bytes: u64,
    blobs: Vec<Hash>,
    large_files: Vec<PathBuf>,
}

fn unreferenced(
    store: &Store,
    connection: &Connection,
    needed: &HashSet<Digest>,
) -> Result<Unreferenced> {
    let mut unreferenced = Unreferenced::default();
    let mut needed_blobs = HashSet::new();
    let mut query = connection.prepare("SELECT digest, entries FROM snapshots")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let digest = row
            .get::<_, String>(0)?
            .parse()
            .map_err(|problem| Code::Store.because(problem))?;
        match serde_json::from_str::<StoredEntries>(&row.get::<_, String>(1)?)? {
            Some(entries) if needed.contains(&digest) => {
                let files = entries.into_values().filter_map(|entry| entry.file);
                needed_blobs.extend(files.map(|file| file.hash));
            }
            Some(_) => unreferenced.versions.push(digest),
            None => {}
        }
    }
    let mut query = connection.prepare("SELECT hash, length(bytes) FROM blobs")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let hash = Hash(row.get(0)?);
        if !needed_blobs.contains(&hash) {
            unreferenced.blobs.push(hash);
            unreferenced.bytes += u64::from(row.get::<_, u32>(1)?);
        }
    }
    let folder = store.large_files();
    for name in fs::names_in(&folder).unwrap_or_default() {
        let hash = Hash::try_from(name.to_string_lossy().into_owned());
        if !hash.is_ok_and(|hash| needed_blobs.contains(&hash)) {
            unreferenced.bytes += fs::tree_size(&folder.join(&name));
            unreferenced.large_files.push(folder.join(name));
        }
    }
    Ok(unreferenced)
}

impl Writer {
    /// Deletes the content. Each version's row stays, to tell a dropped version from a damaged
    /// store.
    pub fn delete_unreferenced(&self, unreferenced: &Unreferenced) -> Result<()> {
        self.atomically(|| {
            let mut forget = (self.connection)
                .prepare("UPDATE snapshots SET entries = 'null' WHERE digest = ?")?;
            for digest in &unreferenced.versions {
                forget.execute([digest.to_string()])?;
                let modes = "DELETE FROM modes WHERE digest = ?";
                self.connection.execute(modes, [digest.to_string()])?;
            }
            let mut delete = self
                .connection
                .prepare("DELETE FROM blobs WHERE hash = ?")?;
            for hash in &unreferenced.blobs {
                delete.execute([hash.0])?;
            }
            Ok(())
        })?;
        for file in &unreferenced.large_files {
            fs::remove_tree(file).context("remove", file)?;
        }
        Ok(self
            .connection
            .execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")?)
    }

    pub fn has_file(&self, file: &File) -> Result<bool> {
        if file.size > MAX_SCANNED_BYTES {
            return Ok(self.store.large_file(file.hash).is_file());
        }
        let query = "SELECT 1 FROM blobs WHERE hash = ?";
        let mut query = self.connection.prepare_cached(query)?;
        Ok(query.exists([file.hash.0])?)
    }

    /// Stores a file, and returns what was stored, since a large file may have changed after it was
    /// hashed.
    pub fn add_file(&self, file: &File) -> Result<File> {
        if self.has_file(file)? {
            return Ok(file.clone());
        }
        if let Some(bytes) = file.scannable() {
            return self.add_small_file(file.hash, bytes).map(|()| file.clone());
        }
        let folder = self.store.large_files();
        let content = file.open().context("store a large file in", &folder)?;
        let (hash, size) = large_files::add(&folder, content)?;
        let path = self.store.large_file(hash);
        if size > MAX_SCANNED_BYTES {
            return Ok(File::at(&path, hash, size, file.executable));
        }
        // The file is no longer large, as when a log is rotated.
        let bytes = std::fs::read(&path).context("read", &path)?;
        self.add_file(&File::new(bytes, file.executable))
    }

    fn add_small_file(&self, hash: Hash, bytes: &[u8]) -> Result<()> {
        let insert = "INSERT INTO blobs VALUES (?, ?)";
        let mut insert = self.connection.prepare_cached(insert)?;
        insert.execute(params![hash.0, bytes])?;
        Ok(())
    }

    pub fn save(&self, snapshot: &Snapshot) -> Result<()> {
        for (path, file) in snapshot.files() {
            if self.add_file(file)? != *file {
                let problem = format!("{path} changed while it was being stored; try again");
                return Err(Code::Stale.because(problem));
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
