//! One row of a queue, and its mark.

use axum::Json;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::{AtDesk, article};
use crate::desk::body::Incoming;
use crate::desk::{Desk, Problem};

const MOST_NAME_CHARACTERS: usize = 100;

#[derive(Deserialize)]
struct SentMark {
    /// Required, so that a misspelt key takes no mark back.
    #[serde(deserialize_with = "Option::deserialize")]
    label: Option<String>,
    reviewer: String,
}

/// A row that still waits is put forward.
fn shown(desk: &Desk, row: i64, is_urgent: bool) -> Result<Response, Problem> {
    let open = desk.store.row(row)?.ok_or_else(|| Problem::not_found("row"))?;
    if is_urgent && open.row.finding.is_none() {
        desk.clerk.rows_changed();
    }
    Ok(Json(open).into_response())
}

pub(super) async fn open(State(desk): AtDesk, Path(row): Path<i64>) -> Result<Response, Problem> {
    desk.on_disk(move |desk| shown(desk, row, false)).await
}

pub(super) async fn add(State(desk): AtDesk, body: Incoming) -> Result<Response, Problem> {
    let article = article::read(body).await?;
    desk.on_disk(move |desk| shown(desk, desk.store.add_pasted(article, desk.about.prior)?, true))
        .await
}

pub(super) async fn mark(
    State(desk): AtDesk,
    Path(row): Path<i64>,
    body: Incoming,
) -> Result<Response, Problem> {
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
