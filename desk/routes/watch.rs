//! Watching feeds. Only the operator names a folder, since that opens this machine's files.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AtDesk, Done, checked_link, filled};
use crate::desk::accounts::Role;
use crate::desk::body::Incoming;
use crate::desk::caller::Caller;
use crate::desk::problem::Problem;
use crate::desk::store::Watch;
use crate::desk::{Desk, watcher};

const MOST_WATCHES: usize = 200;
const MOST_NAME_CHARACTERS: usize = 100;

#[derive(Deserialize, ToSchema)]
struct Feed {
    url: String,
    /// Of its queue. By default the link.
    name: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Watched {
    queue: i64,
}

/// Watch a feed. Its queue in `/api/queues` tells how that goes.
#[utoipa::path(post, path = "/api/watches", operation_id = "addWatch", request_body = Feed,
    responses((status = 201, body = Watched)))]
pub(super) async fn add(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    body: Incoming,
) -> Result<(StatusCode, Json<Watched>), Problem> {
    caller.require(Role::Editor)?;
    let Feed { url, name } = body.json(r#"{"url": "https://..."}"#).await?;
    let url =
        checked_link(Some(url))?.ok_or_else(|| Problem::bad_request("give the feed's link"))?;
    let name = filled("name", name, MOST_NAME_CHARACTERS)?;
    desk.on_disk(move |desk| {
        if desk.store.watches()?.len() >= MOST_WATCHES {
            return Err(Problem::bad_request(format!(
                "a desk watches at most {MOST_WATCHES} feeds"
            )));
        }
        let name = name.unwrap_or_else(|| watcher::queue_name(&url));
        let queue = desk.store.add_watch(&url, &name, false, desk.about.prior)?;
        Ok((StatusCode::CREATED, Json(Watched { queue })))
    })
    .await
}

fn find(desk: &Desk, queue: i64) -> Result<Watch, Problem> {
    let watch = desk.store.watches()?.into_iter().find(|it| it.queue == queue);
    watch.ok_or_else(|| Problem::not_found("watch"))
}

/// Have a feed or a folder looked at now.
#[utoipa::path(post, path = "/api/watches/{queue}/check", operation_id = "checkWatch",
    responses((status = 200, body = Done)))]
pub(super) async fn check(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(queue): Path<i64>,
) -> Result<Json<Done>, Problem> {
    caller.require(Role::Reviewer)?;
    desk.on_disk(move |desk| Ok(desk.store.hasten_watch(find(desk, queue)?.queue)?)).await?;
    Ok(Json(Done {}))
}

/// Stop watching a feed. Its queue stays.
#[utoipa::path(delete, path = "/api/watches/{queue}", operation_id = "stopWatch",
    responses((status = 200, body = Done)))]
pub(super) async fn stop(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(queue): Path<i64>,
) -> Result<Json<Done>, Problem> {
    caller.require(Role::Editor)?;
    desk.on_disk(move |desk| {
        if find(desk, queue)?.named {
            let message = "the desk was started with --watch for it; start it without";
            return Err(Problem::new(StatusCode::CONFLICT, message));
        }
        desk.store.stop_watch(queue)?;
        Ok(Json(Done {}))
    })
    .await
}
