//! Queues: their progress, their rows, and the tables made of them.

use std::io::{BufWriter, Seek, Write};
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio_util::io::ReaderStream;
use utoipa::ToSchema;

use super::{AtDesk, one_of};
use crate::desk::problem::Problem;
use crate::desk::store::{Queue, Row, Selection};
use crate::desk::{Desk, export};
use crate::newsroom::forms::scores::Form;

const MOST_PAGE_ROWS: u16 = 500;

#[derive(Serialize, ToSchema)]
pub(super) struct Queues {
    queues: Vec<Queue>,
    /// As in `/api/desk`.
    judge: String,
    /// Why scoring stands still.
    #[schema(required)]
    stalled: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Page {
    total: usize,
    rows: Vec<Row>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Removed {
    rows_kept: usize,
}

/// Every queue and its progress, the newest first.
#[utoipa::path(get, path = "/api/queues", operation_id = "listQueues",
    responses((status = 200, body = Queues)))]
pub(super) async fn list(State(desk): AtDesk) -> Result<Json<Queues>, Problem> {
    let queues = desk.on_disk(|desk| Ok(desk.store.queues()?)).await?;
    Ok(Json(Queues { queues, judge: desk.about.judge.clone(), stalled: desk.clerk.fault() }))
}

fn find(desk: &Desk, queue: i64) -> Result<(), Problem> {
    desk.store.has_queue(queue)?.then_some(()).ok_or_else(|| Problem::not_found("queue"))
}

fn checked(desk: &Desk, queue: i64, mut selection: Selection) -> Result<Selection, Problem> {
    find(desk, queue)?;
    let maker = &desk.about.maker;
    selection.agent = selection.agent.map(|it| one_of("agent", &it, &maker.agents)).transpose()?;
    selection.verdict =
        selection.verdict.map(|it| one_of("verdict", &it, &maker.labels)).transpose()?;
    match selection.limit > Some(MOST_PAGE_ROWS) {
        true => Err(Problem::bad_request(format!("the limit is at most {MOST_PAGE_ROWS}"))),
        false => Ok(selection),
    }
}

/// A page of the rows that pass the filters.
#[utoipa::path(get, path = "/api/queues/{queue}/rows", operation_id = "listRows",
    params(Selection), responses((status = 200, body = Page)))]
pub(super) async fn rows(
    State(desk): AtDesk,
    Path(queue): Path<i64>,
    Query(selection): Query<Selection>,
) -> Result<Json<Page>, Problem> {
    desk.on_disk(move |desk| {
        let (total, rows) = desk.store.page(queue, &checked(desk, queue, selection)?)?;
        Ok(Json(Page { total, rows }))
    })
    .await
}

/// Remove a queue, but for its marked rows.
#[utoipa::path(delete, path = "/api/queues/{queue}", operation_id = "removeQueue",
    responses((status = 200, body = Removed)))]
pub(super) async fn remove(
    State(desk): AtDesk,
    Path(queue): Path<i64>,
) -> Result<Json<Removed>, Problem> {
    desk.on_disk(move |desk| {
        find(desk, queue)?;
        let rows_kept = desk.store.remove_queue(queue)?;
        desk.clerk.rows_changed();
        Ok(Json(Removed { rows_kept }))
    })
    .await
}

/// All the rows that pass the filters.
#[utoipa::path(get, path = "/api/queues/{queue}/results.csv", params(Selection),
    responses((status = 200, body = String, content_type = "text/csv")))]
pub(super) async fn results(
    State(desk): AtDesk,
    Path(queue): Path<i64>,
    Query(selection): Query<Selection>,
) -> Result<Response, Problem> {
    download(&desk, "results", Form::Csv, move |desk, sink| {
        Ok(export::results(desk, queue, &checked(desk, queue, selection)?, sink)?)
    })
    .await
}

/// Every marked article, for `agents fit` and `ensemble train`.
#[utoipa::path(get, path = "/api/corrections.csv", operation_id = "corrections",
    responses((status = 200, body = String, content_type = "text/csv")))]
pub(super) async fn corrections_csv(State(desk): AtDesk) -> Result<Response, Problem> {
    corrections(&desk, Form::Csv).await
}

/// Every marked article, as JSON Lines.
#[utoipa::path(get, path = "/api/corrections.jsonl", operation_id = "correctionsAsJsonLines",
    responses((status = 200, body = String, content_type = "application/jsonl")))]
pub(super) async fn corrections_json_lines(State(desk): AtDesk) -> Result<Response, Problem> {
    corrections(&desk, Form::JsonLines).await
}

async fn corrections(desk: &Arc<Desk>, form: Form) -> Result<Response, Problem> {
    download(desk, "corrections", form, move |desk, sink| {
        Ok(export::corrections(desk, form, sink)?)
    })
    .await
}

/// By way of a temporary file, so that it takes no memory and a slow client holds no lock.
async fn download(
    desk: &Arc<Desk>,
    name: &str,
    form: Form,
    fill: impl FnOnce(&Desk, &mut dyn Write) -> Result<(), Problem> + Send + 'static,
) -> Result<Response, Problem> {
    let write = |desk: &Desk| {
        let mut sink = BufWriter::new(tempfile::tempfile()?);
        fill(desk, &mut sink)?;
        let mut file = sink.into_inner()?;
        let bytes = file.stream_position()?;
        file.rewind()?;
        Ok((file, bytes))
    };
    let (file, bytes) = desk.on_disk(write).await?;
    let (kind, suffix) = match form {
        Form::Csv => ("text/csv; charset=utf-8", "csv"),
        Form::JsonLines => ("application/jsonl", "jsonl"),
    };
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_LENGTH, bytes.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.{suffix}\"")),
    ];
    let body = Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)));
    Ok((headers, body).into_response())
}
