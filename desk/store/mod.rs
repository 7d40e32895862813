//! Queues, findings and marks, in one SQLite file. A write is on disk before its request is answered.

mod listing;
mod queues;
mod rows;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use newsjury_sources::private;
use rusqlite::{Connection, ErrorCode, TransactionBehavior, named_params};
use rusqlite_migration::{M, Migrations};

pub(super) use self::listing::Selection;
pub(super) use self::queues::Queue;
pub(super) use self::rows::{OpenRow, Row};

/// The first makes version 1, and each further one the next.
const MIGRATIONS: &[M<'_>] =
    &[M::up(include_str!("schema.sql")), M::up("ALTER TABLE queues ADD prior REAL")];
const VERSION: i32 = MIGRATIONS.len() as i32;
const APPLICATION: i32 = i32::from_be_bytes(*b"njrd");

/// The rows of the panel's queues, each with its finding by this judge and the mark that holds.
const DESK_ROWS: &str = "queue_rows r JOIN queues q ON q.id = r.queue AND q.panel = :panel
    LEFT JOIN findings f ON f.queue_row = r.id AND f.judge = :judge
    LEFT JOIN marks m ON m.id = (SELECT max(id) FROM marks WHERE queue_row = r.id)
        AND m.label IS NOT NULL";

/// One panel's share of the database.
pub(crate) struct Store {
    database: Mutex<Connection>,
    panel: String,
    /// The fingerprint of all that makes a finding. Those of other judges are kept, and not shown.
    judge: String,
}

impl Store {
    /// Apart from `new`, so that a wrong file is refused before any model is fetched.
    pub(crate) fn open(path: &Path) -> Result<Connection> {
        let opened = connect(path).map_err(|error| {
            match error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) {
                Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => error.context(
                    "it is damaged or no database, and is left as it is; restore a copy, or name \
                     another with --database",
                ),
                _ => error,
            }
        });
        opened.with_context(|| format!("cannot open {}", path.display()))
    }

    pub(crate) fn new(database: Connection, panel: &str, judge: String) -> Result<Self> {
        // A server that failed these rows may be well again.
        database.execute("DELETE FROM findings WHERE judge = ?1 AND is_failed", [&judge])?;
        let others = "SELECT group_concat(DISTINCT panel) FROM queues WHERE panel != ?1";
        if let Some(names) =
            database.query_row(others, [panel], |row| row.get::<_, Option<String>>(0))?
        {
            tracing::info!("The queues of other panels ({names}) show with their --panel.");
        }
        Ok(Self { database: Mutex::new(database), panel: panel.to_owned(), judge })
    }

    fn lock(&self) -> MutexGuard<'_, Connection> {
        self.database.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a query on `DESK_ROWS`, whose two parameters it adds to `more`.
    fn each_row(
        &self,
        sql: &str,
        more: &[(&str, &dyn rusqlite::ToSql)],
        mut take: impl FnMut(&rusqlite::Row) -> Result<()>,
    ) -> Result<()> {
        let database = self.lock();
        let mut statement = database.prepare_cached(sql)?;
        let own = named_params! { ":panel": self.panel, ":judge": self.judge };
        let is_used =
            |(name, _): &(&str, _)| matches!(statement.parameter_index(name), Ok(Some(_)));
        let parameters: Vec<_> = own.iter().chain(more).copied().filter(is_used).collect();
        let mut rows = statement.query(parameters.as_slice())?;
        while let Some(row) = rows.next()? {
            take(row)?;
        }
        Ok(())
    }

    fn all_rows<T>(
        &self,
        sql: &str,
        more: &[(&str, &dyn rusqlite::ToSql)],
        read: impl Fn(&rusqlite::Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each_row(sql, more, |row| read(row).map(|it| all.push(it)))?;
        Ok(all)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    // SQLite would take some relative names for a URI or for no file at all.
    let path = std::path::absolute(path)?;
    private::create(&path)?;
    let mut database = Connection::open(&path)?;
    database.busy_timeout(Duration::from_secs(30))?;
    database.pragma_update(None, "foreign_keys", true)?;
    database.pragma_update(None, "secure_delete", true)?;
    migrate(&mut database)?;
    private::restrict(&path);
    // The desk that removed a queue may have been killed before this, or never have done it.
    erase_removed(&database);
    Ok(database)
}

fn migrate(database: &mut Connection) -> Result<()> {
    let setup = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let number = |sql| setup.query_row(sql, [], |row| row.get::<_, i32>(0));
    let version = number("PRAGMA user_version")?;
    match (number("PRAGMA application_id")?, version) {
        (APPLICATION, 0..) => ensure!(
            version <= VERSION,
            "its format is version {version}, and this release reads up to {VERSION}; upgrade newsjury"
        ),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => {
            setup.pragma_update(None, "application_id", APPLICATION)?;
        }
        _ => bail!("it is another program's database; name another with --database"),
    }
    // The library reads the version before it locks the file, so two desks that start at once would
    // both migrate. This keeps our lock, until the first statement after the mode is set back.
    setup.pragma_update(None, "locking_mode", "exclusive")?;
    setup.commit()?;
    match Migrations::from_slice(MIGRATIONS).to_latest(database) {
        // Its own message would hold all of the SQL.
        Err(rusqlite_migration::Error::RusqliteError { err, .. }) => return Err(err.into()),
        other => other?,
    }
    Ok(database.pragma_update(None, "locking_mode", "normal")?)
}

/// Rewrites the file. `secure_delete` blanks a row, but not the copies that SQLite left behind when
/// it moved the row. A full disk must not keep anyone from the desk, or from removing queues.
fn erase_removed(database: &Connection) {
    if let Err(error) = database.execute_batch("VACUUM") {
        tracing::warn!("traces of removed queues may stay until the desk's next start: {error}");
    }
}
