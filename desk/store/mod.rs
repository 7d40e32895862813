//! Queues, findings and marks, in one SQLite file. A write is on disk before its request is answered.

mod arrivals;
mod board;
mod cells;
mod chart;
mod fact_checks;
mod findings;
mod groups;
mod listing;
mod marks;
mod queues;
mod removal;
mod rows;
mod search;
mod selection;
mod watches;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use newsjury_sources::private;
use rusqlite::{Connection, named_params};
use rusqlite_migration::M;

use self::board::Board;
pub(super) use self::chart::Chart;
use self::findings::StoryIndex;
pub(super) use self::findings::{Done, Waiting};
pub(super) use self::listing::Page;
pub(super) use self::marks::{Change, Changed, Correction, Mark, Signature};
pub(super) use self::queues::Queue;
pub(super) use self::rows::{OpenRow, Row};
use self::search::Search;
pub(super) use self::selection::Selection;
pub(super) use self::watches::Watch;
use super::accounts::Accounts;
use crate::newsroom::database::Schema;

const SCHEMA: Schema = Schema {
    mark: *b"njrd",
    migrations: &[
        M::up(include_str!("schema.sql")),
        M::up("ALTER TABLE queues ADD prior REAL"),
        M::up(include_str!("version-3.sql")),
        M::up(include_str!("version-4.sql")),
    ],
    flag: "--database",
};

/// The rows of the panel's queues, each with its finding by this judge, and the mark and the
/// assignment that hold.
const DESK_ROWS: &str = "queue_rows r JOIN queues q ON q.id = r.queue AND q.panel = :panel
    LEFT JOIN findings f ON f.queue_row = r.id AND f.judge = :judge
    LEFT JOIN marks m ON m.id = (SELECT max(id) FROM marks WHERE queue_row = r.id)
        AND m.label IS NOT NULL
    LEFT JOIN assignments s ON s.id = (SELECT max(id) FROM assignments WHERE queue_row = r.id)";
/// Of the row `r`: it grows with each mark and assignment.
const VERSION: &str = "(SELECT count(*) FROM marks WHERE queue_row = r.id)
    + (SELECT count(*) FROM assignments WHERE queue_row = r.id)";
const NOW: &str = "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')";

/// One panel's share of the database.
pub(crate) struct Store {
    database: Mutex<Connection>,
    panel: String,
    /// The fingerprint of all that makes a finding. Those of other judges are kept, and not shown.
    judge: String,
    agents: Vec<String>,
    /// What `--watch` names in this run.
    named_watches: Vec<String>,
    board: Mutex<Board>,
    /// Locked after the database. `None` until it is needed, and after rows were erased.
    stories: Mutex<Option<StoryIndex>>,
    searches: Mutex<Vec<Search>>,
}

impl Store {
    /// The file that is named, or else the usual one.
    pub(crate) fn path(named: Option<PathBuf>) -> Result<PathBuf> {
        let usual = || dirs::data_dir().map(|folder| folder.join("newsjury").join("desk.sqlite"));
        named.or_else(usual).context("name a file with --database")
    }

    /// Apart from `new`, so that a wrong file is refused before any model is fetched.
    pub(crate) fn open(path: &Path) -> Result<Connection> {
        connect(path).with_context(|| format!("cannot open {}", path.display()))
    }

    pub(super) fn new(
        database: Connection,
        panel: String,
        judge: String,
        agents: Vec<String>,
        named_watches: Vec<String>,
    ) -> Result<Self> {
        // The desk that erased a queue may have been killed before this, or never have done it.
        removal::erase_traces(&database);
        // A server that failed these rows may be well again.
        database.execute("DELETE FROM findings WHERE judge = ?1 AND is_failed", [&judge])?;
        let others = "SELECT group_concat(DISTINCT panel) FROM queues WHERE panel != ?1";
        if let Some(names) =
            database.query_row(others, [&panel], |row| row.get::<_, Option<String>>(0))?
        {
            tracing::info!("The queues of other panels ({names}) show with their --panel.");
        }
        let (board, stories, searches) = Default::default();
        let database = Mutex::new(database);
        Ok(Self { database, panel, judge, agents, named_watches, board, stories, searches })
    }

    pub(super) fn accounts<T>(&self, work: impl FnOnce(Accounts) -> Result<T>) -> Result<T> {
        work(Accounts(&self.lock()))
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
    Ok(database)
}
