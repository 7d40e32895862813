//! A row as the API shows it.

use std::collections::HashMap;

use anyhow::Result;
use newsjury_agents::articles::Article;
use rusqlite::named_params;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::cells::{parsed, provenance};
use super::groups::Group;
use super::marks::{Event, Mark};
use super::{DESK_ROWS, Store, VERSION};
use crate::newsroom::finding::ProvenanceSchema;
use crate::newsroom::list::{Brief, copy_key};
use crate::{Finding, Provenance};

#[derive(Clone, Serialize, ToSchema)]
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
    #[schema(format = DateTime)]
    added_at: String,
    /// From 0 to 100. It orders the list, and is no probability.
    #[schema(required)]
    pub priority: Option<f64>,
    /// Why it has that priority, in a phrase.
    #[schema(required)]
    pub reason: Option<String>,
    #[schema(required)]
    worst_passage: Option<String>,
    #[schema(required)]
    top_claim: Option<String>,
    #[serde(skip)]
    pub brief: Option<Brief>,
    /// A row that waits has none.
    #[schema(required)]
    pub story: Option<Story>,
    /// Without evidence. A row that waits has no finding.
    #[schema(required, value_type = Option<Finding>)]
    pub finding: Option<Value>,
    #[schema(required)]
    pub mark: Option<Mark>,
    #[schema(required)]
    pub assignee: Option<String>,
    /// Send it with a mark or an assignment, which is then refused if someone was quicker.
    version: i64,
}

/// Copies and rewrites of one article, in all queues.
#[derive(Clone, Serialize, ToSchema)]
pub(in crate::desk) struct Story {
    pub id: i64,
    pub copies: usize,
    /// Where it appeared first. Without a `date`, that is when it came in.
    #[schema(value_type = ProvenanceSchema)]
    pub first: Provenance,
    /// The mark of one of its articles.
    #[schema(required)]
    mark: Option<Mark>,
    /// Whether its articles have different marks.
    conflict: bool,
}

#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct OpenRow {
    #[serde(flatten)]
    pub row: Row,
    title: String,
    text: String,
    /// From the earliest.
    history: Vec<Event>,
    /// The desk's own check of it, as ClaimReview.
    #[schema(required, value_type = Option<BTreeMap<String, Value>>)]
    fact_check: Option<Value>,
}

impl Row {
    /// As a story by itself.
    fn read(cells: &rusqlite::Row) -> Result<Self> {
        let (row, queue, position, id, opening, added_at, version, story) = cells.try_into()?;
        let (brief, provenance) = (parsed::<Brief>(cells, "brief")?, provenance(cells)?);
        let alone =
            |id| Story { id, copies: 1, first: Provenance::default(), mark: None, conflict: false };
        Ok(Self {
            row,
            queue,
            position,
            id,
            opening,
            provenance,
            added_at,
            priority: None,
            reason: None,
            worst_passage: brief.as_ref().and_then(|it| it.worst_passage.clone()),
            top_claim: brief.as_ref().and_then(|it| it.top_claim.clone()),
            brief,
            story: Option::map(story, alone),
            finding: parsed(cells, "finding")?,
            mark: Mark::read(cells)?,
            assignee: cells.get("assignee")?,
            version,
        })
    }
}

impl Store {
    /// In their order, but for any that were erased meanwhile.
    pub(super) fn read_rows(&self, chosen: &[(i64, Group)]) -> Result<Vec<Row>> {
        let needed = |(row, group): &(i64, Group)| [Some(*row), Some(group.first.1), group.marked];
        let mut needed: Vec<_> = chosen.iter().flat_map(needed).flatten().collect();
        needed.sort_unstable();
        needed.dedup();
        let sql = format!(
            "SELECT r.id, r.queue, r.position, r.article_id, r.opening, r.added_at, {VERSION},
                r.story, r.url, r.source, r.date, f.finding, f.brief, s.assignee, {}
            FROM json_each(:rows) AS page CROSS JOIN {DESK_ROWS} WHERE r.id = page.value",
            Mark::COLUMNS
        );
        let needed = serde_json::to_string(&needed)?;
        let rows = self.all_rows(&sql, named_params! { ":rows": needed }, Row::read)?;
        let rows: HashMap<_, _> = rows.into_iter().map(|row| (row.row, row)).collect();
        let told = |(row, group): &(i64, Group)| {
            let mut row = rows.get(row)?.clone();
            if let Some(brief) = &row.brief {
                row.priority = brief.urgency.map(|it| it.priority(group.copies));
                row.reason = Some(brief.reason(group.copies));
            }
            if let Some((story, first)) = row.story.as_mut().zip(rows.get(&group.first.1)) {
                (story.copies, story.conflict) = (group.copies, group.has_conflict);
                story.first = first.provenance.clone();
                story.first.date.get_or_insert_with(|| first.added_at.clone());
                story.mark = group.marked.and_then(|marked| rows.get(&marked)?.mark.clone());
            }
            Some(row)
        };
        Ok(chosen.iter().filter_map(told).collect())
    }

    /// Even one of a queue that was removed.
    fn row(&self, row: i64) -> Result<Option<Row>> {
        let board = self.board()?;
        let Some(listed) = board.rows.get(&row) else { return Ok(None) };
        let group = board.groups().remove(&listed.story).unwrap_or_else(|| Group::of(listed));
        drop(board);
        Ok(self.read_rows(&[(row, group)])?.pop())
    }

    pub(in crate::desk) fn open_row(&self, row: i64) -> Result<Option<OpenRow>> {
        let Some(listed) = self.row(row)? else { return Ok(None) };
        let history = self.history(row)?;
        let sql = "SELECT title, text, claim_review FROM articles
            LEFT JOIN fact_checks USING (queue_row) WHERE queue_row = :row";
        let read = |cells: &rusqlite::Row| {
            Ok((cells.get(0)?, cells.get(1)?, parsed(cells, "claim_review")?))
        };
        let rest = self.all_rows(sql, named_params! { ":row": row }, read)?.pop();
        Ok(rest.map(|(title, text, fact_check)| OpenRow {
            row: listed,
            title,
            text,
            history,
            fact_check,
        }))
    }

    /// A stored copy of the article: one that is marked, or else the newest.
    pub(in crate::desk) fn stored_copy(&self, article: &Article) -> Result<Option<i64>> {
        let sql = format!(
            "SELECT r.id FROM {DESK_ROWS}
            WHERE r.digest = :digest AND (m.id NOT NULL OR q.removed_at IS NULL)
            ORDER BY m.id DESC NULLS LAST, r.id DESC LIMIT 1"
        );
        let digest = copy_key(article).map(u64::cast_signed);
        Ok(self.all_rows(&sql, named_params! { ":digest": digest }, |it| Ok(it.get(0)?))?.pop())
    }
}
