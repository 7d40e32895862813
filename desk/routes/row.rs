//! One row of a queue, its mark and its assignee.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::article::{self, Sent};
use super::{AtDesk, checked_link, filled, one_of};
use crate::desk::Desk;
use crate::desk::accounts::Role;
use crate::desk::body::Incoming;
use crate::desk::caller::{Caller, checked_name};
use crate::desk::problem::Problem;
use crate::desk::store::{Change, Changed, OpenRow, Signature};

const MOST_NOTE_CHARACTERS: usize = 4000;

#[derive(Deserialize, ToSchema)]
struct SentMark {
    /// Null takes the mark back. It is required, so that a misspelt key does not.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    label: Option<String>,
    /// Not needed with an account, whose name is used.
    #[schema(min_length = 1, max_length = 100)]
    reviewer: Option<String>,
    #[schema(max_length = 4000)]
    note: Option<String>,
    link: Option<String>,
    /// The row's, as you last saw it. If it has another now, the answer is 409.
    version: Option<i64>,
}

#[derive(Deserialize, ToSchema)]
struct SentAssignment {
    /// Null takes it back.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    assignee: Option<String>,
    /// As for a mark.
    reviewer: Option<String>,
    /// As for a mark.
    version: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct StoredCopy {
    #[schema(required)]
    row: Option<i64>,
}

/// A row that still waits is put forward.
pub(super) fn shown(desk: &Desk, row: i64, is_urgent: bool) -> Result<Json<OpenRow>, Problem> {
    let open = desk.store.open_row(row)?.ok_or_else(|| Problem::not_found("row"))?;
    if is_urgent && open.row.finding.is_none() {
        desk.clerk.rows_changed();
    }
    Ok(Json(open))
}

/// A row with its text and its history.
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
pub(super) async fn add(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    body: Incoming,
) -> Result<Json<OpenRow>, Problem> {
    caller.require(Role::Reviewer)?;
    let article = article::read(body).await?;
    desk.on_disk(move |desk| shown(desk, desk.store.add_pasted(article, desk.about.prior)?, true))
        .await
}

/// The row that has this article's text, if one has. Nothing is stored.
#[utoipa::path(post, path = "/api/lookup", operation_id = "findRow", request_body = Sent,
    responses((status = 200, body = StoredCopy)))]
pub(super) async fn find(State(desk): AtDesk, body: Incoming) -> Result<Json<StoredCopy>, Problem> {
    let article = article::read(body).await?;
    desk.on_disk(move |desk| Ok(Json(StoredCopy { row: desk.store.stored_copy(&article)? }))).await
}

/// Give a row its right label.
#[utoipa::path(put, path = "/api/rows/{row}/mark", request_body = SentMark,
    responses((status = 200, body = OpenRow)))]
pub(super) async fn mark(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(row): Path<i64>,
    body: Incoming,
) -> Result<Json<OpenRow>, Problem> {
    caller.require(Role::Reviewer)?;
    let sent: SentMark = body.json(r#"{"label": "...", "reviewer": "..."}"#).await?;
    let by = caller.sign(sent.reviewer.as_deref())?;
    let label = sent.label.map(|it| one_of("label", &it, &desk.about.maker.labels)).transpose()?;
    let note = filled("note", sent.note, MOST_NOTE_CHARACTERS)?;
    let mark = Change::Mark { label, note, link: checked_link(sent.link)? };
    desk.on_disk(move |desk| change(desk, row, sent.version, mark, by)).await
}

/// Say who is to look at a row.
#[utoipa::path(put, path = "/api/rows/{row}/assignee", request_body = SentAssignment,
    responses((status = 200, body = OpenRow)))]
pub(super) async fn assign(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(row): Path<i64>,
    body: Incoming,
) -> Result<Json<OpenRow>, Problem> {
    caller.require(Role::Reviewer)?;
    let sent: SentAssignment = body.json(r#"{"assignee": "...", "reviewer": "..."}"#).await?;
    let by = caller.sign(sent.reviewer.as_deref())?;
    let assignee = sent.assignee.map(|name| checked_name("assignee", &name)).transpose()?;
    desk.on_disk(move |desk| {
        let spelled = |name: String| desk.store.accounts(|it| it.spelling(name));
        let assignment = Change::Assignment(assignee.map(spelled).transpose()?);
        change(desk, row, sent.version, assignment, by)
    })
    .await
}

fn change(
    desk: &Desk,
    row: i64,
    version: Option<i64>,
    change: Change,
    by: Signature,
) -> Result<Json<OpenRow>, Problem> {
    match desk.store.change(row, version, change, by)? {
        Changed::Done => shown(desk, row, true),
        Changed::NoSuchRow => Err(Problem::not_found("row")),
        Changed::Stale(since) => Err(Problem::new(
            StatusCode::CONFLICT,
            format!("{since} since you saw this article, so yours was not saved"),
        )),
    }
}
