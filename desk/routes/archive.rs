//! The archive of fact-checks: what it holds, loading it, and searching it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use utoipa::{IntoParams, ToSchema};

use super::article::{self, Sent};
use super::upload::{WholeFile, file_name, spool};
use super::{AtDesk, Done, checked_link};
use crate::archive::{Archive, Candidate, Choice, Delivery};
use crate::desk::accounts::Role;
use crate::desk::body::{Incoming, admit};
use crate::desk::caller::Caller;
use crate::desk::problem::Problem;
use crate::desk::{Bench, Desk};

/// The origin of the desk's own checks.
pub(super) const OWN: &str = "this desk";
/// A single check waits for one such step.
const FACT_CHECKS_A_STEP: usize = 64;

#[derive(Serialize, ToSchema)]
pub(super) struct Holdings {
    origins: Vec<Origin>,
    /// The last load since the desk started.
    #[schema(required)]
    load: Option<Load>,
}

/// A file or a link that fact-checks came from.
#[derive(Serialize, ToSchema)]
struct Origin {
    name: String,
    fact_checks: usize,
}

#[derive(Clone, Default, Serialize, ToSchema)]
pub(super) struct Load {
    origin: String,
    total: usize,
    done: usize,
    /// The records that hold no claim in words.
    unusable: usize,
    /// Why it stopped. Loading the same again resumes.
    #[schema(required)]
    error: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Source {
    /// The name of the file that is the request's body.
    name: Option<String>,
    /// A link to fetch, in place of the body.
    url: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Removal {
    origin: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Nearest {
    /// The five nearest, matched or not.
    matches: Vec<Candidate>,
}

pub(super) fn path(desk: &Desk) -> Result<&Path, Problem> {
    let none = || Problem::new(StatusCode::SERVICE_UNAVAILABLE, "this panel cites no fact-checks");
    desk.about.archive.as_deref().ok_or_else(none)
}

pub(super) fn remove(desk: &Desk, choice: &Choice) -> Result<usize, Problem> {
    let path = path(desk)?;
    let removed = if path.exists() { Archive::open(path)?.remove(choice)? } else { 0 };
    desk.clerk.rows_changed();
    Ok(removed)
}

/// The last load. Only one runs at a time.
pub(super) struct Loader {
    turn: Arc<Semaphore>,
    last: Mutex<Option<Load>>,
}

impl Default for Loader {
    fn default() -> Self {
        Self { turn: Arc::new(Semaphore::new(1)), last: Mutex::default() }
    }
}

impl Loader {
    fn last(&self) -> MutexGuard<'_, Option<Load>> {
        self.last.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What the archive holds, and how a load is getting on.
#[utoipa::path(get, path = "/api/archive", operation_id = "archive",
    responses((status = 200, body = Holdings)))]
pub(super) async fn holdings(
    State(desk): AtDesk,
    Extension(loader): Extension<Arc<Loader>>,
) -> Result<Json<Holdings>, Problem> {
    desk.on_disk(move |desk| {
        let (path, load) = (path(desk)?, loader.last().clone());
        let origins = if path.exists() { Archive::open(path)?.origins()? } else { Vec::new() };
        let origins = origins.into_iter().map(|(name, fact_checks)| Origin { name, fact_checks });
        Ok(Json(Holdings { origins: origins.collect(), load }))
    })
    .await
}

/// Start to add the fact-checks of a file or a link, as `newsjury archive add` does.
#[utoipa::path(post, path = "/api/archive", operation_id = "loadArchive", params(Source),
    request_body(content = inline(WholeFile), content_type = "application/octet-stream"),
    responses((status = 202, body = Load)))]
pub(super) async fn load(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Extension(loader): Extension<Arc<Loader>>,
    Query(Source { name, url }): Query<Source>,
    body: Incoming,
) -> Result<(StatusCode, Json<Load>), Problem> {
    caller.require(Role::Editor)?;
    path(&desk)?;
    let busy = |_| Problem::new(StatusCode::CONFLICT, "another load is under way; wait for it");
    let (turn, options) = (admit(&loader.turn).map_err(busy)?, desk.read_options());
    let delivery = match checked_link(url)? {
        Some(url) => desk.on_disk(move |_| Ok(Delivery::fetch(&url, &options))).await?,
        None => {
            let name = file_name(&name.unwrap_or_default())?;
            let file = spool(&name, body).await?;
            desk.on_disk(move |_| Ok(Delivery::of_file(&name, &file, &options))).await?
        }
    };
    let delivery = delivery.map_err(Problem::bad_request)?;
    let (origin, total) = (delivery.origin.clone(), delivery.fact_checks.len());
    let load = Load { origin, total, unusable: delivery.unusable, ..Load::default() };
    *loader.last() = Some(load.clone());
    tokio::spawn(async move {
        let error =
            add_in_steps(&desk, &loader, delivery).await.err().map(|error| format!("{error:#}"));
        loader.last().iter_mut().for_each(|load| load.error.clone_from(&error));
        drop(turn);
        desk.clerk.rows_changed();
    });
    Ok((StatusCode::ACCEPTED, Json(load)))
}

async fn add_in_steps(desk: &Desk, loader: &Loader, delivery: Delivery) -> anyhow::Result<()> {
    for step in delivery.fact_checks.chunks(FACT_CHECKS_A_STEP) {
        let part =
            Delivery { origin: delivery.origin.clone(), fact_checks: step.to_vec(), ..delivery };
        let seat = Arc::clone(&desk.seats).acquire_owned().await?;
        desk.clerk.ask(seat, move |bench| bench.add_fact_checks(&part)).await?;
        loader.last().iter_mut().for_each(|load| load.done += step.len());
    }
    Ok(())
}

/// Remove the fact-checks that came from one file or link.
#[utoipa::path(delete, path = "/api/archive", operation_id = "removeFromArchive", params(Removal),
    responses((status = 200, body = Done)))]
pub(super) async fn remove_origin(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Query(Removal { origin }): Query<Removal>,
) -> Result<Json<Done>, Problem> {
    caller.require(Role::Editor)?;
    if origin == OWN {
        return Err(Problem::bad_request("the desk's own checks are withdrawn one at a time"));
    }
    let choice = Choice { origin: Some(origin), ..Choice::default() };
    match desk.on_disk(move |desk| remove(desk, &choice)).await? {
        0 => Err(Problem::not_found("origin")),
        _ => Ok(Json(Done {})),
    }
}

/// The fact-checks that are nearest to a claim or an article.
#[utoipa::path(post, path = "/api/archive/search", operation_id = "searchArchive",
    request_body = Sent, responses((status = 200, body = Nearest)))]
pub(super) async fn search(State(desk): AtDesk, body: Incoming) -> Result<Json<Nearest>, Problem> {
    path(&desk)?;
    let search = |bench: &mut Bench, claim| Ok(Nearest { matches: bench.search(&claim)? });
    article::answer(&desk, body, search).await
}
