//! Queues: their progress, their rows, and the tables made of them.

use std::io::{BufWriter, Seek, Write};
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;

use super::{AtDesk, one_of};
use crate::desk::store::Selection;
use crate::desk::{Desk, Problem, export};
use crate::scores_file::Form;

const MOST_PAGE_ROWS: u16 = 500;

pub(super) async fn list(State(desk): AtDesk) -> Result<Json<Value>, Problem> {
    let queues = desk.on_disk(|desk| Ok(desk.store.queues()?)).await?;
    Ok(Json(json!({ "queues": queues, "judge": desk.about.judge, "stalled": desk.clerk.fault() })))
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

pub(super) async fn rows(
    State(desk): AtDesk,
    Path(queue): Path<i64>,
    Query(selection): Query<Selection>,
) -> Result<Json<Value>, Problem> {
    desk.on_disk(move |desk| {
        let (total, rows) = desk.store.page(queue, &checked(desk, queue, selection)?)?;
        Ok(Json(json!({ "total": total, "rows": rows })))
    })
    .await
}

pub(super) async fn remove(
    State(desk): AtDesk,
    Path(queue): Path<i64>,
) -> Result<Json<Value>, Problem> {
    desk.on_disk(move |desk| {
        find(desk, queue)?;
        let kept = desk.store.remove_queue(queue)?;
        desk.clerk.rows_changed();
        Ok(Json(json!({ "rows_kept": kept })))
    })
    .await
}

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

pub(super) async fn corrections_csv(State(desk): AtDesk) -> Result<Response, Problem> {
    corrections(&desk, Form::Csv).await
}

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
