//! The store: one SQLite file of content, proposals and append-only decisions, and beside it the
//! folders that decisions displaced. `docs/formats.md` describes it.

mod cache;
mod content;
mod ledger;
pub mod records;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Code, Doing, Error, Result};
use crate::sys::fs;
pub use cache::Cache;
pub use ledger::{Ledger, Lineage, Outcome, Rejection, Shelved};
use records::{Decision, Journal, Proposal};

/// Step `n` takes a store from format `n` to `n + 1`. Released steps never change.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE blobs     (hash BLOB PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE snapshots (digest TEXT PRIMARY KEY, entries TEXT NOT NULL);
    CREATE TABLE proposals (id INTEGER PRIMARY KEY, body TEXT NOT NULL, superseded_by INTEGER);
    CREATE TABLE decisions (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE journal   (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
"];

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Code::Busy.because("another skillvet is using the store; try again")
            }
            _ => Code::Store.because(format!("the store cannot be used: {error}")),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Error {
        Code::Store.because(format!(
            "the store holds a record that cannot be read: {error}"
        ))
    }
}

/// Where the store is. Reading creates nothing; the first write does.
#[derive(Debug, Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn at(folder: &Path) -> Store {
        Store {
            folder: folder.into(),
        }
    }

    pub fn kept(&self, name: &str) -> PathBuf {
        self.folder.join("kept").join(name)
    }

    /// Where agents finish the skills that the hook held back.
    pub fn drafts(&self) -> PathBuf {
        self.folder.join("drafts")
    }

    /// Whether `path` is part of what records the user's decisions, or what they rest on.
    pub fn holds(&self, path: &Path) -> bool {
        let is_part_of = |database: PathBuf| database_files(&database).any(|file| file == path);
        is_part_of(self.database())
            || is_part_of(self.findings_cache())
            || path.starts_with(self.kept(""))
            || path == self.folder.join("lock")
    }

    /// Reads every page of the database.
    pub fn check_integrity(&self) -> Result<()> {
        let Some(connection) = self.reader()? else {
            return Ok(());
        };
        match connection.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0))? {
            verdict if verdict == "ok" => read_ledger(&connection).map(drop),
            damage => Err(Code::Store.because(format!("the store is damaged: {damage}"))),
        }
    }

    /// Rewritten after every change, so that a running TUI has one file to watch.
    pub fn change_marker(&self) -> PathBuf {
        self.folder.join("changed")
    }

    /// For what can be deleted at any time without loss.
    pub fn cache_file(&self) -> PathBuf {
        self.folder.join("cache.json")
    }

    fn findings_cache(&self) -> PathBuf {
        self.folder.join("findings.db")
    }

    fn database(&self) -> PathBuf {
        self.folder.join("store.db")
    }

    fn connect(&self) -> Result<Connection> {
        let file = self.database();
        let open = || -> Result<Connection> {
            let mut connection = Connection::open(&file)?;
            connection.busy_timeout(Duration::from_secs(20))?;
            migrate(&mut connection)?;
            Ok(connection)
        };
        open().map_err(|error| match error.code {
            Code::Store => Code::Store.because(format!(
                "{} ({}). Nothing was changed; set SKILLVET_HOME to use another store",
                error.message,
                file.display()
            )),
            _ => error,
        })
    }

    fn reader(&self) -> Result<Option<Connection>> {
        self.database().exists().then(|| self.connect()).transpose()
    }

    pub fn ledger(&self) -> Result<Ledger> {
        self.reader()?.map_or_else(
            || Ok(Ledger::default()),
            |connection| read_ledger(&connection),
        )
    }

    pub fn has_unfinished_work(&self) -> Result<bool> {
        self.reader()?.map_or(Ok(false), |connection| {
            Ok(connection.prepare("SELECT 1 FROM journal")?.exists([])?)
        })
    }

    /// Waits until no other process is writing. The lock ends with the process, however it ends.
    pub fn writer(&self) -> Result<Writer> {
        fs::create_private_folder(&self.folder).doing("create", &self.folder)?;
        let path = self.folder.join("lock");
        let lock = File::create(&path).doing("create", &path)?;
        lock.lock().doing("lock", &path)?;
        let connection = self.connect()?;
        connection.pragma_update(None, "journal_mode", "wal")?;
        Ok(Writer {
            connection,
            store: self.clone(),
            _lock: lock,
        })
    }
}

/// A database, and the files that SQLite keeps beside it.
fn database_files(database: &Path) -> impl Iterator<Item = PathBuf> {
    let endings = ["db", "db-wal", "db-shm", "db-journal"];
    endings
        .map(|ending| database.with_extension(ending))
        .into_iter()
}

fn migrate(connection: &mut Connection) -> Result<()> {
    let format_of = |connection: &Connection| {
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
    };
    let current = MIGRATIONS.len() as u32;
    match format_of(connection)? {
        format if format == current => return Ok(()),
        format if format > current => {
            return Err(Code::Store.because(format!(
                "the store has format {format}, from a newer skillvet; upgrade to open it"
            )));
        }
        _ => {}
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in MIGRATIONS.iter().skip(format_of(&transaction)? as usize) {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "user_version", current)?;
    Ok(transaction.commit()?)
}

/// Each row of a table whose bodies are JSON, oldest first.
fn bodies<T: DeserializeOwned>(connection: &Connection, table: &str) -> Result<Vec<(i64, T)>> {
    let mut query = connection.prepare(&format!("SELECT id, body FROM {table} ORDER BY id"))?;
    let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
    rows.map(|row| {
        let (id, body) = row?;
        Ok((id, serde_json::from_str(&body)?))
    })
    .collect()
}

fn read_ledger(connection: &Connection) -> Result<Ledger> {
    let view = connection.unchecked_transaction()?;
    let decisions = bodies(&view, "decisions")?
        .into_iter()
        .map(|(id, decision)| Decision { id, ..decision })
        .collect();
    let proposals = bodies(&view, "proposals")?
        .into_iter()
        .map(|(id, proposal)| Proposal { id, ..proposal })
        .collect();
    let mut query =
        view.prepare("SELECT id, superseded_by FROM proposals WHERE superseded_by IS NOT NULL")?;
    let superseded = query
        .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect::<rusqlite::Result<_>>()?;
    Ok(Ledger::new(decisions, proposals, superseded))
}

/// The store, held for writing.
pub struct Writer {
    connection: Connection,
    store: Store,
    _lock: File,
}

impl Writer {
    pub fn ledger(&self) -> Result<Ledger> {
        read_ledger(&self.connection)
    }

    /// Everything that `work` writes lands together or not at all.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.connection.unchecked_transaction()?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    fn insert(&self, table: &str, body: &impl Serialize) -> Result<i64> {
        self.connection.execute(
            &format!("INSERT INTO {table} (body) VALUES (?)"),
            [serde_json::to_string(body)?],
        )?;
        Ok(self.connection.last_insert_rowid())
    }

    pub fn add_decision(&self, decision: &Decision) -> Result<i64> {
        self.insert("decisions", decision)
    }

    pub fn add_proposal(&self, proposal: &Proposal, supersedes: &[i64]) -> Result<i64> {
        let id = self.insert("proposals", proposal)?;
        for older in supersedes {
            self.connection.execute(
                "UPDATE proposals SET superseded_by = ? WHERE id = ?",
                [id, *older],
            )?;
        }
        Ok(id)
    }

    /// There is one journal at most, since there is one writer.
    pub fn journal(&self) -> Result<Option<Journal>> {
        Ok(bodies(&self.connection, "journal")?
            .pop()
            .map(|(_, journal)| journal))
    }

    pub fn set_journal(&self, journal: Option<&Journal>) -> Result<()> {
        match journal {
            Some(journal) => self.connection.execute(
                "REPLACE INTO journal VALUES (1, ?)",
                params![serde_json::to_string(journal)?],
            )?,
            None => self.connection.execute("DELETE FROM journal", [])?,
        };
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.connection.total_changes() > 0 {
            // Only a hint: the change itself is already committed.
            let _ = std::fs::write(
                self.store.change_marker(),
                jiff::Timestamp::now().to_string(),
            );
        }
    }
}
