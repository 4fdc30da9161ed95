//! A cache of computed results, in its own SQLite file. Any failure counts as a miss.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use crate::snapshot::Hash;
use crate::sys::fs;

const SETUP: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS results
        (slot BLOB PRIMARY KEY, seal BLOB NOT NULL, body BLOB NOT NULL);
";
/// Computing a result again is quicker than waiting long for another process.
const BUSY_TIMEOUT: Duration = Duration::from_millis(100);

/// The default value is a disabled cache.
#[derive(Default)]
pub struct Cache(Option<Mutex<Connection>>);

impl Store {
    pub fn cache(&self) -> Cache {
        let file = self.findings_cache();
        let mut opened = connect(&self.folder, &file);
        if opened.as_ref().is_err_and(is_damage) && self.drop_cache().is_ok() {
            opened = connect(&self.folder, &file);
        }
        Cache(opened.ok().map(Mutex::new))
    }

    pub fn drop_cache(&self) -> std::io::Result<()> {
        super::database::files(&self.findings_cache()).try_for_each(|file| fs::remove_tree(&file))
    }
}

fn connect(folder: &Path, file: &Path) -> rusqlite::Result<Connection> {
    fs::create_private_folder(folder)
        .and_then(|()| fs::make_private_file(file))
        .map_err(|_| rusqlite::Error::InvalidPath(file.into()))?;
    let connection = Connection::open(file)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch(SETUP)?;
    Ok(connection)
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)
    )
}

/// A checksum of a result and its inputs, which detects both stale and damaged rows.
fn checksum(inputs: Hash, body: &[u8]) -> [u8; 32] {
    Hash::of(&[inputs.0, Hash::of(body).0].concat()).0
}

impl Cache {
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let connection = self.0.as_ref()?.lock();
        work(&connection.unwrap_or_else(PoisonError::into_inner)).ok()
    }

    /// What was put in `slot`, if it was computed from the same `inputs`.
    pub fn get<T: DeserializeOwned>(&self, slot: Hash, inputs: Hash) -> Option<T> {
        let (stored_checksum, body): ([u8; 32], Vec<u8>) = self.with(|connection| {
            connection
                .prepare_cached("SELECT seal, body FROM results WHERE slot = ?")?
                .query_row([slot.0], |row| Ok((row.get(0)?, row.get(1)?)))
        })?;
        (stored_checksum == checksum(inputs, &body)).then(|| serde_json::from_slice(&body).ok())?
    }

    /// A slot holds one result, so editing a skill does not make the cache grow.
    pub fn put(&self, slot: Hash, inputs: Hash, result: &impl Serialize) {
        let Ok(body) = serde_json::to_vec(result) else {
            return;
        };
        let row = params![slot.0, checksum(inputs, &body), body];
        self.with(|connection| {
            connection
                .prepare_cached("REPLACE INTO results VALUES (?, ?, ?)")?
                .execute(row)
        });
    }
}
