//! A queue's rows, filtered and sorted. Only fixed words go into the SQL; the rest is bound.

use anyhow::Result;
use rusqlite::named_params;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::rows::{ROW_COLUMNS, Row};
use super::{DESK_ROWS, Store};

/// The risk, or with `:agent` that agent's score.
const MEASURE: &str = "CASE WHEN :agent IS NULL THEN f.risk ELSE
    (SELECT value FROM json_each(f.finding, '$.scores') WHERE key = :agent) END";
/// Asserting a refuted claim outranks any risk.
const REFUTED: &str = "(:agent IS NULL AND f.is_refuted IS 1)";
const PAGE_ROWS: u16 = 50;

/// The query of a listing or a download.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(in crate::desk) struct Selection {
    /// The agent whose score `order` and `at_least` go by, in place of the risk. A row that
    /// asserts a refuted claim counts as riskier than any other.
    pub agent: Option<String>,
    #[serde(default)]
    #[param(inline)]
    order: Order,
    at_least: Option<f64>,
    pub verdict: Option<String>,
    needs_review: Option<bool>,
    marked: Option<bool>,
    /// A piece of the id, headline or text.
    search: Option<String>,
    /// A download ignores it.
    #[serde(default)]
    #[param(default = 0)]
    offset: u32,
    /// A download ignores it.
    #[param(default = json!(PAGE_ROWS), maximum = 500)]
    pub limit: Option<u16>,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(default = "file")]
enum Order {
    #[default]
    File,
    Highest,
    Lowest,
    ReviewFirst,
}

impl Store {
    /// How many rows pass the filters, and a page of them.
    pub(in crate::desk) fn page(
        &self,
        queue: i64,
        selection: &Selection,
    ) -> Result<(usize, Vec<Row>)> {
        let (mut total, mut ids) = (0, Vec::new());
        let wanted = usize::from(selection.limit.unwrap_or(PAGE_ROWS));
        // Sorting whole rows would move every finding about.
        self.select("r.id", queue, selection, |cells| {
            if total >= selection.offset as usize && ids.len() < wanted {
                ids.push(cells.get::<_, i64>(0)?);
            }
            total += 1;
            Ok(())
        })?;
        let sql = format!(
            "SELECT {ROW_COLUMNS} FROM json_each(:rows) AS page CROSS JOIN {DESK_ROWS}
            WHERE r.id = page.value ORDER BY page.key"
        );
        let ids = serde_json::to_string(&ids)?;
        Ok((total, self.all_rows(&sql, named_params! { ":rows": ids }, Row::read)?))
    }

    /// All that pass the filters.
    pub(in crate::desk) fn each_selected(
        &self,
        queue: i64,
        selection: &Selection,
        mut take: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        self.select(ROW_COLUMNS, queue, selection, |cells| take(Row::read(cells)?))
    }

    fn select(
        &self,
        columns: &str,
        queue: i64,
        selection: &Selection,
        take: impl FnMut(&rusqlite::Row) -> Result<()>,
    ) -> Result<()> {
        let order = match selection.order {
            Order::File => String::new(),
            Order::Highest => format!("{REFUTED} DESC, {MEASURE} DESC NULLS LAST,"),
            Order::Lowest => format!("{REFUTED}, {MEASURE} NULLS LAST,"),
            Order::ReviewFirst => {
                format!(
                    "{REFUTED} DESC, f.needs_review DESC NULLS LAST, {MEASURE} DESC NULLS LAST,"
                )
            }
        };
        let sql = format!(
            r"SELECT {columns} FROM {DESK_ROWS} WHERE r.queue = :queue
                AND (:at_least IS NULL OR {REFUTED} OR {MEASURE} >= :at_least)
                AND (:verdict IS NULL OR f.verdict = :verdict)
                AND (:needs_review IS NULL OR f.needs_review = :needs_review)
                AND (:marked IS NULL OR (m.id IS NOT NULL) = :marked)
                AND (:search IS NULL OR r.article_id LIKE :search ESCAPE '\' OR EXISTS (
                    SELECT 1 FROM articles WHERE queue_row = r.id
                    AND (title LIKE :search ESCAPE '\' OR text LIKE :search ESCAPE '\')))
            ORDER BY {order} r.position"
        );
        let literal =
            |text: &str| text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
        let search = selection.search.as_ref().map(|text| format!("%{}%", literal(text.trim())));
        let Selection { agent, at_least, verdict, needs_review, marked, .. } = selection;
        let parameters = named_params! {
            ":queue": queue, ":agent": agent, ":at_least": at_least, ":verdict": verdict,
            ":needs_review": needs_review, ":marked": marked, ":search": search,
        };
        self.each_row(&sql, parameters, take)
    }
}
