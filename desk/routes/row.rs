//! One row of a queue, and its mark.

use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use utoipa::ToSchema;

use super::AtDesk;
use super::article::{self, Sent};
use crate::desk::Desk;
use crate::desk::body::Incoming;
use crate::desk::problem::Problem;
use crate::desk::store::OpenRow;

const MOST_NAME_CHARACTERS: usize = 100;

#[derive(Deserialize, ToSchema)]
struct SentMark {
    /// Null takes the mark back. It is required, so that a misspelt key does not.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    label: Option<String>,
    #[schema(min_length = 1, max_length = 100)]
    reviewer: String,
}

/// A row that still waits is put forward.
fn shown(desk: &Desk, row: i64, is_urgent: bool) -> Result<Json<OpenRow>, Problem> {
    let open = desk.store.row(row)?.ok_or_else(|| Problem::not_found("row"))?;
    if is_urgent && open.row.finding.is_none() {
        desk.clerk.rows_changed();
    }
    Ok(Json(open))
}

/// A row with its text.
#[utoipa::path(get, path = "/api/rows/{row}", operation_id = "openRow",
    responses((status = 200, body = OpenRow)))]
pub(super) async fn open(
    State(desk): AtDesk,
    Path(row): Path<i64>,
) -> Result<Json<OpenRow>, Problem> {
    desk.on_disk(move |desk| shown(desk, row, false)).await
}

/// Store an article in the queue of pasted ones, unless it is there.
#[utoipa::path(post, path = "/api/rows", operation_id = "addRow", request_body = Sent,
    responses((status = 200, body = OpenRow)))]
pub(super) async fn add(State(desk): AtDesk, body: Incoming) -> Result<Json<OpenRow>, Problem> {
    let article = article::read(body).await?;
    desk.on_disk(move |desk| shown(desk, desk.store.add_pasted(article, desk.about.prior)?, true))
        .await
}

/// Give a row its right label.
#[utoipa::path(put, path = "/api/rows/{row}/mark", request_body = SentMark,
    responses((status = 200, body = OpenRow)))]
pub(super) async fn mark(
    State(desk): AtDesk,
    Path(row): Path<i64>,
    body: Incoming,
) -> Result<Json<OpenRow>, Problem> {
    let SentMark { label, reviewer } = body.json(r#"{"label": "...", "reviewer": "..."}"#).await?;
    let reviewer = reviewer.trim().to_owned();
    if !(1..=MOST_NAME_CHARACTERS).contains(&reviewer.chars().count()) {
        return Err(Problem::bad_request(format!(
            "give the reviewer's name, in at most {MOST_NAME_CHARACTERS} characters"
        )));
    }
    let label =
        label.map(|label| super::one_of("label", &label, &desk.about.maker.labels)).transpose()?;
    desk.on_disk(move |desk| {
        desk.store.mark(row, label.as_deref(), &reviewer)?;
        shown(desk, row, true)
    })
    .await
}
