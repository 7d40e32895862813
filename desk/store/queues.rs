//! The queues, and how far each has got.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::named_params;
use serde::Serialize;
use utoipa::ToSchema;

use super::Store;
use super::board::Listed;
use super::watches::Watch;

#[derive(Default, Serialize, ToSchema)]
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
    /// The feed or folder that fills it.
    #[schema(required)]
    watch: Option<Watch>,
    #[schema(required, format = DateTime)]
    removed_at: Option<String>,
    #[schema(required)]
    removed_by: Option<String>,
}

impl Queue {
    pub(in crate::desk) fn is_removed(&self) -> bool {
        self.removed_at.is_some()
    }

    fn count(&mut self, row: &Listed) {
        let found = row.found.as_ref();
        self.rows += 1;
        self.done += usize::from(row.is_done());
        self.failed += usize::from(found.is_some_and(|it| it.is_failed));
        self.needs_review += usize::from(found.is_some_and(|it| it.needs_review));
        self.marked += usize::from(row.label.is_some());
    }
}

impl Store {
    /// The revision of the rows, and the queues from the newest.
    pub(in crate::desk) fn queues(&self) -> Result<(i64, Vec<Queue>)> {
        let sql = "SELECT id, name, added_at, prior, removed_at, removed_by FROM queues
            WHERE panel = :panel";
        let queues = self.all_rows(sql, &[], |row| {
            let (id, name, added_at, prior, removed_at, removed_by) = row.try_into()?;
            Ok((
                id,
                Queue { id, name, added_at, prior, removed_at, removed_by, ..Queue::default() },
            ))
        })?;
        let mut queues = BTreeMap::from_iter(queues);
        for watch in self.watches()? {
            queues.entry(watch.queue).and_modify(|queue| queue.watch = Some(watch));
        }
        let board = self.board()?;
        for row in board.rows.values() {
            queues.entry(row.queue).and_modify(|queue| queue.count(row));
        }
        Ok((board.revision, queues.into_values().rev().collect()))
    }

    /// `None` if there is no such queue.
    pub(in crate::desk) fn is_removed(&self, queue: i64) -> Result<Option<bool>> {
        let sql = "SELECT removed_at NOT NULL FROM queues WHERE id = :queue AND panel = :panel";
        Ok(self.all_rows(sql, named_params! { ":queue": queue }, |it| Ok(it.get(0)?))?.pop())
    }
}
