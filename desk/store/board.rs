//! What it takes to sort and filter every row, held in memory so that a page needs no scan of the
//! file. The table `changes` says which rows to read again, whoever changed them.

use std::collections::{BTreeMap, HashMap};
use std::sync::{MutexGuard, PoisonError};

use anyhow::Result;
use rusqlite::named_params;

use super::{DESK_ROWS, Store};
use crate::newsroom::list::{Urgency, moments};

/// Rows that came in longer ago are not looked up again when the archive changes.
const RECENT_SECONDS: i64 = 14 * 24 * 3600;

#[derive(Default)]
pub(super) struct Board {
    pub revision: i64,
    pub rows: BTreeMap<i64, Listed>,
    /// For each queue, whether it was removed.
    queues: HashMap<i64, bool>,
}

pub(super) struct Listed {
    pub id: i64,
    pub queue: i64,
    /// Until it is scored, a row is a story by itself, under its negated id.
    pub story: i64,
    pub digest: Option<i64>,
    pub added_at: i64,
    /// By its own date, or else when it came in.
    pub appeared_at: i64,
    pub source: Option<Box<str>>,
    pub found: Option<Found>,
    pub label: Option<Box<str>>,
    pub assignee: Option<Box<str>>,
}

pub(super) struct Found {
    pub verdict: Option<Box<str>>,
    pub risk: Option<f64>,
    /// In the order of the panel's agents.
    pub scores: Box<[Option<f64>]>,
    pub urgency: Option<Urgency>,
    pub needs_review: bool,
    pub is_failed: bool,
    pub is_refuted: bool,
    pub has_brief: bool,
    has_match: bool,
    archive: Option<Box<str>>,
}

impl Listed {
    pub(super) fn urgency(&self) -> Option<Urgency> {
        self.found.as_ref()?.urgency
    }

    pub(super) fn is_done(&self) -> bool {
        self.found.as_ref().is_some_and(|found| found.has_brief)
    }

    fn read(cells: &rusqlite::Row, agents: &[String]) -> Result<Self> {
        let text = |column| Ok::<_, anyhow::Error>(cells.get_ref(column)?.as_str_or_null()?);
        let found = || -> Result<Found> {
            let scores: HashMap<String, f64> = serde_json::from_str(text(14)?.unwrap_or("{}"))?;
            Ok(Found {
                verdict: cells.get(12)?,
                risk: cells.get(13)?,
                scores: agents.iter().map(|agent| scores.get(agent).copied()).collect(),
                urgency: serde_json::from_str(text(15)?.unwrap_or("null"))?,
                needs_review: cells.get(11)?,
                is_failed: cells.get(16)?,
                is_refuted: cells.get(17)?,
                has_brief: text(15)?.is_some(),
                has_match: cells.get(18)?,
                archive: cells.get(19)?,
            })
        };
        let (id, added_at) = (cells.get(1)?, cells.get(5)?);
        // Of 01/02 and 02/01, news is likelier to be from the day that is nearer to its arrival.
        let dates = text(6)?.map(moments).into_iter().flatten().flatten();
        Ok(Self {
            id,
            queue: cells.get(2)?,
            story: cells.get::<_, Option<i64>>(3)?.unwrap_or(-id),
            digest: cells.get(4)?,
            added_at,
            appeared_at: dates.min_by_key(|it| it.abs_diff(added_at)).unwrap_or(added_at),
            source: cells.get(7)?,
            label: cells.get(8)?,
            assignee: cells.get(9)?,
            found: text(10)?.map(|_| found()).transpose()?,
        })
    }
}

impl Board {
    /// Those of the queues that were not removed.
    pub(super) fn live(&self) -> impl Iterator<Item = &Listed> {
        let mut last = (0, false);
        self.rows.values().filter(move |row| {
            if last.0 != row.queue {
                last = (row.queue, self.queues.get(&row.queue) == Some(&false));
            }
            last.1
        })
    }
}

impl Store {
    /// Up to date. It is locked before the database, never after.
    pub(super) fn board(&self) -> Result<MutexGuard<'_, Board>> {
        let mut board = self.board.lock().unwrap_or_else(PoisonError::into_inner);
        let seen = board.revision;
        let changed = self.all_rows(
            "SELECT revision, queue_row FROM changes WHERE revision > :seen",
            named_params! { ":seen": seen },
            |cells| Ok(<(i64, i64)>::try_from(cells)?),
        )?;
        for (_, row) in &changed {
            board.rows.remove(row);
        }
        let sql = format!(
            "SELECT c.revision, r.id, r.queue, r.story, r.digest, unixepoch(r.added_at), r.date,
                r.source, m.label, s.assignee, f.judge, f.needs_review, f.verdict, f.risk,
                f.finding -> '$.scores', f.brief -> '$.urgency', f.is_failed, f.is_refuted,
                f.finding -> '$.matches[0]' NOT NULL, f.archive
            FROM changes c CROSS JOIN {DESK_ROWS} WHERE c.revision > :seen AND r.id = c.queue_row"
        );
        self.each_row(&sql, named_params! { ":seen": seen }, |cells| {
            let row = Listed::read(cells, &self.agents)?;
            board.rows.insert(row.id, row);
            Ok(())
        })?;
        board.revision = changed.iter().map(|(revision, _)| *revision).max().unwrap_or(seen);
        let sql = "SELECT id, removed_at NOT NULL FROM queues WHERE panel = :panel";
        board.queues = self.all_rows(sql, &[], |it| Ok(it.try_into()?))?.into_iter().collect();
        Ok(board)
    }

    /// Marked rows first, since an export needs their scores. Then a short queue before a long one.
    /// Last, from the newest, come those that were looked up in another state of the `archive`.
    pub(in crate::desk) fn waiting_rows(&self, archive: Option<&str>) -> Result<Vec<i64>> {
        let board = self.board()?;
        let marked = board.rows.values().filter(|row| row.label.is_some());
        let unmarked = board.live().filter(|row| row.label.is_none());
        let mut waiting: Vec<_> = marked.chain(unmarked).filter(|row| !row.is_done()).collect();
        let mut lengths = HashMap::<i64, usize>::new();
        waiting.iter().for_each(|row| *lengths.entry(row.queue).or_default() += 1);
        waiting.sort_by_cached_key(|row| (row.label.is_none(), lengths[&row.queue]));
        let since = chrono::Utc::now().timestamp() - RECENT_SECONDS;
        let is_outdated = |row: &&Listed| {
            row.found.as_ref().is_some_and(|found| {
                found.has_brief
                    && found.archive.as_deref() != archive
                    && (row.added_at > since || found.has_match)
            })
        };
        let outdated: Vec<_> = board.live().filter(is_outdated).collect();
        Ok(waiting.into_iter().chain(outdated.into_iter().rev()).map(|row| row.id).collect())
    }
}
