//! The desk's own finished checks. The archive has a copy of each.

use anyhow::Result;
use rusqlite::{named_params, params};
use serde_json::Value;

use super::Store;
use super::cells::parsed;

impl Store {
    /// The archive's id for the row's check, unless another row's check has it too.
    pub(in crate::desk) fn archive_id(&self, row: i64) -> Result<Option<String>> {
        let sql = "SELECT archive_id FROM fact_checks own WHERE queue_row = :row AND NOT EXISTS
            (SELECT 1 FROM fact_checks WHERE archive_id = own.archive_id AND id != own.id)";
        Ok(self.all_rows(sql, named_params! { ":row": row }, |it| Ok(it.get(0)?))?.pop())
    }

    pub(in crate::desk) fn put_fact_check(&self, row: i64, id: &str, review: &Value) -> Result<()> {
        let sql =
            "REPLACE INTO fact_checks (queue_row, archive_id, claim_review) VALUES (?1, ?2, ?3)";
        self.lock().execute(sql, params![row, id, review.to_string()])?;
        Ok(())
    }

    pub(in crate::desk) fn withdraw_fact_check(&self, row: i64) -> Result<()> {
        self.lock().execute("DELETE FROM fact_checks WHERE queue_row = ?1", [row])?;
        Ok(())
    }

    pub(in crate::desk) fn claim_reviews(&self) -> Result<Vec<Value>> {
        let sql = "SELECT claim_review FROM fact_checks ORDER BY id";
        self.all_rows(sql, &[], |cells| Ok(parsed(cells, "claim_review")?.unwrap_or_default()))
    }
}
