//! The rows that pass some filters, a page at a time or as a chart.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;

use super::{AtDesk, one_of, queue};
use crate::desk::Desk;
use crate::desk::problem::Problem;
use crate::desk::store::{Chart, Page, Selection};

const MOST_PAGE_ROWS: u16 = 500;
/// The zones run from 12 hours behind UTC to 14 ahead.
const MOST_MINUTES_EAST: i64 = 14 * 60;

pub(super) fn checked(desk: &Desk, mut selection: Selection) -> Result<Selection, Problem> {
    if selection.queue.map(|it| queue::find(desk, it)).transpose()? == Some(true) {
        return Err(Problem::new(StatusCode::NOT_FOUND, "the queue was removed"));
    }
    let maker = &desk.about.maker;
    selection.agent = selection.agent.map(|it| one_of("agent", &it, &maker.agents)).transpose()?;
    selection.verdict =
        selection.verdict.map(|it| one_of("verdict", &it, &maker.labels)).transpose()?;
    match selection.limit > Some(MOST_PAGE_ROWS) {
        true => Err(Problem::bad_request(format!("the limit is at most {MOST_PAGE_ROWS}"))),
        false => Ok(selection),
    }
}

/// A page of all queues' rows. With `stories=true&order=priority` it is the ranked list.
#[utoipa::path(get, path = "/api/rows", operation_id = "listAllRows",
    params(Selection), responses((status = 200, body = Page)))]
pub(super) async fn all_rows(
    State(desk): AtDesk,
    Query(selection): Query<Selection>,
) -> Result<Json<Page>, Problem> {
    desk.on_disk(move |desk| Ok(Json(desk.store.page(&checked(desk, selection)?)?))).await
}

/// A page of one queue's rows.
#[utoipa::path(get, path = "/api/queues/{queue}/rows", operation_id = "listRows",
    params(("queue" = i64, Path), Selection), responses((status = 200, body = Page)))]
pub(super) async fn rows(
    desk: AtDesk,
    Path(queue): Path<i64>,
    Query(mut selection): Query<Selection>,
) -> Result<Json<Page>, Problem> {
    selection.queue = Some(queue);
    all_rows(desk, Query(selection)).await
}

/// The verdicts over time and by source. Days start at midnight in a zone so far ahead of UTC.
#[utoipa::path(get, path = "/api/chart/{minutes_east}",
    params(("minutes_east" = i64, Path), Selection), responses((status = 200, body = Chart)))]
pub(super) async fn chart(
    State(desk): AtDesk,
    Path(minutes_east): Path<i64>,
    Query(selection): Query<Selection>,
) -> Result<Json<Chart>, Problem> {
    let east_seconds = 60 * minutes_east.clamp(-MOST_MINUTES_EAST, MOST_MINUTES_EAST);
    desk.on_disk(move |desk| {
        let positive = &desk.about.maker.labels[1];
        Ok(Json(desk.store.chart(&checked(desk, selection)?, positive, east_seconds)?))
    })
    .await
}
