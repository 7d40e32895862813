//! Readings and answers on disk, in SQLite: each is stored as it is made, so a killed run resumes.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use half::f16;
use newsjury_models::{self as models, Key, Reading, Reply, Store};
use newsjury_sources::private;
use rusqlite::{Connection, OptionalExtension, params};
use serde_json::json;

use crate::error::{Error, Result};

const FORMAT: i64 = 1;

pub(crate) struct Cache {
    path: PathBuf,
    connection: Mutex<Connection>,
    /// Such a cache gives what it has, and takes nothing new.
    pub is_read_only: bool,
}

impl Cache {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("readings.sqlite");
        match connect(folder, &path) {
            Ok(connection) => {
                Ok(Self { path, connection: Mutex::new(connection), is_read_only: false })
            }
            Err(reason) => Err(Error::Cache { path, reason: reason.to_string() }),
        }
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
        let stored = self.with(|connection| {
            // The row's own key is compared too: a damaged index may point to another text's row.
            let mut select = connection.prepare_cached(
                "SELECT reading FROM readings
                 WHERE rowid = (SELECT rowid FROM readings WHERE key = ?1) AND +key = ?1",
            )?;
            select.query_row([key], |row| row.get::<_, Vec<u8>>(0)).optional()
        })?;
        Ok(stored.and_then(|bytes| Part::decode(unseal(&bytes)?)))
    }

    fn put(&self, keys: &[Key], parts: &[Part]) -> Result<(), models::Error> {
        if self.is_read_only {
            return Ok(());
        }
        self.with(|connection| {
            let transaction = connection.transaction()?;
            for (key, part) in keys.iter().zip(parts) {
                let mut insert =
                    transaction.prepare_cached("REPLACE INTO readings VALUES (?1, ?2)")?;
                insert.execute(params![key, seal(part.encode())])?;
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
    if format == 0 {
        connection.execute_batch(&format!(
            "CREATE TABLE IF NOT EXISTS readings (key BLOB PRIMARY KEY, reading BLOB NOT NULL);
             PRAGMA user_version = {FORMAT}"
        ))?;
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

pub(crate) trait Entry: Sized {
    fn encode(&self) -> Vec<u8>;
    fn decode(bytes: &[u8]) -> Option<Self>;
}

/// The JSON `[value, is_cut]`.
impl Entry for Reply {
    fn encode(&self) -> Vec<u8> {
        json!([self.value, self.is_cut]).to_string().into_bytes()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().map(|(value, is_cut)| Self { value, is_cut })
    }
}

/// Little-endian: three u32 (headline tokens, body tokens, 1 if cut), and the values as f16.
impl Entry for Reading {
    fn encode(&self) -> Vec<u8> {
        let counts = [self.headline_tokens as u32, self.body_tokens as u32, self.is_cut.into()];
        let mut bytes = counts.map(u32::to_le_bytes).concat();
        bytes.extend(self.values.iter().flat_map(|value| value.to_le_bytes()));
        bytes
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        // A server's answer may be stored as its reply. The counts have zero bytes, and JSON none.
        if !bytes.contains(&0) {
            return Reply::decode(bytes).map(Self::from);
        }
        let (counts, values) = bytes.split_at_checked(12)?;
        let count = |index: usize| u32::from_le_bytes(counts.as_chunks().0[index]) as usize;
        Some(Self {
            headline_tokens: count(0),
            body_tokens: count(1),
            is_cut: count(2) == 1,
            values: values.as_chunks().0.iter().copied().map(f16::from_le_bytes).collect(),
            sentences: Vec::new(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading() -> Reading {
        Reading {
            headline_tokens: 3,
            body_tokens: 9,
            is_cut: true,
            values: vec![f16::ONE, f16::PI],
            sentences: Vec::new(),
        }
    }

    fn stored(cache: &Cache, key: Key) -> Option<Reading> {
        cache.get(&key).unwrap()
    }

    #[test]
    fn a_second_run_finds_what_the_first_stored() {
        let folder = tempfile::tempdir().unwrap();
        let (first, second) =
            (Cache::open(folder.path()).unwrap(), Cache::open(folder.path()).unwrap());
        first.put(&[[1; 32]], &[reading()]).unwrap();
        assert_eq!(stored(&second, [1; 32]), Some(reading()));
        assert_eq!(stored(&second, [2; 32]), None);
    }

    #[test]
    fn a_changed_byte_makes_a_reading_absent() {
        let mut bytes = seal(reading().encode());
        bytes[13] ^= 1;
        assert_eq!(unseal(&bytes), None);
    }

    #[test]
    fn a_servers_answer_that_is_stored_as_json_is_a_reading() {
        let expected = Reading { values: vec![f16::ONE], is_cut: true, ..Reading::default() };
        assert_eq!(Reading::decode(b"[[1.0],true]"), Some(expected));
    }

    #[test]
    fn a_damaged_index_never_gives_another_texts_reading() {
        let folder = tempfile::tempdir().unwrap();
        let keys = [[7; 32], [8; 32], [9; 32]];
        Cache::open(folder.path()).unwrap().put(&keys, &[reading(), reading(), reading()]).unwrap();
        let file = folder.path().join("readings.sqlite");
        let mut bytes = std::fs::read(&file).unwrap();
        // The index comes last, and has the row's number after each key.
        let number = bytes.windows(32).rposition(|key| key == keys[2]).unwrap() + 32;
        assert_eq!(std::mem::replace(&mut bytes[number], 2), 3);
        std::fs::write(file, bytes).unwrap();
        assert_eq!(stored(&Cache::open(folder.path()).unwrap(), keys[2]), None);
    }

    #[test]
    fn a_newer_format_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path()).unwrap();
        cache.with(|connection| connection.pragma_update(None, "user_version", 2)).unwrap();
        assert!(
            Cache::open(folder.path()).is_err_and(|error| error.to_string().contains("format 2"))
        );
    }
}
