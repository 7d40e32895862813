//! The routes. Their attributes, doc comments and types make up the OpenAPI document.

mod article;
mod document;
mod page;
mod queue;
mod row;
mod upload;

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Desk;
use super::bench::About;
use super::guard::{self, Guard};
use super::problem::{self, Problem};

type AtDesk = State<Arc<Desk>>;

pub(super) fn all(desk: Desk, guard: Guard) -> anyhow::Result<Router> {
    let (api, described) = OpenApiRouter::<Arc<Desk>>::default()
        .routes(routes!(health))
        .routes(routes!(article::check))
        .routes(routes!(article::claims))
        .routes(routes!(article::other_panels))
        .routes(routes!(about))
        .routes(routes!(queue::list))
        .routes(routes!(upload::add_queue))
        .routes(routes!(queue::remove))
        .routes(routes!(queue::rows))
        .routes(routes!(queue::results))
        .routes(routes!(row::add))
        .routes(routes!(row::open))
        .routes(routes!(row::mark))
        .routes(routes!(queue::corrections_csv))
        .routes(routes!(queue::corrections_json_lines))
        .split_for_parts();
    let document = Bytes::from(document::complete(described).to_pretty_json()?);
    Ok(page::files::<Arc<Desk>>()
        .route("/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], document)))
        .merge(api)
        .layer(map_response(problem::as_json))
        .layer(from_fn_with_state(Arc::new(guard), guard::watch))
        .with_state(Arc::new(desk)))
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
    version: &'static str,
}

/// Whether the desk is up.
#[utoipa::path(get, path = "/health", security(), responses((status = 200, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

/// What this desk serves.
#[utoipa::path(get, path = "/api/desk", operation_id = "desk",
    responses((status = 200, body = About)))]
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
