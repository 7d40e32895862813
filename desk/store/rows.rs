//! A row's article, finding and mark.

use std::collections::HashMap;

use anyhow::Result;
use newsjury_agents::articles::Article;
use rusqlite::{named_params, params};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::{DESK_ROWS, Store};
use crate::newsroom::finding::ProvenanceSchema;
use crate::newsroom::forms::scores::RowScores;
use crate::{Finding, Provenance};

pub(super) const ROW_COLUMNS: &str = "r.id, r.queue, r.position, r.article_id, r.opening,
    r.url, r.source, r.date, f.finding, m.label, m.reviewer, m.reviewed_at";
const WITH_ARTICLE: &str = "JOIN articles a ON a.queue_row = r.id";

#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct Row {
    /// Its number in `/api/rows`.
    row: i64,
    queue: i64,
    /// In its file, from 1.
    position: i64,
    /// The article's own id.
    pub id: String,
    /// The start of the headline, or else of the text.
    pub opening: String,
    #[serde(flatten)]
    #[schema(value_type = ProvenanceSchema)]
    pub provenance: Provenance,
    /// Without evidence. A row that waits has no finding.
    #[schema(required, value_type = Option<Finding>)]
    pub finding: Option<Value>,
    #[schema(required)]
    pub mark: Option<Mark>,
}

#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct Mark {
    pub label: String,
    pub reviewer: String,
    #[schema(format = DateTime)]
    pub reviewed_at: String,
}

#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct OpenRow {
    #[serde(flatten)]
    pub row: Row,
    title: String,
    text: String,
}

pub(in crate::desk) struct Waiting {
    pub row: i64,
    pub article: Article,
    /// Its queue's.
    pub prior: Option<f64>,
}

impl Row {
    /// From a query that starts with `ROW_COLUMNS`.
    pub(super) fn read(cells: &rusqlite::Row) -> Result<Self> {
        let (row, queue, position, id, opening) = cells.try_into()?;
        let finding: Option<String> = cells.get("finding")?;
        let finding = finding.as_deref().map(serde_json::from_str).transpose()?;
        let mark = |label| -> Result<Mark> {
            Ok(Mark {
                label,
                reviewer: cells.get("reviewer")?,
                reviewed_at: cells.get("reviewed_at")?,
            })
        };
        let mark = cells.get::<_, Option<String>>("label")?.map(mark).transpose()?;
        Ok(Self {
            row,
            queue,
            position,
            id,
            opening,
            provenance: provenance(cells)?,
            finding,
            mark,
        })
    }
}

fn provenance(cells: &rusqlite::Row) -> Result<Provenance> {
    Ok(Provenance {
        url: cells.get("url")?,
        source: cells.get("source")?,
        date: cells.get("date")?,
    })
}

/// With the cell of `column`, where that was kept.
fn read_article(cells: &rusqlite::Row, column: Option<&str>) -> Result<Article> {
    let mut article =
        Article::new(cells.get::<_, String>("title")?, cells.get::<_, String>("text")?);
    (article.id, article.provenance) = (cells.get("article_id")?, provenance(cells)?);
    article.unread = cells.get("unread")?;
    let mut kept: HashMap<String, String> = serde_json::from_str(&cells.get::<_, String>("kept")?)?;
    article.kept.extend(column.and_then(|column| kept.remove(column)));
    Ok(article)
}

impl Store {
    pub(in crate::desk) fn row(&self, row: i64) -> Result<Option<OpenRow>> {
        let sql = format!(
            "SELECT {ROW_COLUMNS}, title, text FROM {DESK_ROWS} {WITH_ARTICLE} WHERE r.id = :row"
        );
        let read = |cells: &rusqlite::Row| {
            Ok(OpenRow {
                row: Row::read(cells)?,
                title: cells.get("title")?,
                text: cells.get("text")?,
            })
        };
        Ok(self.all_rows(&sql, named_params! { ":row": row }, read)?.pop())
    }

    /// Marked rows first, since an export needs their scores. Then a short queue before a long one.
    pub(in crate::desk) fn waiting_rows(&self) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT r.id FROM {DESK_ROWS} WHERE f.judge IS NULL
            ORDER BY m.id IS NULL, count(*) OVER (PARTITION BY r.queue), r.id"
        );
        self.all_rows(&sql, &[], |row| Ok(row.get(0)?))
    }

    /// Those of `rows` that have not been removed.
    pub(in crate::desk) fn articles(
        &self,
        rows: &[i64],
        column: Option<&str>,
    ) -> Result<Vec<Waiting>> {
        let sql = format!(
            "SELECT r.id, article_id, url, source, date, kept, title, text, unread, prior
            FROM queue_rows r {WITH_ARTICLE} JOIN queues q ON q.id = r.queue
            WHERE r.id IN (SELECT value FROM json_each(:rows))"
        );
        let rows = serde_json::to_string(rows)?;
        self.all_rows(&sql, named_params! { ":rows": rows }, |cells| {
            let article = read_article(cells, column)?;
            Ok(Waiting { row: cells.get(0)?, article, prior: cells.get("prior")? })
        })
    }

    pub(in crate::desk) fn add_findings(
        &self,
        found: &[(i64, (Finding, RowScores))],
    ) -> Result<()> {
        let mut database = self.lock();
        let whole = database.transaction()?;
        let sql = "INSERT OR REPLACE INTO findings
            SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 FROM queue_rows WHERE id = ?1";
        for (row, (finding, scores)) in found {
            whole.prepare_cached(sql)?.execute(params![
                row,
                self.judge,
                finding.verdict,
                finding.probability.or(finding.mean_score).filter(|_| finding.has_grounds()),
                !finding.review_reasons.is_empty(),
                finding.error.is_some(),
                serde_json::to_string(finding)?,
                serde_json::to_string(scores)?,
                finding.refuted().is_some(),
            ])?;
        }
        Ok(whole.commit()?)
    }

    /// No label takes the row's mark back. Nothing happens to a row that is not the panel's.
    pub(in crate::desk) fn mark(
        &self,
        row: i64,
        label: Option<&str>,
        reviewer: &str,
    ) -> Result<()> {
        let sql = "INSERT INTO marks (queue_row, label, reviewer) SELECT r.id, ?2, ?3
            FROM queue_rows r JOIN queues q ON q.id = r.queue WHERE r.id = ?1 AND q.panel = ?4";
        self.lock().execute(sql, params![row, label, reviewer, self.panel])?;
        Ok(())
    }

    /// Every marked article, with its scores unless it waits. Of one that is marked in several
    /// rows, as when two files overlap, the last mark holds.
    pub(in crate::desk) fn each_marked(
        &self,
        column: Option<&str>,
        mut take: impl FnMut(Article, Mark, Option<RowScores>) -> Result<()>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT {ROW_COLUMNS}, kept, title, text, unread, name, scores FROM {DESK_ROWS} {WITH_ARTICLE}
            WHERE m.id IN (SELECT max(m.id) FROM {DESK_ROWS} {WITH_ARTICLE}
                WHERE m.id IS NOT NULL GROUP BY title, text)
            ORDER BY r.id"
        );
        self.each_row(&sql, &[], |cells| {
            let mut article = read_article(cells, column)?;
            article.source = cells.get("name")?;
            let scores: Option<String> = cells.get("scores")?;
            let scores = scores.as_deref().map(serde_json::from_str).transpose()?;
            Row::read(cells)?.mark.map_or(Ok(()), |mark| take(article, mark, scores))
        })
    }
}
