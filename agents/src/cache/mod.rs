//! Readings and answers on disk, in SQLite: each is stored as it is made, so a killed run resumes.
//!
//! Hidden states take some 100 kB an article, so their table has a limit, and the oldest make room.
//! What probes made of them takes a few kB, and stays.

mod entry;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use newsjury_models::{self as models, Key, Store};
use newsjury_sources::private;
use rusqlite::{Connection, OptionalExtension, params};

pub(crate) use self::entry::{Entry, mean_state};
use crate::error::{Error, Result};

const FORMAT: i64 = 2;
/// A row's number in `states` is the bytes that were stored up to its end.
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS readings (key BLOB PRIMARY KEY, reading BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS states (
        number INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, reading BLOB NOT NULL)";
/// Some 50,000 articles on the default model.
const STATE_BYTES: i64 = 5_000_000_000;

/// The one cache: a [`Store`] for [`perform`](models::perform).
pub struct Cache {
    path: PathBuf,
    connection: Mutex<Connection>,
    is_read_only: AtomicBool,
    state_bytes: i64,
}

impl Cache {
    /// Opens or makes the cache in a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("readings.sqlite");
        match connect(folder, &path) {
            Ok(connection) => {
                let connection = Mutex::new(connection);
                Ok(Self { path, connection, is_read_only: false.into(), state_bytes: STATE_BYTES })
            }
            Err(reason) => Err(Error::Cache { path, reason: reason.to_string() }),
        }
    }

    /// From here on it gives what it has, and takes nothing new.
    pub fn stop_writing(&self) {
        self.is_read_only.store(true, Relaxed);
    }

    fn with<T>(
        &self,
        action: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, models::Error> {
        let failed = |error: rusqlite::Error| {
            let (path, reason) = (self.path.clone(), error.to_string());
            models::Error::Store(Box::new(Error::Cache { path, reason }))
        };
        action(&mut self.connection.lock().unwrap_or_else(PoisonError::into_inner)).map_err(failed)
    }
}

/// A damaged entry counts as absent.
impl<Part: Entry> Store<Part> for Cache {
    fn get(&self, key: &Key) -> Result<Option<Part>, models::Error> {
        for table in ["states", "readings"] {
            let stored = self.with(|connection| {
                // The row's own key is compared too: a damaged index may point to another text's.
                let mut select = connection.prepare_cached(&format!(
                    "SELECT reading FROM {table}
                     WHERE rowid = (SELECT rowid FROM {table} WHERE key = ?1) AND +key = ?1",
                ))?;
                select.query_row([key], |row| row.get::<_, Vec<u8>>(0)).optional()
            })?;
            if let Some(part) = stored.and_then(|bytes| Part::decode(unseal(&bytes)?)) {
                return Ok(Some(part));
            }
        }
        Ok(None)
    }

    fn put(&self, keys: &[Key], parts: &[Part]) -> Result<(), models::Error> {
        if self.is_read_only.load(Relaxed) {
            return Ok(());
        }
        let sealed: Vec<_> = parts.iter().map(|part| seal(part.encode())).collect();
        self.with(|connection| {
            let transaction = connection.transaction()?;
            for ((key, part), bytes) in keys.iter().zip(parts).zip(&sealed) {
                if !part.has_states() {
                    let keep = "REPLACE INTO readings VALUES (?1, ?2)";
                    transaction.prepare_cached(keep)?.execute(params![key, bytes])?;
                    continue;
                }
                let add = "REPLACE INTO states VALUES
                    ((SELECT coalesce(max(number), 0) FROM states) + length(?2), ?1, ?2)";
                transaction.prepare_cached(add)?.execute(params![key, bytes])?;
                let make_room = "DELETE FROM states WHERE number <= last_insert_rowid() - ?1";
                transaction.prepare_cached(make_room)?.execute([self.state_bytes])?;
            }
            transaction.commit()
        })
    }
}

fn connect(folder: &Path, path: &Path) -> Result<Connection, Box<dyn std::error::Error>> {
    let lock = folder.join("readings.lock");
    private::create(&lock)?;
    // SQLite does not wait for another run while it switches a new file to write-ahead logging.
    let setup = std::fs::File::create(&lock)?;
    setup.lock()?;
    private::create(path)?;
    [&lock, path].into_iter().for_each(private::restrict);
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(60))?;
    let format: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format > FORMAT {
        return Err(format!("it has format {format}, from a newer newsjury").into());
    }
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
    if format < FORMAT {
        connection.execute_batch(&format!("{TABLES}; PRAGMA user_version = {FORMAT}"))?;
    }
    Ok(connection)
}

/// Appends the first eight bytes of the BLAKE3, since SQLite does not notice a changed byte.
fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = blake3::hash(&bytes);
    bytes.extend(&checksum.as_bytes()[..8]);
    bytes
}

fn unseal(bytes: &[u8]) -> Option<&[u8]> {
    let (bytes, checksum) = bytes.split_last_chunk::<8>()?;
    blake3::hash(bytes).as_bytes().starts_with(checksum).then_some(bytes)
}
