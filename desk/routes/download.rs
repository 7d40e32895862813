//! The tables that can be downloaded.

use std::io::{BufWriter, Seek, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use newsjury_sources::output::table;
use tokio_util::io::ReaderStream;

use super::AtDesk;
use super::listing::checked;
use crate::desk::problem::Problem;
use crate::desk::store::Selection;
use crate::desk::{Desk, export};
use crate::newsroom::forms::scores::Form;

const CSV: &str = "text/csv; charset=utf-8";
const JSON_LINES: &str = "application/jsonl";
const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const LISTS: [(&str, table::Form, &str); 4] = [
    ("csv", table::Form::ExcelCsv, CSV),
    ("xlsx", table::Form::Xlsx, WORKBOOK),
    ("parquet", table::Form::Parquet, "application/vnd.apache.parquet"),
    ("jsonl", table::Form::JsonLines, JSON_LINES),
];

/// All the rows that pass the filters, as `newsjury check -o` writes them, with their marks.
#[utoipa::path(get, path = "/api/list/{form}", operation_id = "downloadList",
    params(("form" = String, Path, description = "csv, xlsx, parquet or jsonl"), Selection),
    responses((status = 200, body = String, content_type = "text/csv")))]
pub(super) async fn list(
    State(desk): AtDesk,
    Path(suffix): Path<String>,
    Query(selection): Query<Selection>,
) -> Result<Response, Problem> {
    let known = LISTS.into_iter().find(|(own, ..)| own.eq_ignore_ascii_case(&suffix));
    let (suffix, form, kind) = known
        .ok_or_else(|| Problem::bad_request("the list comes as csv, xlsx, parquet or jsonl"))?;
    download(&desk, &format!("list.{suffix}"), kind, move |desk, sink| {
        Ok(export::list(desk, &checked(desk, selection)?, form, sink)?)
    })
    .await
}

/// A queue's rows that pass the filters, with each agent's score.
#[utoipa::path(get, path = "/api/queues/{queue}/results.csv",
    params(("queue" = i64, Path), Selection),
    responses((status = 200, body = String, content_type = "text/csv")))]
pub(super) async fn results(
    State(desk): AtDesk,
    Path(queue): Path<i64>,
    Query(mut selection): Query<Selection>,
) -> Result<Response, Problem> {
    selection.queue = Some(queue);
    download(&desk, "results.csv", CSV, move |desk, sink| {
        Ok(export::results(desk, &checked(desk, selection)?, sink)?)
    })
    .await
}

/// Every marked article, for `agents fit` and `ensemble train`.
#[utoipa::path(get, path = "/api/corrections.csv", operation_id = "corrections",
    responses((status = 200, body = String, content_type = "text/csv")))]
pub(super) async fn corrections_csv(State(desk): AtDesk) -> Result<Response, Problem> {
    download(&desk, "corrections.csv", CSV, |desk, sink| {
        Ok(export::corrections(desk, Form::Csv, sink)?)
    })
    .await
}

/// Every marked article, as JSON Lines.
#[utoipa::path(get, path = "/api/corrections.jsonl", operation_id = "correctionsAsJsonLines",
    responses((status = 200, body = String, content_type = "application/jsonl")))]
pub(super) async fn corrections_json_lines(State(desk): AtDesk) -> Result<Response, Problem> {
    download(&desk, "corrections.jsonl", JSON_LINES, |desk, sink| {
        Ok(export::corrections(desk, Form::JsonLines, sink)?)
    })
    .await
}

/// By way of a temporary file, so that it takes no memory and a slow client holds no lock.
async fn download(
    desk: &Arc<Desk>,
    name: &str,
    kind: &str,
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
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_LENGTH, bytes.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    let body = Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)));
    Ok((headers, body).into_response())
}
