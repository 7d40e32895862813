//! What people do to a row: marks and assignments. None is ever overwritten, and the last holds.

use std::collections::HashMap;

use anyhow::Result;
use newsjury_agents::articles::Article;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::Serialize;
use utoipa::ToSchema;

use super::cells::{parsed, read_article};
use super::{DESK_ROWS, Store, VERSION};
use crate::newsroom::forms::scores::RowScores;
use crate::newsroom::list::copy_key;

#[derive(Clone, Serialize, ToSchema)]
pub(in crate::desk) struct Mark {
    pub label: String,
    pub reviewer: String,
    #[schema(format = DateTime)]
    pub reviewed_at: String,
    #[schema(required)]
    pub note: Option<String>,
    /// Always `http` or `https`.
    #[schema(required)]
    pub link: Option<String>,
}

/// A mark or an assignment that was made or taken back.
#[derive(Serialize, ToSchema)]
pub(in crate::desk) struct Event {
    /// `mark` or `assignment`.
    kind: String,
    /// The label or the assignee. Null took it back.
    #[schema(required)]
    value: Option<String>,
    by: String,
    /// Whether that name is an account's, and was not typed.
    signed_in: bool,
    #[schema(format = DateTime)]
    at: String,
    #[schema(required)]
    note: Option<String>,
    #[schema(required)]
    link: Option<String>,
}

pub(in crate::desk) struct Signature {
    pub name: String,
    pub is_signed: bool,
}

pub(in crate::desk) enum Change {
    /// No label takes the mark back.
    Mark {
        label: Option<String>,
        note: Option<String>,
        link: Option<String>,
    },
    Assignment(Option<String>),
}

pub(in crate::desk) enum Changed {
    Done,
    NoSuchRow,
    /// What was done to it since the caller saw it, in words.
    Stale(String),
}

/// A marked article.
pub(in crate::desk) struct Correction {
    pub article: Article,
    pub mark: Mark,
    /// `None` while it waits.
    pub scores: Option<RowScores>,
    /// Another label that an article of its story has.
    pub rival: Option<Mark>,
    /// Whether that article has the very same text.
    pub is_contradicted: bool,
}

impl Mark {
    pub(super) const COLUMNS: &str = "m.label, m.reviewer, m.reviewed_at, m.note, m.link";

    pub(super) fn read(cells: &rusqlite::Row) -> Result<Option<Self>> {
        let Some(label) = cells.get("label")? else { return Ok(None) };
        let (reviewer, reviewed_at) = (cells.get("reviewer")?, cells.get("reviewed_at")?);
        let (note, link) = (cells.get("note")?, cells.get("link")?);
        Ok(Some(Self { label, reviewer, reviewed_at, note, link }))
    }
}

impl Event {
    fn in_words(&self) -> String {
        match (self.kind == "mark", &self.value) {
            (true, Some(label)) => format!("{} has marked it {label}", self.by),
            (true, None) => format!("{} has cleared its mark", self.by),
            (false, Some(assignee)) => format!("{} has assigned it to {assignee}", self.by),
            (false, None) => format!("{} has taken back its assignment", self.by),
        }
    }
}

fn history(database: &Connection, row: i64) -> Result<Vec<Event>> {
    let mut statement = database.prepare_cached(
        "SELECT 'mark', label, reviewer, is_signed, reviewed_at, note, link, id AS mark, 0 AS next
            FROM marks WHERE queue_row = ?1
        UNION ALL
        SELECT 'assignment', assignee, assigned_by, is_signed, assigned_at, NULL, NULL, after_mark, id
            FROM assignments WHERE queue_row = ?1
        ORDER BY mark, next",
    )?;
    let event = |cells: &rusqlite::Row| {
        let (kind, value, by, signed_in, at, note, link) = cells.try_into()?;
        Ok(Event { kind, value, by, signed_in, at, note, link })
    };
    Ok(statement.query_map([row], event)?.collect::<Result<_, _>>()?)
}

impl Store {
    pub(super) fn history(&self, row: i64) -> Result<Vec<Event>> {
        history(&self.lock(), row)
    }

    /// With a `version`, only if the row still has it.
    pub(in crate::desk) fn change(
        &self,
        row: i64,
        version: Option<i64>,
        change: Change,
        Signature { name, is_signed }: Signature,
    ) -> Result<Changed> {
        let mut database = self.lock();
        let whole = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let sql = format!(
            "SELECT {VERSION} FROM queue_rows r JOIN queues q ON q.id = r.queue
            WHERE r.id = ?1 AND q.panel = ?2"
        );
        let now = whole.query_row(&sql, params![row, self.panel], |it| it.get::<_, i64>(0));
        let Some(now) = now.optional()? else { return Ok(Changed::NoSuchRow) };
        if version.is_some_and(|version| version != now) {
            let last = history(&whole, row)?.pop();
            return Ok(Changed::Stale(last.map_or("it has changed".into(), |it| it.in_words())));
        }
        match change {
            Change::Mark { label, note, link } => whole.execute(
                "INSERT INTO marks (queue_row, label, reviewer, is_signed, note, link)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                params![row, label, name, is_signed, note, link],
            ),
            Change::Assignment(assignee) => whole.execute(
                "INSERT INTO assignments (queue_row, assignee, assigned_by, is_signed, after_mark)
                SELECT ?1, ?2, ?3, ?4, coalesce(max(id), 0) FROM marks WHERE queue_row = ?1",
                params![row, assignee, name, is_signed],
            ),
        }?;
        whole.commit()?;
        Ok(Changed::Done)
    }

    /// Every marked article. One that has the same label in several rows, as when two files
    /// overlap, is given once, with its last mark.
    pub(in crate::desk) fn corrections(&self, column: Option<&str>) -> Result<Vec<Correction>> {
        let sql = format!(
            "SELECT r.story, article_id, url, source, date, kept, title, text, unread, name, scores, {}
            FROM {DESK_ROWS} JOIN articles a ON a.queue_row = r.id
            WHERE m.id IN (SELECT max(m.id) FROM {DESK_ROWS} JOIN articles a ON a.queue_row = r.id
                WHERE m.id IS NOT NULL GROUP BY title, text, m.label)
            ORDER BY r.id",
            Mark::COLUMNS
        );
        let (mut all, mut keys) = (Vec::new(), Vec::new());
        self.each_row(&sql, &[], |cells| {
            let Some(mark) = Mark::read(cells)? else { return Ok(()) };
            let mut article = read_article(cells, column)?;
            article.source = cells.get("name")?;
            keys.push([copy_key(&article).map(u64::cast_signed), cells.get("story")?]);
            let scores = parsed(cells, "scores")?;
            all.push(Correction { article, mark, scores, rival: None, is_contradicted: false });
            Ok(())
        })?;
        // The story first, so that a rival with the same text takes its place.
        for by in [1, 0] {
            let mut labels = HashMap::<i64, HashMap<String, Mark>>::new();
            for (key, it) in keys.iter().zip(&all).filter_map(|(keys, it)| Some((keys[by]?, it))) {
                labels.entry(key).or_default().insert(it.mark.label.clone(), it.mark.clone());
            }
            for (keys, own) in keys.iter().zip(&mut all) {
                let mut marks = keys[by].iter().flat_map(|key| labels[key].values());
                if let Some(rival) = marks.find(|it| it.label != own.mark.label) {
                    (own.rival, own.is_contradicted) = (Some(rival.clone()), by == 0);
                }
            }
        }
        Ok(all)
    }
}
