//! The desk's own finished checks, which join its archive and are given out as ClaimReview.

use axum::extract::{Path, State};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::archive::{self, OWN};
use super::row::shown;
use super::{AtDesk, checked_link, filled};
use crate::archive::{Choice, Delivery, is_link};
use crate::desk::Desk;
use crate::desk::accounts::Role;
use crate::desk::body::{Incoming, admit};
use crate::desk::caller::Caller;
use crate::desk::problem::Problem;
use crate::desk::store::{OpenRow, Row};

const MOST_CLAIM_CHARACTERS: usize = 1000;
const MOST_NAME_CHARACTERS: usize = 200;

#[derive(Deserialize, ToSchema)]
struct FinishedCheck {
    /// What was checked, in a sentence that stands by itself.
    claim: String,
    /// In words, such as `False` or `Misleading`.
    rating: String,
    /// The desk's organisation.
    publisher: String,
    /// Where the check is published.
    url: Option<String>,
    title: Option<String>,
}

impl FinishedCheck {
    /// See <https://schema.org/ClaimReview>. Notes and reviewers' names are the desk's own, and stay out.
    fn claim_review(self, row: &Row) -> Result<Value, Problem> {
        let needed = |what, text, most| {
            filled(what, Some(text), most)?.ok_or(Problem::bad_request(format!("give the {what}")))
        };
        let from = &row.provenance;
        let appearance = from.url.as_ref().filter(|url| is_link(url));
        let mut review = json!({
            "@context": "https://schema.org",
            "@type": "ClaimReview",
            "url": checked_link(self.url)?,
            "name": filled("title", self.title, MOST_NAME_CHARACTERS)?,
            "datePublished": chrono::Utc::now().date_naive().to_string(),
            "author": {
                "@type": "Organization",
                "name": needed("publisher", self.publisher, MOST_NAME_CHARACTERS)?,
            },
            "claimReviewed": needed("claim", self.claim, MOST_CLAIM_CHARACTERS)?,
            "reviewRating": {
                "@type": "Rating",
                "alternateName": needed("rating", self.rating, MOST_NAME_CHARACTERS)?,
            },
            "itemReviewed": appearance.map(|url| json!({
                "@type": "Claim",
                "appearance": [{ "@type": "CreativeWork", "url": url }],
            })),
        });
        review.as_object_mut().into_iter().for_each(|all| all.retain(|_, it| !it.is_null()));
        Ok(review)
    }
}

/// Takes the row's earlier check out of the archive, unless `successor` has taken its place.
fn retire(desk: &Desk, row: i64, successor: Option<&String>) -> Result<(), Problem> {
    if let Some(id) = desk.store.archive_id(row)?.filter(|id| Some(id) != successor) {
        let own = Choice { ids: vec![id], origin: Some(OWN.into()), publisher: None };
        archive::remove(desk, &own)?;
    }
    Ok(())
}

/// Record the desk's finished check of a row's claim, in place of any earlier one.
#[utoipa::path(put, path = "/api/rows/{row}/fact-check", operation_id = "putFactCheck",
    request_body = FinishedCheck, responses((status = 200, body = OpenRow)))]
pub(super) async fn put(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(row): Path<i64>,
    body: Incoming,
) -> Result<Json<OpenRow>, Problem> {
    caller.require(Role::Editor)?;
    archive::path(&desk)?;
    let form = r#"{"claim": "...", "rating": "...", "publisher": "..."}"#;
    let (seat, check) = (admit(&desk.seats)?, body.json::<FinishedCheck>(form).await?);
    let review =
        check.claim_review(&desk.on_disk(move |desk| shown(desk, row, false)).await?.row)?;
    let delivery = Delivery::of_claim_review(OWN, &review).map_err(Problem::bad_request)?;
    let id = delivery.fact_checks[0].id.clone();
    desk.clerk.ask(seat, move |bench| bench.add_fact_checks(&delivery)).await?;
    desk.on_disk(move |desk| {
        retire(desk, row, Some(&id))?;
        desk.store.put_fact_check(row, &id, &review)?;
        desk.clerk.rows_changed();
        shown(desk, row, false)
    })
    .await
}

/// Withdraw the desk's check of a row.
#[utoipa::path(delete, path = "/api/rows/{row}/fact-check", operation_id = "withdrawFactCheck",
    responses((status = 200, body = OpenRow)))]
pub(super) async fn withdraw(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
    Path(row): Path<i64>,
) -> Result<Json<OpenRow>, Problem> {
    caller.require(Role::Editor)?;
    desk.on_disk(move |desk| {
        retire(desk, row, None)?;
        desk.store.withdraw_fact_check(row)?;
        shown(desk, row, false)
    })
    .await
}

/// The desk's own checks, as a list of ClaimReview.
#[utoipa::path(get, path = "/api/fact-checks.json", operation_id = "claimReviews",
    responses((status = 200, body = Vec<BTreeMap<String, Value>>)))]
pub(super) async fn export(State(desk): AtDesk) -> Result<Json<Vec<Value>>, Problem> {
    desk.on_disk(|desk| Ok(Json(desk.store.claim_reviews()?))).await
}
