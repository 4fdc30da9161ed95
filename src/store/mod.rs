//! The store: one SQLite file of content, proposals and append-only decisions, and beside it the
//! folders that decisions took out of roots. `docs/formats.md` describes it.

mod cache;
mod content;
mod database;
mod headline;
mod kept_folders;
mod large_files;
mod ledger;
mod permissions;
pub mod records;
mod secret_key;
mod threads;
mod write_lock;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, Transaction, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Code, Context, Result};
use crate::sys::fs;
pub use cache::Cache;
pub use content::Unreferenced;
pub use headline::headline;
pub use ledger::{DisabledSkill, Ledger, Lineage, Outcome, Rejection};
pub use permissions::Modes;
use records::{Decision, Journal, Proposal};
pub use threads::{Round, Thread};

/// The start of the name of a folder in which a decision is prepared.
pub const STAGE_PREFIX: &str = ".skillvet-stage-";

/// Where the store is. The database is created by the first write, never by a read.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    on_wait: Option<Arc<ShowMessage>>,
}

/// Shows the user a message.
type ShowMessage = dyn Fn(&str) + Send + Sync;

impl Store {
    pub fn at(folder: &Path) -> Store {
        Store {
            folder: folder.into(),
            on_wait: None,
        }
    }

    /// `show` is called when a write has to wait for another process.
    pub fn on_wait(&mut self, show: impl Fn(&str) + Send + Sync + 'static) {
        self.on_wait = Some(Arc::new(show));
    }

    pub fn exists(&self) -> bool {
        fs::is_present(&self.database())
    }

    /// The folder that holds files which a decision took out of a root.
    pub fn kept(&self, name: &str) -> PathBuf {
        self.folder.join("kept").join(name)
    }

    fn large_files(&self) -> PathBuf {
        self.folder.join("blobs")
    }

    /// The root of the plugins that are proposed for reading. Nothing is ever put there.
    pub fn proposed_plugins(&self) -> PathBuf {
        self.folder.join("plugins")
    }

    /// Where agents finish the skills that the hook held back.
    pub fn drafts(&self) -> PathBuf {
        self.folder.join("drafts")
    }

    /// Where the comments that are not sent yet are kept.
    pub fn comments(&self) -> PathBuf {
        self.folder.join("comments")
    }

    /// Whether `path` is one of the store's own files, which an agent must not change.
    pub fn holds(&self, path: &Path) -> bool {
        let is_part_of = |main: PathBuf| database::files(&main).any(|file| file == path);
        is_part_of(self.database())
            || is_part_of(self.findings_cache())
            || path.starts_with(self.kept(""))
            || path.starts_with(self.large_files())
            || path.starts_with(self.comments())
            || path == self.folder.join("lock")
            || path == self.secret_key_file()
    }

    /// Reads every page of the database.
    pub fn check_integrity(&self) -> Result<()> {
        let check = |connection: &Connection| {
            let verdict: String =
                connection.query_row("PRAGMA quick_check", [], |row| row.get(0))?;
            match verdict.as_str() {
                "ok" => read_ledger(connection).map(drop),
                damage => Err(Code::Store.because(format!("the store is damaged: {damage}"))),
            }
        };
        self.read(check).map(drop)
    }

    /// The folder of cached answers from the language model.
    pub fn model_cache(&self) -> PathBuf {
        self.folder.join("opinions")
    }

    /// The files that a running TUI watches. The database is one, in case a backup is restored.
    pub fn watched_paths(&self) -> [PathBuf; 2] {
        [self.change_marker(), self.database()]
    }

    /// Rewritten after every change, because SQLite may not touch the database file for a while.
    fn change_marker(&self) -> PathBuf {
        self.folder.join("changed")
    }

    /// The file of recently listed roots. Deleting it loses nothing.
    pub fn cache_file(&self) -> PathBuf {
        self.folder.join("cache.json")
    }

    pub fn findings_cache(&self) -> PathBuf {
        self.folder.join("findings.db")
    }

    fn database(&self) -> PathBuf {
        self.folder.join("store.db")
    }

    /// Adds the database's path, and advice, to an error about the store.
    fn explain<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| match error.code {
            Code::Store => Code::Store.because(format!(
                "{} ({}). Nothing was changed; put back a copy of that file, or set SKILLVET_HOME \
                 to use another store",
                error.message,
                self.database().display()
            )),
            Code::Io => {
                Code::Io.because(format!("{} ({})", error.message, self.database().display()))
            }
            _ => error,
        })
    }

    /// `None` if nothing was ever stored.
    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<Option<T>> {
        let answer = self
            .exists()
            .then(|| query(&database::open(&self.database())?));
        self.explain(answer.transpose())
    }

    pub fn ledger(&self) -> Result<Ledger> {
        self.read(read_ledger).map(Option::unwrap_or_default)
    }

    /// The journals of unfinished decisions, oldest first.
    pub fn journals(&self) -> Result<Vec<Journal>> {
        self.read(read_journals).map(Option::unwrap_or_default)
    }

    /// Waits until no other process is writing.
    pub fn writer(&self) -> Result<Writer> {
        fs::create_private_folder(&self.folder).context("create", &self.folder)?;
        let lock = self.lock()?;
        let (file, large_files) = (self.database(), self.large_files());
        if !self.exists() {
            database::create(&file, &large_files)?;
        }
        fs::make_private_file(&file).context("write to", &file)?;
        let mut connection = self.explain(database::open(&file))?;
        self.explain(database::migrate(&mut connection, &large_files))?;
        Ok(Writer {
            connection,
            store: self.clone(),
            _lock: lock,
        })
    }
}

/// Each row of a table whose bodies are JSON, oldest first.
fn json_rows<T: DeserializeOwned>(connection: &Connection, table: &str) -> Result<Vec<(i64, T)>> {
    let mut query = connection.prepare(&format!("SELECT id, body FROM {table} ORDER BY id"))?;
    let rows = query.query_and_then([], |row| {
        let body = row.get_ref(1)?.as_str().map_err(rusqlite::Error::from)?;
        Ok((row.get(0)?, serde_json::from_str(body)?))
    })?;
    rows.collect()
}

fn read_journals(connection: &Connection) -> Result<Vec<Journal>> {
    let rows = json_rows(connection, "journal")?.into_iter();
    Ok(rows
        .map(|(id, journal)| Journal { id, ..journal })
        .collect())
}

fn read_ledger(connection: &Connection) -> Result<Ledger> {
    let view = connection.unchecked_transaction()?;
    let decisions = json_rows(&view, "decisions")?
        .into_iter()
        .map(|(id, decision)| Decision { id, ..decision })
        .collect();
    let proposals = json_rows(&view, "proposals")?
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

/// The store, locked for writing.
pub struct Writer {
    connection: Connection,
    store: Store,
    _lock: File,
}

impl Writer {
    pub fn ledger(&self) -> Result<Ledger> {
        self.store.explain(read_ledger(&self.connection))
    }

    /// Everything that `work` writes lands together or not at all.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // SQLite does not wait for a lock that a transaction needs after it has begun to read.
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let result = work()?;
        let committed = transaction.commit();
        committed.inspect_err(|_| database::overwrite_failed_commit(&self.connection))?;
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

    pub fn journals(&self) -> Result<Vec<Journal>> {
        read_journals(&self.connection)
    }

    /// Returns the new journal's id.
    pub fn add_journal(&self, journal: &Journal) -> Result<i64> {
        self.insert("journal", journal)
    }

    pub fn update_journal(&self, journal: &Journal) -> Result<()> {
        let row = params![serde_json::to_string(journal)?, journal.id];
        let update = "UPDATE journal SET body = ? WHERE id = ?";
        self.connection.execute(update, row)?;
        Ok(())
    }

    pub fn remove_journal(&self, journal: &Journal) -> Result<()> {
        let delete = "DELETE FROM journal WHERE id = ?";
        self.connection.execute(delete, [journal.id])?;
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.connection.total_changes() > 0 {
            // Only a hint: the change itself is already committed.
            let now = jiff::Timestamp::now().to_string();
            let _ = fs::write_private(&self.store.change_marker(), now.as_bytes());
        }
    }
}
