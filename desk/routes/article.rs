//! One article, answered as the commands' `--json` would.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use newsjury_agents::articles::{Article, Input, InputFile};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa::openapi::schema::{ObjectBuilder, SchemaType, Type};

use super::{AtDesk, checked_link};
use crate::claims::Report;
use crate::desk::Desk;
use crate::desk::accounts::Role;
use crate::desk::bench::Bench;
use crate::desk::body::{Incoming, admit};
use crate::desk::caller::Caller;
use crate::desk::problem::Problem;
use crate::newsroom::finding::ProvenanceSchema;
use crate::newsroom::printable::one_line;
use crate::{Finding, Keyed, Provenance};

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
    /// Where and when it appeared. These never feed a score.
    #[schema(value_type = Option<String>)]
    url: Option<Value>,
    #[schema(value_type = Option<String>)]
    source: Option<Value>,
    #[schema(value_type = Option<String>)]
    date: Option<Value>,
}

#[derive(Deserialize, ToSchema)]
struct Link {
    url: String,
}

/// A page's article, in the form that the other routes take.
#[derive(Serialize, ToSchema)]
pub(super) struct Fetched {
    title: String,
    text: String,
    #[serde(flatten)]
    #[schema(value_type = ProvenanceSchema)]
    provenance: Provenance,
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
    let Sent { id, title, text, url, source, date } =
        body.json(r#"{"title": "...", "text": "..."}"#).await?;
    let mut article = Article::new(title.unwrap_or_default(), text);
    // Services' articles have these keys in all shapes, and are not refused for it.
    let words = |it: Option<Value>| it?.as_str().map(String::from);
    let short = |it| Some(one_line(&words(it)?)).filter(|it| !it.is_empty());
    let url = checked_link(words(url)).unwrap_or_default();
    article.provenance = Provenance { url, source: short(source), date: short(date) };
    if let Some(written) = id {
        article.id = match serde_json::from_str(written.get()) {
            Ok(Value::String(id)) => id,
            Ok(Value::Number(_)) => written.get().to_owned(),
            _ => return Err(Problem::bad_request("an id is a string or a number")),
        };
    }
    Ok(article)
}

pub(super) async fn answer<T: Send + 'static>(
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

/// Fetch the article that a link leads to. Nothing is stored.
#[utoipa::path(post, path = "/api/fetch", request_body = Link,
    responses((status = 200, body = Fetched)))]
pub(super) async fn fetch(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    body: Incoming,
) -> Result<Json<Fetched>, Problem> {
    caller.require(Role::Reviewer)?;
    let turn = admit(&desk.uploads)?;
    let Link { url } = body.json(r#"{"url": "https://..."}"#).await?;
    desk.on_disk(move |desk| {
        let (_turn, mut options) = (turn, desk.read_options());
        (options.limit, options.keep) = (Some(2), Vec::new());
        let input =
            Input::open(&[InputFile::link(url.trim())], &options).map_err(Problem::bad_request)?;
        let mut articles = input.articles().collect::<Result<Vec<_>, _>>()?;
        match articles.pop().filter(|_| articles.is_empty()) {
            None => {
                Err(Problem::bad_request("the link leads to many articles; watch it as a feed"))
            }
            Some(Article { unread: Some(why), .. }) => Err(Problem::bad_request(why)),
            Some(Article { title, text, provenance, .. }) => {
                Ok(Json(Fetched { title, text, provenance }))
            }
        }
    })
    .await
}
