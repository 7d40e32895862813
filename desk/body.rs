//! A request's body, within a size and a time.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{BodyDataStream, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::problem::Problem;

#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub megabytes: u64,
    pub seconds: u64,
}

const JSON: Limit = Limit { megabytes: 1, seconds: 30 };
const DRAIN_TIME: Duration = Duration::from_secs(5);

/// What is left unread when it is dropped is read and thrown away. Closing on a client that is
/// still sending would reset the connection, and it would never see the refusal.
pub(super) struct Incoming {
    unread: Option<BodyDataStream>,
    declared_bytes: u64,
    /// Such a client sends nothing until it is asked to.
    is_held_back: bool,
}

impl<S: Sync> FromRequest<S> for Incoming {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        Ok(Self::of(request))
    }
}

impl Incoming {
    pub(super) fn of(request: Request) -> Self {
        let is_held_back = request.headers().contains_key(header::EXPECT);
        let declared_bytes = request.body().size_hint().lower();
        Self { unread: Some(request.into_body().into_data_stream()), declared_bytes, is_held_back }
    }

    pub(super) async fn copy_to(
        mut self,
        sink: &mut (impl AsyncWrite + Unpin),
        limit: Limit,
    ) -> Result<(), Problem> {
        let within_limit = |bytes: u64| match bytes <= limit.megabytes * 1_000_000 {
            true => Ok(()),
            false => Err(Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the request is larger than the limit of {} MB", limit.megabytes),
            )),
        };
        within_limit(self.declared_bytes)?;
        self.is_held_back = false;
        let copy = async {
            let mut bytes = 0;
            while let Some(stream) = &mut self.unread {
                match stream.next().await.transpose().map_err(Problem::bad_request)? {
                    None => self.unread = None,
                    Some(chunk) => {
                        bytes += chunk.len() as u64;
                        within_limit(bytes)?;
                        sink.write_all(&chunk).await?;
                    }
                }
            }
            Ok(sink.flush().await?)
        };
        timeout(Duration::from_secs(limit.seconds), copy).await.unwrap_or_else(|_| {
            let message = format!("the request took over {} seconds to arrive", limit.seconds);
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, message))
        })
    }

    /// `form` shows what is expected.
    pub(super) async fn json<T: DeserializeOwned>(self, form: &str) -> Result<T, Problem> {
        let mut bytes = Vec::new();
        self.copy_to(&mut bytes, JSON).await?;
        // As a map first, or serde would take a list for the fields in their order.
        serde_json::from_slice::<serde_json::Map<_, _>>(&bytes)
            .and_then(|_| serde_json::from_slice(&bytes))
            .map_err(|error| Problem::bad_request(format!("send {form} as JSON: {error}")))
    }
}

impl Drop for Incoming {
    fn drop(&mut self) {
        if let Some(rest) = self.unread.take().filter(|_| !self.is_held_back) {
            let drain = rest.take_while(|chunk| std::future::ready(chunk.is_ok())).count();
            tokio::spawn(timeout(DRAIN_TIME, drain));
        }
    }
}

/// Taken before the body is read, so that memory is bounded too.
pub(super) fn admit(places: &Arc<Semaphore>) -> Result<OwnedSemaphorePermit, Problem> {
    Arc::clone(places).try_acquire_owned().map_err(|_| {
        Problem::new(
            StatusCode::TOO_MANY_REQUESTS,
            "too many requests are waiting; try again shortly",
        )
    })
}
