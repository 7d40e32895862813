//! Removing a queue, which can be undone, and erasing its rows, which cannot.

use std::sync::PoisonError;

use anyhow::Result;
use rusqlite::{Connection, TransactionBehavior, named_params, params};

use super::{DESK_ROWS, NOW, Store};

const KEPT_FOR: &str = "-7 days";
/// Of `DESK_ROWS`: nobody's work goes with it.
const IS_ERASABLE: &str = "m.id IS NULL AND r.id NOT IN (SELECT queue_row FROM fact_checks)";

impl Store {
    /// With no name, it is restored.
    pub(in crate::desk) fn set_removed(&self, queue: i64, by: Option<&str>) -> Result<()> {
        let sql = format!(
            "UPDATE queues SET removed_by = ?2, removed_at = iif(?2 IS NULL, NULL, {NOW})
            WHERE id = ?1 AND (removed_at IS NULL OR ?2 IS NULL)"
        );
        self.lock().execute(&sql, params![queue, by])?;
        Ok(())
    }

    /// Rows with a mark or a fact-check stay, and their queue with them. Gives their number.
    pub(in crate::desk) fn erase_queue(&self, queue: i64) -> Result<usize> {
        let mut database = self.lock();
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        whole.execute(
            &format!(
                "DELETE FROM queue_rows WHERE id IN
                (SELECT r.id FROM {DESK_ROWS} WHERE r.queue = :queue AND {IS_ERASABLE})"
            ),
            named_params! { ":panel": self.panel, ":judge": self.judge, ":queue": queue },
        )?;
        let left = "SELECT count(*) FROM queue_rows WHERE queue = ?1";
        let left = whole.query_row(left, [queue], |row| row.get(0))?;
        whole.execute("DELETE FROM watches WHERE queue = ?1", [queue])?;
        if left == 0 {
            whole.execute("DELETE FROM queues WHERE id = ?1", [queue])?;
        }
        let told = "SELECT story FROM queue_rows WHERE story NOT NULL";
        whole.execute(&format!("DELETE FROM stories WHERE id NOT IN ({told})"), [])?;
        whole.commit()?;
        *self.stories.lock().unwrap_or_else(PoisonError::into_inner) = None;
        erase_traces(&database);
        Ok(left)
    }

    /// Erases the queues that were removed a week ago.
    pub(in crate::desk) fn erase_overdue(&self) -> Result<()> {
        let sql = format!(
            "SELECT id FROM queues old WHERE panel = :panel
            AND unixepoch(removed_at) < unixepoch('now', '{KEPT_FOR}')
            AND (NOT EXISTS (SELECT 1 FROM queue_rows WHERE queue = old.id)
                OR EXISTS (SELECT 1 FROM {DESK_ROWS} WHERE r.queue = old.id AND {IS_ERASABLE}))"
        );
        let overdue = self.all_rows(&sql, &[], |cells| Ok(cells.get(0)?))?;
        overdue.into_iter().try_for_each(|queue| self.erase_queue(queue).map(drop))
    }
}

/// Rewrites the file. `secure_delete` blanks a row, but not the copies that SQLite left behind when
/// it moved the row. A full disk must not keep anyone from the desk, or from erasing queues.
pub(super) fn erase_traces(database: &Connection) {
    if let Err(error) = database.execute_batch("VACUUM") {
        tracing::warn!("traces of erased queues may stay until the desk's next start: {error}");
    }
}
