//! The archive's SQLite file: opening it, writing fact-checks, listing and removing them.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use rusqlite_migration::M;

use super::rating::ruling;
use super::terms::{language, terms};
use super::vector::Vector;
use crate::newsroom::database::Schema;
use crate::newsroom::error::{Error, Result, require};
use crate::newsroom::finding::FactCheck;

const SCHEMA: Schema =
    Schema { mark: *b"njfc", migrations: &[M::up(include_str!("schema.sql"))], flag: "--archive" };

pub(super) const COLUMNS: &str = "id, claim, title, rating, publisher, date, url";
/// Two publishers' tables may both count from 1.
const SAME: &str = "id = ?1 AND coalesce(publisher = ?2, true)";
const CHOSEN: &str = "(?1 = '[]' OR id IN (SELECT value FROM json_each(?1)))
    AND (?2 IS NULL OR publisher = ?2 COLLATE NOCASE) AND (?3 IS NULL OR origin = ?3)";

/// A file of fact-checks, with all that it takes to search them.
pub struct Archive {
    path: PathBuf,
    database: Connection,
}

/// The fact-checks that pass all that is given.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub ids: Vec<String>,
    pub publisher: Option<String>,
    /// The file or address that they were last added from.
    pub origin: Option<String>,
}

/// From a query that starts with [`COLUMNS`].
pub(super) fn fact_check(row: &rusqlite::Row) -> rusqlite::Result<FactCheck> {
    let (id, claim, title, rating, publisher, date, url) = row.try_into()?;
    let ruling = Option::as_deref(&rating).map(ruling).unwrap_or_default();
    Ok(FactCheck { id, claim, title, rating, ruling, publisher, date, url })
}

/// What is searched.
pub(super) fn text(fact_check: &FactCheck) -> String {
    let title = fact_check.title.as_ref().filter(|&title| *title != fact_check.claim);
    title.map_or(fact_check.claim.clone(), |title| format!("{} {title}", fact_check.claim))
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        require!(
            path.is_file(),
            Config,
            "there is no archive at {}; `newsjury archive add` makes one",
            path.display()
        );
        Self::open_or_create(path)
    }

    pub fn open_or_create(path: &Path) -> Result<Self> {
        let folder = path.with_file_name("");
        std::fs::create_dir_all(&folder).map_err(|error| Error::Write(folder, error))?;
        let database = SCHEMA.open(path).map_err(|error| Error::Archive(path.into(), error))?;
        Ok(Self { path: path.into(), database })
    }

    pub(super) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        work(&self.database)
            .map_err(|error| Error::Archive(self.path.clone(), SCHEMA.explain(error)))
    }

    /// All of the work is done or none. One that changes nothing leaves the revision.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|database| {
            let whole = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
            let before = whole.total_changes();
            let done = work(&whole)?;
            if whole.total_changes() > before {
                whole.execute("UPDATE about SET revision = hex(randomblob(8))", [])?;
            }
            whole.commit().map(|()| done)
        })
    }

    /// Changes with the contents.
    pub(super) fn revision(&self) -> Result<String> {
        self.read(|it| it.query_row("SELECT revision FROM about", [], |row| row.get(0)))
    }

    /// Refuses a model that did not make the vectors.
    pub(super) fn expect_model(&self, fingerprint: &str) -> Result<()> {
        let sql = "SELECT 1 FROM about, fact_checks WHERE model != ?1";
        require!(
            !self.read(|it| it.prepare(sql)?.exists([fingerprint]))?,
            Config,
            "{} was made with another embedding model; add its fact-checks to a new archive",
            self.path.display()
        );
        Ok(())
    }

    /// The stored one that `new` would replace, and its vector.
    pub(super) fn counterpart(&self, new: &FactCheck) -> Result<Option<(FactCheck, Vector)>> {
        let sql = format!("SELECT {COLUMNS}, vector FROM fact_checks WHERE {SAME}");
        let read = |row: &rusqlite::Row| Ok((fact_check(row)?, row.get("vector")?));
        self.read(|it| {
            it.prepare_cached(&sql)?.query_row((&new.id, &new.publisher), read).optional()
        })
    }

    /// `model` is the fingerprint of the one that made the vectors.
    pub(super) fn put(
        &self,
        rows: &[(FactCheck, Vector)],
        origin: &str,
        model: &str,
    ) -> Result<()> {
        let insert = format!(
            "INSERT INTO fact_checks ({COLUMNS}, origin, language, vector) VALUES (?,?,?,?,?,?,?,?,?,?)"
        );
        self.write(|database| {
            database.execute("UPDATE about SET model = ?1", [model])?;
            let statement = |sql: &str| database.prepare_cached(sql);
            for (row, vector) in rows {
                let FactCheck { id, claim, title, rating, publisher, date, url, .. } = row;
                statement(&format!("DELETE FROM fact_checks WHERE {SAME}"))?
                    .execute((id, publisher))?;
                let language = language("", &text(row));
                let cells = params![
                    id, claim, title, rating, publisher, date, url, origin, language, vector
                ];
                let number = statement(&insert)?.insert(cells)?;
                statement("INSERT INTO signs VALUES (?, ?)")?.execute((number, vector.signs()))?;
                let stems = Vec::from_iter(terms(&text(row)).into_iter().map(|term| term.stem));
                statement("INSERT INTO terms (rowid, stems) VALUES (?, ?)")?
                    .execute((number, stems.join(" ")))?;
            }
            Ok(())
        })
    }

    /// In the order in which they were added or last changed.
    pub fn list(&self, choice: &Choice) -> Result<Vec<FactCheck>> {
        let sql = format!("SELECT {COLUMNS} FROM fact_checks WHERE {CHOSEN} ORDER BY number");
        self.read(|it| it.prepare(&sql)?.query_map(choice.parameters(), fact_check)?.collect())
    }

    /// Each file or address that was added, with the number of its fact-checks.
    pub fn origins(&self) -> Result<Vec<(String, usize)>> {
        let sql = "SELECT origin, count(*) FROM fact_checks GROUP BY origin";
        self.read(|it| it.prepare(sql)?.query_map([], |row| row.try_into())?.collect())
    }

    /// Gives the number that were removed.
    pub fn remove(&mut self, choice: &Choice) -> Result<usize> {
        let sql = format!("DELETE FROM fact_checks WHERE {CHOSEN}");
        self.write(|database| database.execute(&sql, choice.parameters()))
    }
}

impl Choice {
    fn parameters(&self) -> impl rusqlite::Params {
        let ids = serde_json::json!(self.ids).to_string();
        (ids, self.publisher.clone(), self.origin.as_deref().map(super::read::origin))
    }
}
