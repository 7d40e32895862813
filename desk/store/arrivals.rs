//! Adding queues and their rows.

use anyhow::Result;
use newsjury_agents::articles::Article;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde_json::{Map, Value};

use super::{NOW, Store};
use crate::Provenance;
use crate::newsroom::list::headline;

const PASTED: &str = "Pasted articles";

impl Store {
    /// All of the articles or none. `columns` names their kept cells.
    pub(in crate::desk) fn add_queue(
        &self,
        name: &str,
        prior: Option<f64>,
        columns: &[String],
        articles: impl Iterator<Item = Result<Article>>,
    ) -> Result<i64> {
        let mut database = self.lock();
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let queue = self.insert_queue(&whole, name, prior, false)?;
        for (position, article) in (1..).zip(articles) {
            insert_row(&whole, queue, position, &article?, columns)?;
        }
        whole.commit()?;
        drop(database);
        // Otherwise the queue's first page would wait for this.
        drop(self.board()?);
        Ok(queue)
    }

    /// Gives the article's row, which is the old one if it was pasted before.
    pub(in crate::desk) fn add_pasted(
        &self,
        mut article: Article,
        prior: Option<f64>,
    ) -> Result<i64> {
        let mut database = self.lock();
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let number = |sql, values: &[&dyn rusqlite::ToSql]| {
            whole.query_row(sql, values, |row| row.get::<_, i64>(0)).optional()
        };
        let pasted = "SELECT id FROM queues WHERE panel = ?1 AND is_pasted AND prior IS ?2
            AND removed_at IS NULL";
        let queue = number(pasted, params![self.panel, prior])?;
        let queue = queue.map_or_else(|| self.insert_queue(&whole, PASTED, prior, true), Ok)?;
        let same = "SELECT id FROM queue_rows JOIN articles ON queue_row = id
            WHERE queue = ?1 AND title = ?2 AND text = ?3";
        if let Some(row) = number(same, params![queue, article.title, article.text])? {
            return Ok(row);
        }
        let position = last_position(&whole, queue)? + 1;
        if article.id.is_empty() {
            article.id = format!("pasted:{position}");
        }
        let row = insert_row(&whole, queue, position, &article, &[])?;
        whole.commit()?;
        Ok(row)
    }

    pub(super) fn insert_queue(
        &self,
        database: &Connection,
        name: &str,
        prior: Option<f64>,
        is_pasted: bool,
    ) -> Result<i64> {
        let sql = "INSERT INTO queues (panel, name, prior, is_pasted) VALUES (?1, ?2, ?3, ?4)";
        Ok(database.prepare(sql)?.insert(params![self.panel, name, prior, is_pasted])?)
    }
}

pub(super) fn last_position(database: &Connection, queue: i64) -> Result<i64> {
    let sql = "SELECT coalesce(max(position), 0) FROM queue_rows WHERE queue = ?1";
    Ok(database.query_row(sql, [queue], |row| row.get(0))?)
}

pub(super) fn insert_row(
    database: &Connection,
    queue: i64,
    position: i64,
    article: &Article,
    columns: &[String],
) -> Result<i64> {
    let Article { id, title, text, kept, provenance: Provenance { url, source, date }, .. } =
        article;
    let sql = format!(
        "INSERT INTO queue_rows (queue, position, article_id, opening, url, source, date, added_at)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, {NOW})"
    );
    let cells = params![queue, position, id, headline(article), url, source, date];
    let row = database.prepare_cached(&sql)?.insert(cells)?;
    let kept: Map<_, _> =
        columns.iter().cloned().zip(kept.iter().cloned().map(Value::from)).collect();
    let sql =
        "INSERT INTO articles (queue_row, kept, title, text, unread) VALUES (?1, ?2, ?3, ?4, ?5)";
    database.prepare_cached(sql)?.execute(params![
        row,
        Value::from(kept).to_string(),
        title,
        text,
        article.unread
    ])?;
    Ok(row)
}
