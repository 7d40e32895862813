//! Queues: their progress, and their removal.

use axum::extract::{Path, State};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AtDesk, Done};
use crate::desk::Desk;
use crate::desk::accounts::Role;
use crate::desk::body::Incoming;
use crate::desk::caller::Caller;
use crate::desk::problem::Problem;
use crate::desk::store::Queue;

#[derive(Serialize, ToSchema)]
pub(super) struct Queues {
    queues: Vec<Queue>,
    /// Those that can still be restored.
    removed: Vec<Queue>,
    /// Grows whenever a row is added, scored, marked, assigned or erased.
    revision: i64,
    /// As in `/api/desk`.
    judge: String,
    /// Why scoring stands still.
    #[schema(required)]
    stalled: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Erased {
    rows_kept: usize,
}

#[derive(Deserialize, ToSchema)]
struct Removal {
    /// False restores it.
    removed: bool,
    /// Not needed with an account.
    reviewer: Option<String>,
}

/// Every queue and its progress, the newest first.
#[utoipa::path(get, path = "/api/queues", operation_id = "listQueues",
    responses((status = 200, body = Queues)))]
pub(super) async fn list(State(desk): AtDesk) -> Result<Json<Queues>, Problem> {
    let (revision, all) = desk.on_disk(|desk| Ok(desk.store.queues()?)).await?;
    let (removed, queues) = all.into_iter().partition(Queue::is_removed);
    let (judge, stalled) = (desk.about.judge.clone(), desk.clerk.fault());
    Ok(Json(Queues { queues, removed, revision, judge, stalled }))
}

/// Gives whether it was removed.
pub(super) fn find(desk: &Desk, queue: i64) -> Result<bool, Problem> {
    desk.store.is_removed(queue)?.ok_or_else(|| Problem::not_found("queue"))
}

/// Take a queue off the desk, or restore it. After seven days it is erased.
#[utoipa::path(put, path = "/api/queues/{queue}/removed", operation_id = "setQueueRemoved",
    request_body = Removal, responses((status = 200, body = Done)))]
pub(super) async fn set_removed(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(queue): Path<i64>,
    body: Incoming,
) -> Result<Json<Done>, Problem> {
    caller.require(Role::Editor)?;
    let Removal { removed, reviewer } =
        body.json(r#"{"removed": true, "reviewer": "..."}"#).await?;
    let by = removed.then(|| caller.sign(reviewer.as_deref())).transpose()?;
    desk.on_disk(move |desk| {
        find(desk, queue)?;
        desk.store.set_removed(queue, by.as_ref().map(|it| it.name.as_str()))?;
        desk.clerk.rows_changed();
        Ok(Json(Done {}))
    })
    .await
}

/// Erase a queue at once and for good, but for its rows that have a mark or a fact-check.
#[utoipa::path(delete, path = "/api/queues/{queue}", operation_id = "removeQueue",
    responses((status = 200, body = Erased)))]
pub(super) async fn erase(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(queue): Path<i64>,
) -> Result<Json<Erased>, Problem> {
    caller.require(Role::Editor)?;
    desk.on_disk(move |desk| {
        find(desk, queue)?;
        let rows_kept = desk.store.erase_queue(queue)?;
        desk.clerk.rows_changed();
        Ok(Json(Erased { rows_kept }))
    })
    .await
}
