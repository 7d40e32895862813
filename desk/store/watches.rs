//! Watched feeds and folders, and what each has taken in.

use anyhow::Result;
use newsjury_agents::articles::Article;
use rusqlite::{OptionalExtension, TransactionBehavior, named_params, params};
use serde::Serialize;
use utoipa::ToSchema;

use super::arrivals::{insert_row, last_position};
use super::{NOW, Store};
use crate::archive::origin;

/// Of `watches w`: those that this desk looks at, unless their queue was removed.
const IS_OURS: &str = "(NOT w.is_named OR w.address IN (SELECT value FROM json_each(:named)))";

#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct Watch {
    #[serde(skip)]
    pub queue: i64,
    /// It may hold a key.
    #[serde(skip)]
    pub whole_address: String,
    /// A folder, or a feed's link without its query.
    pub address: String,
    /// Whether the operator named it with `--watch`.
    pub named: bool,
    /// Null until the first look, and when the next one is wanted at once.
    #[schema(required, format = DateTime)]
    checked_at: Option<String>,
    #[serde(skip)]
    pub seconds_since: Option<i64>,
    #[schema(required, format = DateTime)]
    succeeded_at: Option<String>,
    /// Why the last look failed.
    #[schema(required)]
    error: Option<String>,
}

impl Store {
    pub(in crate::desk) fn watches(&self) -> Result<Vec<Watch>> {
        let sql = format!(
            "SELECT queue, address, is_named, checked_at, unixepoch() - unixepoch(checked_at),
                succeeded_at, error FROM watches w JOIN queues q ON q.id = queue
            WHERE panel = :panel AND removed_at IS NULL AND {IS_OURS}"
        );
        let named = serde_json::to_string(&self.named_watches)?;
        self.all_rows(&sql, named_params! { ":named": named }, |cells| {
            let (queue, whole_address, named, checked_at, seconds_since, succeeded_at, error) =
                cells.try_into()?;
            let address = origin(String::as_str(&whole_address));
            Ok(Watch {
                queue,
                whole_address,
                address,
                named,
                checked_at,
                seconds_since,
                succeeded_at,
                error,
            })
        })
    }

    /// Gives its queue, which is the old one if the address was watched before.
    pub(in crate::desk) fn add_watch(
        &self,
        address: &str,
        name: &str,
        is_named: bool,
        prior: Option<f64>,
    ) -> Result<i64> {
        let mut database = self.lock();
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let sql = "SELECT queue FROM watches JOIN queues q ON q.id = queue
            WHERE address = ?1 AND panel = ?2 AND is_named = ?3 AND removed_at IS NULL";
        let known = whole.query_row(sql, params![address, self.panel, is_named], |it| it.get(0));
        let new = || self.insert_queue(&whole, name, prior, false);
        let queue = known.optional()?.map_or_else(new, Ok)?;
        whole.execute(
            "INSERT INTO watches (queue, address, is_named) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET checked_at = NULL",
            params![queue, address, is_named],
        )?;
        whole.commit()?;
        Ok(queue)
    }

    /// Its queue stays.
    pub(in crate::desk) fn stop_watch(&self, queue: i64) -> Result<()> {
        self.lock().execute("DELETE FROM watches WHERE queue = ?1", [queue])?;
        Ok(())
    }

    pub(in crate::desk) fn hasten_watch(&self, queue: i64) -> Result<()> {
        self.lock().execute("UPDATE watches SET checked_at = NULL WHERE queue = ?1", [queue])?;
        Ok(())
    }

    pub(in crate::desk) fn note_look(&self, queue: i64, error: Option<&str>) -> Result<()> {
        let sql = format!(
            "UPDATE watches SET checked_at = {NOW}, error = ?2,
                succeeded_at = iif(?2 IS NULL, {NOW}, succeeded_at) WHERE queue = ?1"
        );
        self.lock().execute(&sql, params![queue, error])?;
        Ok(())
    }

    pub(in crate::desk) fn has_seen(&self, queue: i64, key: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM seen WHERE queue = ?1 AND key = ?2";
        Ok(self.lock().prepare_cached(sql)?.exists([queue, key])?)
    }

    /// Adds the articles whose keys are new. A key without an article is only remembered.
    pub(in crate::desk) fn take_in(
        &self,
        queue: i64,
        columns: &[String],
        arrivals: impl Iterator<Item = Result<(i64, Option<Article>)>>,
    ) -> Result<()> {
        let mut database = self.lock();
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut position = last_position(&whole, queue)?;
        for arrival in arrivals {
            let (key, article) = arrival?;
            let sql = "INSERT OR IGNORE INTO seen VALUES (?1, ?2)";
            if whole.prepare_cached(sql)?.execute([queue, key])? > 0
                && let Some(article) = article
            {
                position += 1;
                insert_row(&whole, queue, position, &article, columns)?;
            }
        }
        Ok(whole.commit()?)
    }
}
