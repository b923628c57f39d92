//! Recorded runs, so that a regrade runs only what changed.
//!
//! Nothing here is precious: whatever is damaged counts as absent, and is run again.

use super::record::{BULKY_FACTS, Key, LONG_BYTES, PACKED, RecordStore, Row};
use crate::model::{Error, Result};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};
use std::{
    collections::HashSet,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
    time::Duration,
};

type Hash = [u8; 32];

const FORMAT: i64 = 1;
/// An empty output has no row.
static NO_OUTPUT: LazyLock<Hash> = LazyLock::new(|| hash(b""));
/// The most work that a killed grading loses.
const COMMIT_EVERY: Duration = Duration::from_millis(100);

/// An exclusive lock lets the log do without shared memory, which NFS cannot give.
const SETTINGS: &str = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8192;";
const TABLES: &str = "
    CREATE TABLE runs (key BLOB PRIMARY KEY, run BLOB, stdout BLOB, stderr BLOB, checksum BLOB)
        WITHOUT ROWID;
    CREATE TABLE outputs (hash BLOB PRIMARY KEY, bytes BLOB);";

/// Whoever opens it must keep other processes away from its file.
pub struct Runs {
    database: Arc<Mutex<Database>>,
    /// Dropping this ends the thread that commits.
    _alive: mpsc::Sender<()>,
}

struct Database {
    path: PathBuf,
    /// `None` after a failure, which `failure` then tells of.
    connection: Option<Connection>,
    failure: Option<Error>,
    started_over: bool,
}

impl Runs {
    /// `fresh` forgets every recorded run.
    pub fn open(path: &Path, fresh: bool) -> Result<Self> {
        if fresh {
            remove(path)?;
        }
        let mut database =
            Database { path: path.into(), connection: None, failure: None, started_over: false };
        match connect(path) {
            Ok(connection) => database.connection = Some(connection),
            Err(cause) => database.recover(cause)?,
        }
        let database = Arc::new(Mutex::new(database));
        let (alive, ended) = mpsc::channel();
        let shared = Arc::downgrade(&database);
        let commit_often = move || {
            while ended.recv_timeout(COMMIT_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                if let Some(database) = shared.upgrade() {
                    // A failure is kept for the next caller.
                    let _ = lock(&database).write(commit);
                }
            }
        };
        thread::Builder::new()
            .spawn(commit_often)
            .map_err(|cause| Error::Fault(format!("cannot start a thread: {cause}")))?;
        Ok(Self { database, _alive: alive })
    }

    /// Removes the bulky rows that are not among the `needed`, and gives their room back.
    pub fn drop_bulky_rows(&self, needed: &HashSet<Key>) -> Result<()> {
        lock(&self.database).write(|connection| {
            begin(connection)?;
            let mut bulky = connection.prepare(
                "WITH long AS (SELECT hash FROM outputs WHERE length(bytes) > ?2)
                 SELECT key FROM runs WHERE length(run) > ?1 OR substr(run, 1, 1) = ?3
                 OR stdout IN long OR stderr IN long",
            )?;
            let keys = bulky
                .query_map((BULKY_FACTS as i64, LONG_BYTES as i64, [PACKED]), |row| row.get(0))?;
            let mut keys = keys.collect::<rusqlite::Result<Vec<Key>>>()?;
            keys.retain(|key| !needed.contains(key));
            if keys.is_empty() {
                return Ok(());
            }
            let mut delete = connection.prepare("DELETE FROM runs WHERE key = ?")?;
            keys.iter().try_for_each(|key| delete.execute([key]).map(drop))?;
            connection.execute_batch(
                "DELETE FROM outputs
                 WHERE hash NOT IN (SELECT stdout FROM runs UNION SELECT stderr FROM runs); COMMIT",
            )?;
            let pages =
                |kind| connection.pragma_query_value(None, kind, |row| row.get::<_, i64>(0));
            if pages("freelist_count")? * 4 > pages("page_count")? {
                // Without room for a copy, the free pages still serve the next grading.
                connection.execute_batch("VACUUM").ok();
            }
            Ok(())
        })
    }

    /// Saves the last runs. True if the file was found damaged, and was begun again.
    pub fn close(self) -> Result<bool> {
        let mut database = lock(&self.database);
        database.write(commit)?;
        Ok(database.started_over)
    }
}

impl RecordStore for Runs {
    fn get(&self, key: &Key) -> Option<Row<'static>> {
        let mut database = lock(&self.database);
        match select(database.connection.as_ref()?, key) {
            Ok(row) => row,
            Err(cause) => {
                // A failure is kept for the `put` that follows.
                let _ = database.recover(cause);
                None
            }
        }
    }

    fn put(&self, key: &Key, row: &Row) -> Result<()> {
        let (stdout, stderr) = (hash(&row.output), hash(&row.errors));
        let columns =
            (key, &row.facts, stdout, stderr, checksum(key, &row.facts, &stdout, &stderr));
        lock(&self.database).write(|connection| {
            begin(connection)?;
            let mut keep =
                connection.prepare_cached("INSERT OR IGNORE INTO outputs VALUES (?, ?)")?;
            for (hash, bytes) in [(stdout, &row.output), (stderr, &row.errors)] {
                if !bytes.is_empty() {
                    keep.execute((hash, &**bytes))?;
                }
            }
            let sql = "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)";
            connection.prepare_cached(sql)?.execute(columns).map(drop)
        })
    }
}

impl Drop for Runs {
    fn drop(&mut self) {
        let mut database = lock(&self.database);
        // Only `close` has anyone to tell.
        let _ = database.write(commit);
        database.connection = None;
    }
}

impl Database {
    fn write(&mut self, change: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<()> {
        if let Some(Err(cause)) = self.connection.as_ref().map(change) {
            self.recover(cause)?;
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Trouble with the disk is final; any other means that the file is not what it should be.
    fn recover(&mut self, cause: rusqlite::Error) -> Result<()> {
        use ErrorCode::{CannotOpen, DiskFull, OutOfMemory, PermissionDenied, SystemIoFailure};
        self.connection = None;
        let machine = matches!(
            cause.sqlite_error_code(),
            Some(CannotOpen | DiskFull | OutOfMemory | PermissionDenied | SystemIoFailure)
        );
        let unwritable = |cause| Error::unwritable(&self.path, cause);
        let outcome = if machine || self.started_over {
            Err(unwritable(cause))
        } else {
            remove(&self.path).and_then(|()| connect(&self.path).map_err(unwritable))
        };
        self.started_over = true;
        self.failure = outcome.as_ref().err().cloned();
        self.connection = Some(outcome?);
        Ok(())
    }
}

fn lock(database: &Mutex<Database>) -> MutexGuard<'_, Database> {
    database.lock().unwrap_or_else(PoisonError::into_inner)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI;
    // SQLite's own locks would add nothing, and some network file systems lack them.
    let connection = Connection::open_with_flags_and_vfs(path, flags, "unix-none")?;
    connection.execute_batch(SETTINGS)?;
    match connection.query_row("PRAGMA user_version", [], |row| row.get(0))? {
        FORMAT => {}
        0 => connection
            .execute_batch(&format!("BEGIN; {TABLES} PRAGMA user_version = {FORMAT}; COMMIT"))?,
        other => return Err(rusqlite::Error::IntegralValueOutOfRange(0, other)),
    }
    Ok(connection)
}

fn remove(path: &Path) -> Result<()> {
    for suffix in ["-wal", "-journal", ""] {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        match fs::remove_file(name) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                return Err(Error::unwritable(path, cause));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Reads share a transaction too: each new one asks the file system about the file.
fn begin(connection: &Connection) -> rusqlite::Result<()> {
    if connection.is_autocommit() { connection.execute_batch("BEGIN") } else { Ok(()) }
}

fn commit(connection: &Connection) -> rusqlite::Result<()> {
    if connection.is_autocommit() { Ok(()) } else { connection.execute_batch("COMMIT") }
}

fn select(connection: &Connection, key: &Hash) -> rusqlite::Result<Option<Row<'static>>> {
    begin(connection)?;
    let row: Option<(Vec<u8>, Hash, Hash, Hash)> = connection
        .prepare_cached("SELECT run, stdout, stderr, checksum FROM runs WHERE key = ?")?
        .query_row([key], |row| row.try_into())
        .optional()?;
    let sound = row.filter(|(facts, out, err, sum)| checksum(key, facts, out, err) == *sum);
    let Some((facts, stdout, stderr, _)) = sound else { return Ok(None) };
    let outputs = output(connection, &stdout)?.zip(output(connection, &stderr)?);
    Ok(outputs.map(|(output, errors)| Row { facts, output: output.into(), errors: errors.into() }))
}

fn output(connection: &Connection, wanted: &Hash) -> rusqlite::Result<Option<Vec<u8>>> {
    if *wanted == *NO_OUTPUT {
        return Ok(Some(Vec::new()));
    }
    let bytes: Option<Vec<u8>> = connection
        .prepare_cached("SELECT bytes FROM outputs WHERE hash = ?")?
        .query_row([wanted], |row| row.get(0))
        .optional()?;
    if bytes.as_ref().is_some_and(|bytes| hash(bytes) != *wanted) {
        connection.execute("DELETE FROM outputs WHERE hash = ?", [wanted])?;
        return Ok(None);
    }
    Ok(bytes)
}

fn hash(bytes: &[u8]) -> Hash {
    blake3::hash(bytes).into()
}

/// SQLite notices damage to its own structure, but not to the values in it.
fn checksum(key: &Hash, facts: &[u8], stdout: &Hash, stderr: &Hash) -> Hash {
    hash(&[key, stdout, stderr, facts].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Ending, Run};
    use crate::model::{Left, LeftFile};
    use crate::store::Record;

    fn run(number: u8) -> Run {
        Run {
            cpu: Duration::from_micros(901),
            wall: Duration::from_millis(2),
            memory_kib: 1400,
            stdout: vec![number; usize::from(number) * 20],
            stderr: b"note".to_vec(),
            files: vec![LeftFile {
                name: "a".into(),
                state: Left::Read(2),
                content: vec![number; 2],
            }],
            ..Run::ended(Ending::Exited(number.into()))
        }
    }

    #[test]
    fn damage_anywhere_gives_the_recorded_run_or_none_and_heals() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("runs.sqlite");
        let runs = Runs::open(&path, false).unwrap();
        (0..20).for_each(|n| runs.put(&[n; 32], &run(n).to_row()).unwrap());
        assert!(!runs.close().unwrap());
        let sound = fs::read(&path).unwrap();
        let mut lost = 0;
        for at in (0..100).step_by(9).chain((100..sound.len()).step_by(397)) {
            let mut damaged = sound.clone();
            damaged[at] ^= 0x55;
            fs::write(&path, damaged).unwrap();
            let runs = Runs::open(&path, false).unwrap();
            for n in 0..20 {
                if runs.get(&[n; 32]).is_none() {
                    lost += 1;
                    runs.put(&[n; 32], &run(n).to_row()).unwrap();
                }
                assert_eq!(runs.get(&[n; 32]).and_then(Run::from_row), Some(run(n)), "byte {at}");
            }
        }
        assert!(lost > 0);
    }
}
