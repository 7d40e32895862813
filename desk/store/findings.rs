//! The rows that the worker takes, and what it makes of them: a finding, a brief and a story.

use std::sync::PoisonError;

use anyhow::Result;
use newsjury_agents::articles::Article;
use newsjury_text::{Gist, Stories};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, named_params, params};
use serde_json::Value;

use super::cells::{parsed, read_article};
use super::{DESK_ROWS, Store};
use crate::Finding;
use crate::newsroom::forms::scores::RowScores;
use crate::newsroom::list::{Brief, copy_key};

/// At its start, a desk recalls so many stories. Exact copies of older ones are still found.
const RECALLED_STORIES: usize = 100_000;

pub(in crate::desk) struct Waiting {
    pub row: i64,
    pub article: Article,
    /// Its queue's.
    pub prior: Option<f64>,
    /// A finding that lacks only its brief.
    pub stored: Option<Value>,
}

pub(in crate::desk) struct Done {
    pub row: i64,
    pub article: Article,
    pub brief: Brief,
    /// `None` leaves the stored one.
    pub found: Option<(Finding, RowScores)>,
}

/// The stories so far, and the id of each.
pub(super) struct StoryIndex(Stories, Vec<i64>);

impl Store {
    /// Those of `rows` that have not been erased.
    pub(in crate::desk) fn articles(
        &self,
        rows: &[i64],
        column: Option<&str>,
    ) -> Result<Vec<Waiting>> {
        let sql = format!(
            "SELECT r.id, article_id, url, source, date, kept, title, text, unread, prior,
                iif(f.brief IS NULL, f.finding, NULL) AS stored
            FROM json_each(:rows) AS step CROSS JOIN {DESK_ROWS}
            JOIN articles a ON a.queue_row = r.id WHERE r.id = step.value ORDER BY r.id"
        );
        let rows = serde_json::to_string(rows)?;
        self.all_rows(&sql, named_params! { ":rows": rows }, |cells| {
            let (article, stored) = (read_article(cells, column)?, parsed(cells, "stored")?);
            Ok(Waiting { row: cells.get(0)?, article, prior: cells.get("prior")?, stored })
        })
    }

    /// `archive` is the fingerprint of the one that they were looked up in.
    pub(in crate::desk) fn add_findings(&self, done: &[Done], archive: Option<&str>) -> Result<()> {
        let mut database = self.lock();
        let mut kept_index = self.stories.lock().unwrap_or_else(PoisonError::into_inner);
        // It is put back only if its new stories are stored.
        let mut index = kept_index.take().map_or_else(|| self.recall_stories(&database), Ok)?;
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for Done { row, article, brief, found } in done {
            self.give_story(&whole, &mut index, *row, article)?;
            let brief = serde_json::to_string(brief)?;
            let Some((finding, scores)) = found else {
                let sql = "UPDATE findings SET brief = ?3 WHERE queue_row = ?1 AND judge = ?2";
                whole.prepare_cached(sql)?.execute(params![row, self.judge, brief])?;
                continue;
            };
            let sql = "INSERT OR REPLACE INTO findings
                SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 FROM queue_rows WHERE id = ?1";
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
                brief,
                archive,
            ])?;
        }
        whole.commit()?;
        *kept_index = Some(index);
        Ok(())
    }

    fn recall_stories(&self, database: &Connection) -> Result<StoryIndex> {
        let mut index = StoryIndex(Stories::default(), Vec::new());
        let mut statement = database.prepare(
            "SELECT * FROM (SELECT id, gist FROM stories WHERE panel = ?1 ORDER BY id DESC LIMIT ?2)
            ORDER BY id",
        )?;
        let mut rows = statement.query(params![self.panel, RECALLED_STORIES])?;
        while let Some(cells) = rows.next()? {
            index.0.start(Gist::from_bytes(cells.get_ref(1)?.as_blob()?));
            index.1.push(cells.get(0)?);
        }
        Ok(index)
    }

    /// A row keeps the story that it was first given.
    fn give_story(
        &self,
        database: &Connection,
        StoryIndex(stories, ids): &mut StoryIndex,
        row: i64,
        article: &Article,
    ) -> Result<()> {
        let sql = "SELECT 1 FROM queue_rows WHERE id = ?1 AND story IS NULL";
        if !database.prepare_cached(sql)?.exists([row])? {
            return Ok(());
        }
        let (digest, gist) = (copy_key(article).map(u64::cast_signed), Gist::of(article));
        let sql = "SELECT story FROM queue_rows JOIN stories s ON s.id = story
            WHERE digest = ?1 AND panel = ?2";
        let mut copies = database.prepare_cached(sql)?;
        let copied = copies.query_row(params![digest, self.panel], |it| it.get(0)).optional()?;
        let story = match copied.or_else(|| Some(ids[stories.find(&gist)?])) {
            Some(story) => story,
            None => {
                let sql = "INSERT INTO stories (panel, gist) VALUES (?1, ?2)";
                let story =
                    database.prepare_cached(sql)?.insert(params![self.panel, gist.to_bytes()])?;
                stories.start(gist);
                ids.push(story);
                story
            }
        };
        let sql = "UPDATE queue_rows SET story = ?2, digest = ?3 WHERE id = ?1";
        database.prepare_cached(sql)?.execute(params![row, story, digest])?;
        Ok(())
    }
}
