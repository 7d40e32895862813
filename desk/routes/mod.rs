//! The routes. Their attributes, doc comments and types make up the OpenAPI document.

mod archive;
mod article;
mod document;
mod download;
mod fact_check;
mod listing;
mod page;
mod queue;
mod row;
mod session;
mod upload;
mod watch;

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Desk;
use super::bench::About;
use super::guard::{self, Guard};
use super::problem::{self, Problem};
use crate::archive::is_link;

const MOST_LINK_CHARACTERS: usize = 2000;

type AtDesk = State<Arc<Desk>>;

pub(super) fn all(desk: &Arc<Desk>, guard: Guard) -> anyhow::Result<Router> {
    let (api, described) = OpenApiRouter::<Arc<Desk>>::default()
        .routes(routes!(health))
        .routes(routes!(article::check))
        .routes(routes!(article::claims))
        .routes(routes!(article::other_panels))
        .routes(routes!(article::fetch))
        .routes(routes!(about))
        .routes(routes!(session::login))
        .routes(routes!(session::logout))
        .routes(routes!(session::me))
        .routes(routes!(queue::list))
        .routes(routes!(upload::add_queue))
        .routes(routes!(upload::preview))
        .routes(routes!(queue::set_removed))
        .routes(routes!(queue::erase))
        .routes(routes!(listing::all_rows))
        .routes(routes!(listing::rows))
        .routes(routes!(listing::chart))
        .routes(routes!(download::list))
        .routes(routes!(download::results))
        .routes(routes!(row::add))
        .routes(routes!(row::find))
        .routes(routes!(row::open))
        .routes(routes!(row::mark))
        .routes(routes!(row::assign))
        .routes(routes!(download::corrections_csv))
        .routes(routes!(download::corrections_json_lines))
        .routes(routes!(watch::add))
        .routes(routes!(watch::check))
        .routes(routes!(watch::stop))
        .routes(routes!(archive::holdings))
        .routes(routes!(archive::load))
        .routes(routes!(archive::remove_origin))
        .routes(routes!(archive::search))
        .routes(routes!(fact_check::put))
        .routes(routes!(fact_check::withdraw))
        .routes(routes!(fact_check::export))
        .split_for_parts();
    let document = Bytes::from(document::complete(described).to_pretty_json()?);
    Ok(page::files::<Arc<Desk>>()
        .route("/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], document)))
        .merge(api)
        .layer(Extension(Arc::<archive::Loader>::default()))
        .layer(Extension(Arc::<Mutex<session::Tries>>::default()))
        .layer(map_response(problem::as_json))
        .layer(from_fn_with_state((Arc::new(guard), Arc::clone(desk)), guard::watch))
        .with_state(Arc::clone(desk)))
}

/// An answer that has nothing to say.
#[derive(Serialize, ToSchema)]
struct Done {}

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

/// `None` for one that is blank.
fn filled(what: &str, text: Option<String>, most: usize) -> Result<Option<String>, Problem> {
    match text.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
        Some(text) if text.chars().count() > most => {
            Err(Problem::bad_request(format!("the {what} has over {most} characters")))
        }
        text => Ok(text.map(String::from)),
    }
}

/// No other scheme passes, since a page makes a link of it.
fn checked_link(link: Option<String>) -> Result<Option<String>, Problem> {
    match filled("link", link, MOST_LINK_CHARACTERS)? {
        Some(link) if !is_link(&link) || link.contains(char::is_control) => {
            Err(Problem::bad_request("a link starts with https:// or http://"))
        }
        link => Ok(link),
    }
}
