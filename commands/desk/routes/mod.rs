//! The routes. web/openapi.json describes them.

mod article;
mod page;
mod queue;
mod row;
mod upload;

use std::sync::Arc;

use axum::extract::State;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use serde_json::json;

use super::{Desk, Guard, Problem, guard, problem};

type AtDesk = State<Arc<Desk>>;

pub(super) fn all(desk: Desk, guard: Guard) -> Router {
    let health = json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") });
    page::files()
        .route("/health", get(Json(health)))
        .route("/api/desk", get(about))
        .route("/api/check", post(article::check))
        .route("/api/claims", post(article::claims))
        .route("/api/panels", post(article::other_panels))
        .route("/api/queues", get(queue::list).post(upload::add_queue))
        .route("/api/queues/{queue}", delete(queue::remove))
        .route("/api/queues/{queue}/rows", get(queue::rows))
        .route("/api/queues/{queue}/results.csv", get(queue::results))
        .route("/api/rows", post(row::add))
        .route("/api/rows/{row}", get(row::open))
        .route("/api/rows/{row}/mark", put(row::mark))
        .route("/api/corrections.csv", get(queue::corrections_csv))
        .route("/api/corrections.jsonl", get(queue::corrections_json_lines))
        .layer(map_response(problem::as_json))
        .layer(from_fn_with_state(Arc::new(guard), guard::watch))
        .with_state(Arc::new(desk))
}

async fn about(State(desk): AtDesk) -> Response {
    Json(&desk.about).into_response()
}

/// The panel's own spelling of a label or an agent.
fn one_of(what: &str, given: &str, known: &[String]) -> Result<String, Problem> {
    let found = known.iter().find(|name| name.to_lowercase() == given.trim().to_lowercase());
    let unknown =
        || Problem::bad_request(format!("the {what} must be one of {}", known.join(", ")));
    found.cloned().ok_or_else(unknown)
}
