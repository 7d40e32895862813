//! HTTP with retries. All that leaves this file about a failure is fit to print.

use std::error::Error as _;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use reqwest::header::{AUTHORIZATION, DATE, RETRY_AFTER};
use reqwest::{Response, StatusCode, redirect};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::EndpointOptions;
use super::address::{Address, KEY_VARIABLE};
use super::pacing::{self, Pacer};
use crate::error::{Error, Result};

const MAX_RESPONSE_MIB: usize = 16;
const MAX_QUOTED_CHARACTERS: usize = 300;
/// For what needs no model: connecting, and listing the models.
const SHORT_TIMEOUT: Duration = Duration::from_secs(10);
/// A longer wait is a daily quota, and the run is better resumed later.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const NOTICEABLE_WAIT: Duration = Duration::from_secs(5);
/// Being told to slow down is no failure. With these the backoff outlasts a limit per minute.
const EXTRA_THROTTLED_RETRIES: u32 = 6;

/// Why a request has no response.
pub(super) enum Fault {
    /// No other request would fare better.
    Fatal(String),
    /// The server will not take this request.
    Refused(String),
    /// The retries are spent.
    Failed(String),
}

/// Why one try has none.
enum Setback {
    Final(Fault),
    Unreachable(String),
    Stalled,
    Throttled(String, Option<Duration>),
    Passing(String, Option<Duration>),
}

pub(super) struct Client {
    pub address: Address,
    pub options: EndpointOptions,
    http: reqwest::Client,
    pacer: Pacer,
    has_answered: AtomicBool,
}

/// Runs requests to their end. Dropping a future cancels its request, so one fault stops them all.
pub(super) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());
    let unavailable = |error| Error::Remote(format!("cannot start networking: {error}"));
    RUNTIME.as_ref().map_err(unavailable)?.block_on(work)
}

impl Client {
    pub fn new(address: Address, options: &EndpointOptions) -> Result<Self> {
        crate::tls::choose_cryptography();
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("newsjury/", env!("CARGO_PKG_VERSION")))
            .default_headers(
                address.authorization.iter().map(|key| (AUTHORIZATION, key.clone())).collect(),
            )
            .redirect(redirect::Policy::none())
            .connect_timeout(SHORT_TIMEOUT);
        if address.is_loopback() {
            http = http.no_proxy();
        }
        let unusable = |error| Error::Remote(format!("cannot start networking: {}", cause(error)));
        Ok(Self {
            http: http.build().map_err(unusable)?,
            address,
            options: options.clone(),
            pacer: Pacer::new(options.requests_per_minute),
            has_answered: AtomicBool::new(false),
        })
    }

    /// The error that ends a run on this fault.
    pub fn stop(&self, fault: Fault) -> Error {
        let (Fault::Fatal(reason) | Fault::Refused(reason) | Fault::Failed(reason)) = fault;
        Error::Remote(format!("cannot use the server at {}: {reason}", self.address.origin()))
    }

    /// Posts `body`, or gets the route if there is none.
    pub async fn send<T: DeserializeOwned>(
        &self,
        route: &str,
        body: Option<&Value>,
    ) -> Result<T, Fault> {
        let (mut failures, mut throttles) = (0, 0);
        loop {
            if body.is_some() {
                self.pacer.wait_for_turn().await;
            }
            let setback = match self.try_once(route, body).await {
                Ok(response) => return Ok(response),
                Err(setback) => setback,
            };
            let backoff = pacing::backoff(failures + throttles);
            let retries = self.options.retries;
            let (reason, asked) = match setback {
                Setback::Final(fault) => return Err(fault),
                Setback::Throttled(reason, _)
                    if throttles >= retries.saturating_add(EXTRA_THROTTLED_RETRIES) =>
                {
                    return Err(Fault::Fatal(format!("{reason}. Try --requests-per-minute")));
                }
                Setback::Throttled(reason, asked) => {
                    throttles += 1;
                    (reason, asked.or(Some(backoff)))
                }
                Setback::Unreachable(reason)
                    if failures >= retries || !self.has_answered.load(Relaxed) =>
                {
                    return Err(Fault::Fatal(reason));
                }
                Setback::Stalled if !self.is_alive().await => {
                    return Err(Fault::Fatal("it takes connections and does not respond".into()));
                }
                passing => {
                    let (reason, asked) = match passing {
                        Setback::Passing(reason, asked) => (reason, asked),
                        Setback::Unreachable(reason) => (reason, None),
                        _ => ("no response in time; --timeout allows more".into(), None),
                    };
                    if failures >= retries {
                        return Err(Fault::Failed(reason));
                    }
                    failures += 1;
                    (reason, asked)
                }
            };
            self.wait(&reason, asked, backoff).await?;
        }
    }

    async fn wait(
        &self,
        reason: &str,
        asked: Option<Duration>,
        backoff: Duration,
    ) -> Result<(), Fault> {
        if let Some(asked) = asked {
            if asked > LONGEST_WAIT {
                return Err(Fault::Fatal(format!(
                    "{reason}. It asks for a wait of {} s; run this again then, and it resumes",
                    asked.as_secs()
                )));
            }
            self.pacer.hold(asked);
        }
        let wait = asked.map_or(backoff, |asked| asked + pacing::backoff(0));
        if wait >= NOTICEABLE_WAIT {
            tracing::info!("Waiting {} s for the server ({reason}).", wait.as_secs());
        }
        tokio::time::sleep(wait).await;
        Ok(())
    }

    /// Tells a slow model from a frozen server, which would cost every retry its whole time-out.
    async fn is_alive(&self) -> bool {
        for _ in 0..2 {
            let listed = self.try_once::<IgnoredAny>("models", None).await;
            if !matches!(listed, Err(Setback::Stalled | Setback::Unreachable(_))) {
                return true;
            }
        }
        false
    }

    async fn try_once<T: DeserializeOwned>(
        &self,
        route: &str,
        body: Option<&Value>,
    ) -> Result<T, Setback> {
        let (url, timeout) = (self.address.route(route), self.options.timeout);
        let request = match body {
            Some(body) => self.http.post(url).json(body).timeout(timeout),
            None if self.has_answered.load(Relaxed) => self.http.get(url).timeout(SHORT_TIMEOUT),
            None => self.http.get(url).timeout(timeout.min(SHORT_TIMEOUT)),
        };
        let mut response = request.send().await.map_err(|error| self.lost(error))?;
        self.has_answered.store(true, Relaxed);
        let body = self.body(&mut response).await;
        if !response.status().is_success() {
            return Err(self.rejection(&response, &body.unwrap_or_default()));
        }
        // The parser's own message would quote the body.
        let foreign = "its response is not the JSON of an OpenAI-compatible API";
        serde_json::from_slice(&body?).map_err(|_| Setback::Passing(foreign.into(), None))
    }

    async fn body(&self, response: &mut Response) -> Result<Vec<u8>, Setback> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.lost(error))? {
            if body.len() + chunk.len() > MAX_RESPONSE_MIB << 20 {
                let reason = format!("its response is over {MAX_RESPONSE_MIB} MiB");
                return Err(Setback::Passing(reason, None));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    fn lost(&self, error: reqwest::Error) -> Setback {
        let (is_connect, is_timeout) = (error.is_connect(), error.is_timeout());
        let cause = self.address.scrub(&cause(error));
        match (is_connect, is_timeout) {
            (true, _) => Setback::Unreachable(format!("no connection: {cause}")),
            (_, true) => Setback::Stalled,
            _ => Setback::Passing(format!("the connection broke: {cause}"), None),
        }
    }

    fn rejection(&self, response: &Response, body: &[u8]) -> Setback {
        let status = response.status();
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let said = self.quote(status, &body);
        let header = |name| response.headers().get(name)?.to_str().ok();
        // A date counts from the server's clock, which may differ from ours.
        let now = header(DATE).and_then(|date| httpdate::parse_http_date(date).ok());
        let asked = header(RETRY_AFTER)
            .and_then(|wait| pacing::retry_after(wait, now.unwrap_or_else(SystemTime::now)));
        let key_advice = match self.address.authorization {
            Some(_) => format!("HTTP {status}. Check the key in {KEY_VARIABLE}"),
            None => format!("HTTP {status}. Put its key in {KEY_VARIABLE}"),
        };
        Setback::Final(match status.as_u16() {
            300..=399 => Fault::Fatal(format!(
                "HTTP {status}. Redirects are not followed; give the final URL as the endpoint"
            )),
            // What a server says of a key is not repeated.
            401 => Fault::Fatal(key_advice),
            403 => Fault::Refused(key_advice),
            404 | 405 | 501 => Fault::Refused(format!(
                "{said}. Check the model's name, and the URL, which usually ends in /v1"
            )),
            429 if body["error"]["code"] == "insufficient_quota" => Fault::Fatal(said),
            429 => return Setback::Throttled(said, asked),
            408 | 409 | 500.. => return Setback::Passing(said, asked),
            _ => Fault::Refused(said),
        })
    }

    fn quote(&self, status: StatusCode, body: &Value) -> String {
        let body = body.get(0).unwrap_or(body);
        let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let Some(said) = places.into_iter().find_map(Value::as_str) else {
            return format!("HTTP {status}");
        };
        let start = |text: &str, count| text.chars().take(count).collect::<String>();
        // With room to spare, so that the cut leaves no stub of a secret.
        let said = self.address.scrub(&start(said, 10 * MAX_QUOTED_CHARACTERS));
        format!(
            "HTTP {status}: {}",
            start(&said, MAX_QUOTED_CHARACTERS).trim_end_matches(['.', ' '])
        )
    }
}

/// The innermost cause, which says the most, and never has the URL.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    innermost.map_or_else(|| error.to_string(), ToString::to_string)
}
