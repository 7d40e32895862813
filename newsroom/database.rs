//! Opening a SQLite file of ours: it is marked as whose it is, and brought to the newest version.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use rusqlite_migration::{M, Migrations};

pub(crate) struct Schema {
    /// Four letters that tell this kind of database from any other.
    pub mark: [u8; 4],
    /// The first makes version 1, and each further one the next.
    pub migrations: &'static [M<'static>],
    /// The flag that names such a file.
    pub flag: &'static str,
}

/// Why a database cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DatabaseError {
    #[error(
        "it is damaged or no database, and is left as it is; restore a copy, or name another with {0}"
    )]
    Damaged(&'static str, #[source] rusqlite::Error),
    #[error("it is another program's database; name another with {0}")]
    Foreign(&'static str),
    #[error("its format is version {0}, and this release reads up to {1}; upgrade newsjury")]
    Newer(i32, i32),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Migration(rusqlite_migration::Error),
    #[error(transparent)]
    Path(#[from] std::io::Error),
}

impl Schema {
    /// An empty file, or none, becomes a database of this kind.
    pub(crate) fn open(&self, path: &Path) -> Result<Connection, DatabaseError> {
        self.connect(path).map_err(|error| match error {
            DatabaseError::Sqlite(cause) => self.explain(cause),
            other => other,
        })
    }

    pub(crate) fn explain(&self, error: rusqlite::Error) -> DatabaseError {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                DatabaseError::Damaged(self.flag, error)
            }
            _ => error.into(),
        }
    }

    fn connect(&self, path: &Path) -> Result<Connection, DatabaseError> {
        // SQLite would take some relative names for a URI or for no file at all.
        let mut database = Connection::open(std::path::absolute(path)?)?;
        database.busy_timeout(Duration::from_secs(30))?;
        database.pragma_update(None, "foreign_keys", true)?;
        // One that is up to date is not written to, so it may be read-only.
        if stamp(&database)? != self.stamp() {
            self.migrate(&mut database)?;
        }
        Ok(database)
    }

    fn stamp(&self) -> (i32, i32) {
        (i32::from_be_bytes(self.mark), self.migrations.len() as i32)
    }

    fn migrate(&self, database: &mut Connection) -> Result<(), DatabaseError> {
        let setup = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (ours, newest) = self.stamp();
        match stamp(&setup)? {
            (mark, version) if mark == ours && version > newest => {
                return Err(DatabaseError::Newer(version, newest));
            }
            (mark, 0..) if mark == ours => {}
            (0, 0) if !setup.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? => {
                setup.pragma_update(None, "application_id", ours)?;
            }
            _ => return Err(DatabaseError::Foreign(self.flag)),
        }
        // The library reads the version before it locks the file, so two runs that start at once would
        // both migrate. This keeps our lock, until the first statement after the mode is set back.
        setup.pragma_update(None, "locking_mode", "exclusive")?;
        setup.commit()?;
        Migrations::from_slice(self.migrations).to_latest(database).map_err(
            |error| match error {
                // Its own message would hold all of the SQL.
                rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
                other => DatabaseError::Migration(other),
            },
        )?;
        database.pragma_update(None, "locking_mode", "normal")?;
        Ok(stamp(database).map(drop)?)
    }
}

fn stamp(database: &Connection) -> rusqlite::Result<(i32, i32)> {
    let number = |name| database.pragma_query_value(None, name, |row| row.get(0));
    Ok((number("application_id")?, number("user_version")?))
}
