//! Queues, findings and marks, in one SQLite file. A write is on disk before its request is answered.

mod listing;
mod queues;
mod rows;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use newsjury_sources::private;
use rusqlite::{Connection, named_params};
use rusqlite_migration::M;

pub(super) use self::listing::Selection;
pub(super) use self::queues::Queue;
pub(super) use self::rows::{OpenRow, Row};
use crate::newsroom::database::Schema;

const SCHEMA: Schema = Schema {
    mark: *b"njrd",
    migrations: &[
        M::up(include_str!("schema.sql")),
        M::up("ALTER TABLE queues ADD prior REAL"),
        M::up(include_str!("version-3.sql")),
    ],
    flag: "--database",
};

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
        connect(path).with_context(|| format!("cannot open {}", path.display()))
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
    private::create(&std::path::absolute(path)?)?;
    let database = SCHEMA.open(path)?;
    database.pragma_update(None, "secure_delete", true)?;
    private::restrict(path);
    // The desk that removed a queue may have been killed before this, or never have done it.
    erase_removed(&database);
    Ok(database)
}

/// Rewrites the file. `secure_delete` blanks a row, but not the copies that SQLite left behind when
/// it moved the row. A full disk must not keep anyone from the desk, or from removing queues.
fn erase_removed(database: &Connection) {
    if let Err(error) = database.execute_batch("VACUUM") {
        tracing::warn!("traces of removed queues may stay until the desk's next start: {error}");
    }
}
