//! Adding, counting and removing queues.

use anyhow::Result;
use newsjury_agents::articles::Article;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, named_params, params};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{DESK_ROWS, Store};
use crate::Provenance;
use crate::newsroom::printable::one_line;

const PASTED: &str = "Pasted articles";

#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct Queue {
    id: i64,
    name: String,
    #[schema(format = DateTime)]
    added_at: String,
    prior: Option<f64>,
    rows: usize,
    /// The rows that have a finding, the failed ones included.
    done: usize,
    failed: usize,
    needs_review: usize,
    marked: usize,
}

impl Store {
    /// The newest first.
    pub(in crate::desk) fn queues(&self) -> Result<Vec<Queue>> {
        let sql = format!(
            "SELECT q.id, q.name, q.added_at, q.prior, count(*), count(f.judge), count(nullif(f.is_failed, 0)),
                count(nullif(f.needs_review, 0)), count(m.id)
            FROM {DESK_ROWS} GROUP BY q.id ORDER BY q.id DESC"
        );
        self.all_rows(&sql, &[], |row| {
            let (id, name, added_at, prior, rows, done, failed, needs_review, marked) =
                row.try_into()?;
            Ok(Queue { id, name, added_at, prior, rows, done, failed, needs_review, marked })
        })
    }

    pub(in crate::desk) fn has_queue(&self, queue: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM queues WHERE id = :queue AND panel = :panel";
        Ok(!self.all_rows(sql, named_params! { ":queue": queue }, |_| Ok(()))?.is_empty())
    }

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
        let pasted = "SELECT id FROM queues WHERE panel = ?1 AND is_pasted AND prior IS ?2";
        let queue = number(pasted, params![self.panel, prior])?;
        let queue = queue.map_or_else(|| self.insert_queue(&whole, PASTED, prior, true), Ok)?;
        let same = "SELECT id FROM queue_rows JOIN articles ON queue_row = id
            WHERE queue = ?1 AND title = ?2 AND text = ?3";
        if let Some(row) = number(same, params![queue, article.title, article.text])? {
            return Ok(row);
        }
        let last = "SELECT position FROM queue_rows WHERE queue = ?1 ORDER BY position DESC";
        let position = number(last, params![queue])?.unwrap_or(0) + 1;
        if article.id.is_empty() {
            article.id = format!("pasted:{position}");
        }
        let row = insert_row(&whole, queue, position, &article, &[])?;
        whole.commit()?;
        Ok(row)
    }

    /// Marked rows stay, and their queue with them. Gives their number.
    pub(in crate::desk) fn remove_queue(&self, queue: i64) -> Result<usize> {
        let mut database = self.lock();
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        whole.execute(
            &format!(
                "DELETE FROM queue_rows WHERE id IN
                (SELECT r.id FROM {DESK_ROWS} WHERE r.queue = :queue AND m.id IS NULL)"
            ),
            named_params! { ":panel": self.panel, ":judge": self.judge, ":queue": queue },
        )?;
        let left = "SELECT count(*) FROM queue_rows WHERE queue = ?1";
        let left = whole.query_row(left, [queue], |row| row.get(0))?;
        if left == 0 {
            whole.execute("DELETE FROM queues WHERE id = ?1", [queue])?;
        }
        whole.commit()?;
        super::erase_removed(&database);
        Ok(left)
    }

    fn insert_queue(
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

fn insert_row(
    database: &Connection,
    queue: i64,
    position: i64,
    article: &Article,
    columns: &[String],
) -> Result<i64> {
    let Article { id, title, text, kept, provenance: Provenance { url, source, date }, .. } =
        article;
    let opening = one_line(if title.trim().is_empty() { text } else { title });
    let sql = "INSERT INTO queue_rows (queue, position, article_id, opening, url, source, date)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
    let cells = params![queue, position, id, opening, url, source, date];
    let row = database.prepare_cached(sql)?.insert(cells)?;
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
