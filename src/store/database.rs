//! Creates, opens and migrates the SQLite file. A damaged or foreign file is refused and left
//! untouched.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, ffi};

use super::large_files;
use crate::error::{Code, Context, Error, Result};
use crate::snapshot::MAX_SCANNED_BYTES;
use crate::sys::{fs, names};

/// Step `n` takes a store from format `n` to `n + 1`. Released steps never change. The path
/// is the folder of large files.
const MIGRATIONS: &[fn(&Connection, &Path) -> Result<()>] = &[to_format_1, to_format_2];

const FIRST_TABLES: &str = "
    CREATE TABLE blobs     (hash BLOB PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE snapshots (digest TEXT PRIMARY KEY, entries TEXT NOT NULL);
    CREATE TABLE proposals (id INTEGER PRIMARY KEY, body TEXT NOT NULL, superseded_by INTEGER);
    CREATE TABLE decisions (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE journal   (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
";

fn to_format_1(connection: &Connection, _: &Path) -> Result<()> {
    Ok(connection.execute_batch(FIRST_TABLES)?)
}

/// Modes get a table, and large files leave the database, which cannot stream them.
fn to_format_2(connection: &Connection, large_files: &Path) -> Result<()> {
    connection.execute_batch(
        "CREATE TABLE modes (lineage TEXT, digest TEXT, body TEXT NOT NULL, UNIQUE \
             (lineage, digest))",
    )?;
    let large = format!("FROM blobs WHERE length(bytes) > {MAX_SCANNED_BYTES}");
    let mut query = connection.prepare(&format!("SELECT bytes {large}"))?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let bytes = row.get_ref(0)?.as_blob().map_err(rusqlite::Error::from)?;
        large_files::add(large_files, bytes)?;
    }
    Ok(connection.execute_batch(&format!("DELETE {large}"))?)
}

/// Only `Code::Store` says that the file itself is at fault.
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        let cannot_grow = error.sqlite_extended_error_code() == Some(ffi::SQLITE_IOERR_SHMSIZE);
        let full = "the disk that holds the store is full; free some space and try again";
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Code::Busy.because("another skillvet is using the store; try again")
            }
            Some(ErrorCode::DiskFull) => Code::Io.because(full),
            Some(_) if cannot_grow => Code::Io.because(full),
            Some(ErrorCode::SystemIoFailure | ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
                Code::Io.because(format!(
                    "the store cannot be used: {error}. Check that its disk is not full or \
                     read-only, and that its files are yours"
                ))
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

/// A database, and the files that SQLite keeps beside it.
pub fn files(database: &Path) -> impl Iterator<Item = PathBuf> {
    let endings = ["db", "db-wal", "db-shm", "db-journal"];
    endings
        .map(|ending| database.with_extension(ending))
        .into_iter()
}

/// Creates the database atomically, so an empty file always means damage.
pub fn create(file: &Path, large_files: &Path) -> Result<()> {
    let draft = file.with_file_name("store-new.db");
    // SQLite would replay a leftover write-ahead log into the new database.
    for leftover in files(&draft).chain(files(file).skip(1)) {
        fs::remove_tree(&leftover).context("remove", &leftover)?;
    }
    fs::make_private_file(&draft).context("create", &draft)?;
    let mut connection = Connection::open(&draft)?;
    migrate(&mut connection, large_files)?;
    connection.pragma_update(None, "journal_mode", "wal")?;
    connection.close().map_err(|(_, error)| error)?;
    fs::rename_new(&draft, file).context("create", file)
}

/// Any format up to ours can be read as it is. Only a writer migrates.
pub fn open(file: &Path) -> Result<Connection> {
    let connection = connect(file)?;
    connection.busy_timeout(Duration::from_secs(20))?;
    match format_of(&connection)? {
        0 => Err(Code::Store.because("the store is empty, or is another program's database")),
        format if format <= MIGRATIONS.len() => Ok(connection),
        format => Err(Code::Store.because(format!(
            "the store has format {format}, from a newer skillvet; upgrade to open it"
        ))),
    }
}

fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
    let has_log = file.with_extension("db-wal").exists();
    if has_log || file.parent().is_some_and(fs::is_writable) {
        return Connection::open_with_flags(file, flags);
    }
    // In a read-only folder SQLite needs `immutable`, or even a reader tries to create files.
    let path = names::to_bytes(&names::to_text(file));
    let path = percent_encoding::percent_encode(&path, percent_encoding::NON_ALPHANUMERIC);
    Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)
}

fn format_of(connection: &Connection) -> rusqlite::Result<usize> {
    let format = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    format.map(|format| format as usize)
}

pub fn migrate(connection: &mut Connection, large_files: &Path) -> Result<()> {
    let format = format_of(connection)?;
    if format == MIGRATIONS.len() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in &MIGRATIONS[format..] {
        step(&transaction, large_files)?;
    }
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}

/// If a commit fails at its sync, it is complete in the write-ahead log, and the next process would
/// replay it. This dummy write overwrites it.
pub fn overwrite_failed_commit(connection: &Connection) {
    let _ = connection.pragma_update(None, "user_version", MIGRATIONS.len() as u32);
}
