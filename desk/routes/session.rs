//! Signing in and out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AtDesk, Done};
use crate::desk::accounts::{Role, verifies};
use crate::desk::body::{Incoming, admit};
use crate::desk::caller::{Caller, checked_name};
use crate::desk::folded::folded;
use crate::desk::guard::bearer;
use crate::desk::problem::Problem;

const TRIES: u32 = 5;
const PAUSE: Duration = Duration::from_secs(60);

/// By name, the tries since the last success, and when the first of them was.
#[derive(Default)]
pub(super) struct Tries(HashMap<String, (u32, Instant)>);

impl Tries {
    /// A try counts before its password is checked, so that many at once gain nothing.
    fn admit(&mut self, name: &str) -> Result<(), Problem> {
        self.0.retain(|_, (_, first)| first.elapsed() < PAUSE);
        let (tries, _) = self.0.entry(folded(name)).or_insert((0, Instant::now()));
        *tries += 1;
        let message = "there were too many wrong passwords for this name; wait a minute";
        (*tries <= TRIES).then_some(()).ok_or(Problem::new(StatusCode::TOO_MANY_REQUESTS, message))
    }
}

#[derive(Deserialize, ToSchema)]
struct Login {
    name: String,
    #[schema(format = Password)]
    password: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Session {
    /// For `Authorization: Bearer`. It lasts 30 days.
    token: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Me {
    /// Null without an account.
    #[schema(required)]
    name: Option<String>,
    role: Role,
    /// The accounts that can be assigned a row.
    colleagues: Vec<String>,
}

/// Exchange an account's name and password for a token.
#[utoipa::path(post, path = "/api/login", security(), request_body = Login,
    responses((status = 200, body = Session)))]
pub(super) async fn login(
    State(desk): AtDesk,
    Extension(tries): Extension<Arc<Mutex<Tries>>>,
    body: Incoming,
) -> Result<Json<Session>, Problem> {
    let Login { name, password } = body.json(r#"{"name": "...", "password": "..."}"#).await?;
    let (name, turn) = (checked_name("account", &name)?, admit(&desk.logins)?);
    desk.on_disk(move |desk| {
        let _turn = turn;
        let tries = || tries.lock().unwrap_or_else(PoisonError::into_inner);
        tries().admit(&name)?;
        let hash = desk.store.accounts(|it| it.password_hash(&name))?;
        if !verifies(&password, hash.as_deref()) {
            return Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "the name or the password is wrong",
            ));
        }
        tries().0.remove(&folded(&name));
        Ok(Json(Session { token: desk.store.accounts(|it| it.issue_token(&name, None))? }))
    })
    .await
}

/// End the session whose token is sent.
#[utoipa::path(post, path = "/api/logout", responses((status = 200, body = Done)))]
pub(super) async fn logout(State(desk): AtDesk, headers: HeaderMap) -> Result<Json<Done>, Problem> {
    let token = bearer(&headers).unwrap_or_default().to_owned();
    desk.on_disk(move |desk| Ok(desk.store.accounts(|it| it.end_session(&token))?)).await?;
    Ok(Json(Done {}))
}

/// Who the caller is.
#[utoipa::path(get, path = "/api/me", responses((status = 200, body = Me)))]
pub(super) async fn me(
    State(desk): AtDesk,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Me>, Problem> {
    let accounts = desk.on_disk(|desk| Ok(desk.store.accounts(|it| it.all())?)).await?;
    let colleagues = accounts.into_iter().filter(|it| it.role >= Role::Reviewer).map(|it| it.name);
    Ok(Json(Me { name: caller.account, role: caller.role, colleagues: colleagues.collect() }))
}
