//! One article, answered as the commands' `--json` would.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use newsjury_agents::articles::Article;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa::openapi::schema::{ObjectBuilder, SchemaType, Type};

use super::AtDesk;
use crate::claims::Report;
use crate::desk::Desk;
use crate::desk::bench::Bench;
use crate::desk::body::{Incoming, admit};
use crate::desk::problem::Problem;
use crate::{Finding, Keyed};

#[derive(Deserialize, ToSchema)]
#[schema(as = Article, examples(json!({
    "title": "Bridge to close",
    "text": "The council said on Monday that the bridge will close for repairs."
})))]
pub(super) struct Sent {
    /// As it was written, since a float would round a long number.
    #[schema(schema_with = any_id)]
    id: Option<Box<RawValue>>,
    title: Option<String>,
    text: String,
}

fn any_id() -> ObjectBuilder {
    ObjectBuilder::new().schema_type(SchemaType::from_iter([
        Type::String,
        Type::Number,
        Type::Null,
    ]))
}

/// Its id is empty if it came with none.
pub(super) async fn read(body: Incoming) -> Result<Article, Problem> {
    let Sent { id, title, text } = body.json(r#"{"title": "...", "text": "..."}"#).await?;
    let mut article = Article::new(title.unwrap_or_default(), text);
    if let Some(written) = id {
        article.id = match serde_json::from_str(written.get()) {
            Ok(Value::String(id)) => id,
            Ok(Value::Number(_)) => written.get().to_owned(),
            _ => return Err(Problem::bad_request("an id is a string or a number")),
        };
    }
    Ok(article)
}

async fn answer<T: Send + 'static>(
    desk: &Desk,
    body: Incoming,
    work: fn(&mut Bench, Article) -> anyhow::Result<T>,
) -> Result<Json<T>, Problem> {
    let seat = admit(&desk.seats)?;
    let mut article = read(body).await?;
    if article.id.is_empty() {
        // As for the one row of a file.
        article.id = "1".into();
    }
    Ok(Json(desk.clerk.ask(seat, move |bench| work(bench, article)).await?))
}

/// The verdict on one article, with scores and evidence.
#[utoipa::path(post, path = "/api/check", request_body = Sent,
    responses((status = 200, body = Finding)))]
pub(super) async fn check(State(desk): AtDesk, body: Incoming) -> Result<Json<Finding>, Problem> {
    answer(&desk, body, Bench::check).await
}

/// One article's claims, and its verdict as a whole.
#[utoipa::path(post, path = "/api/claims", request_body = Sent,
    responses((status = 200, body = Report)))]
pub(super) async fn claims(State(desk): AtDesk, body: Incoming) -> Result<Json<Report>, Problem> {
    match &desk.about.claims_error {
        Some(reason) => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, reason)),
        None => answer(&desk, body, Bench::claims).await,
    }
}

/// The other panels' findings on one article, by panel.
#[utoipa::path(post, path = "/api/panels", operation_id = "otherPanels", request_body = Sent,
    responses((status = 200, body = BTreeMap<String, Finding>)))]
pub(super) async fn other_panels(
    State(desk): AtDesk,
    body: Incoming,
) -> Result<Json<Keyed<Finding>>, Problem> {
    answer(&desk, body, Bench::other_panels).await
}
