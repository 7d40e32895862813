//! Finds the rows that hold a piece of text. SQLite's `LIKE` knows the case of ASCII alone.

use std::sync::{Arc, PoisonError};

use anyhow::Result;
use rusqlite::named_params;

use super::Store;
use crate::desk::folded::folded;

/// Other requests get the database between two batches.
const BATCH_ROWS: usize = 500;
/// A page asks again whenever a row changes, and several people may be searching.
const REMEMBERED: usize = 8;

#[derive(Clone)]
pub(super) struct Search {
    words: String,
    queue: Option<i64>,
    /// The last row that was read. Texts never change, so only later ones need be.
    last_row: i64,
    hits: Arc<Vec<i64>>,
}

impl Store {
    /// In ascending order. Some may have been erased.
    pub(super) fn search(&self, words: &str, queue: Option<i64>) -> Result<Arc<Vec<i64>>> {
        let words = folded(words.trim());
        let remembered = || self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |it: &Search| it.words == words && it.queue == queue;
        let earlier = remembered().iter().find(|it| is_same(it)).cloned();
        let (mut last_row, mut hits) = earlier.map(|it| (it.last_row, it.hits)).unwrap_or_default();
        let sql = format!(
            "SELECT r.id, article_id, source, title, text
            FROM queue_rows r JOIN articles ON queue_row = r.id
            WHERE r.id > :last AND coalesce(r.queue = :queue, true) ORDER BY r.id LIMIT {BATCH_ROWS}"
        );
        loop {
            let parameters = named_params! { ":last": last_row, ":queue": queue };
            let batch = self.all_rows(&sql, parameters, |cells| {
                let (row, id, source, title, text) = cells.try_into()?;
                Ok::<(i64, [Option<String>; 4]), _>((row, [id, source, title, text]))
            })?;
            let Some((last, _)) = batch.last() else { break };
            last_row = *last;
            let holds = |text: &String| folded(text).contains(&words);
            let found = batch.iter().filter(|(_, texts)| texts.iter().flatten().any(holds));
            Arc::make_mut(&mut hits).extend(found.map(|(row, _)| row));
        }
        let mut remembered = remembered();
        remembered.retain(|it| !is_same(it));
        remembered.truncate(REMEMBERED - 1);
        remembered.insert(0, Search { words, queue, last_row, hits: Arc::clone(&hits) });
        Ok(hits)
    }
}
