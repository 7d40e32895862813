//! Models on a server with OpenAI's chat API.

mod address;
mod asker;
mod client;
mod listing;
mod ollama;
mod pacing;
mod questions;
mod reply;
mod request;
mod server;
mod signature;
mod text;

use std::fmt;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use self::address::{Address, KEY_VARIABLE};
use self::asker::{Asker, Job};
use self::client::{Client, block_on};
use self::server::Server;
use crate::abilities::{Answers, Backend, Generation, Reader, Scale, Writer};
use crate::error::{Error, Result};
use crate::prompt::{Brief, Questions, Text};

/// How a server is used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndpointOptions {
    /// The requests under way at once. By default 4.
    pub concurrency: NonZero<usize>,
    /// Retries count too. By default there is no limit.
    pub requests_per_minute: Option<NonZero<u32>>,
    /// For one request, to the end of its response. By default 120 seconds.
    pub timeout: Duration,
    /// How often a failed request is sent again. By default 5.
    pub retries: u32,
    /// Whether [digits](Scale::Digits) are read from log-probabilities where the server has them,
    /// as by default.
    pub reads_log_probabilities: bool,
}

impl Default for EndpointOptions {
    fn default() -> Self {
        Self {
            concurrency: const { NonZero::new(4).unwrap() },
            requests_per_minute: None,
            timeout: Duration::from_secs(120),
            retries: 5,
            reads_log_probabilities: true,
        }
    }
}

/// A model on a server. Clones share their connections and their limit of requests per minute.
///
/// All that uses one blocks, so async code must call it from a blocking thread.
#[derive(Clone)]
pub struct Endpoint {
    server: Arc<Server>,
    name: String,
    fingerprint: String,
}

impl Endpoint {
    /// `url` is the API's base, such as `http://localhost:8080/v1`. `model` may be left out where
    /// the server lists exactly one. Any key is taken from `NEWSJURY_API_KEY`.
    pub fn connect(url: &str, model: Option<&str>, options: &EndpointOptions) -> Result<Self> {
        let key = std::env::var_os(KEY_VARIABLE).map(|key| key.to_string_lossy().into_owned());
        let address = Address::new(url, key.as_deref()).map_err(Error::Remote)?;
        if address.exposes_secret() {
            let origin = address.origin();
            tracing::warn!("the key goes to {origin} unencrypted; use https if the server has it");
        }
        let server = block_on(Server::meet(Client::new(address, options)?, model))?;
        let name = match model {
            Some(name) if name == server.model.name => name.to_owned(),
            _ => server.client.address.scrub(&server.model.name),
        };
        let is_prefilled = server.digits.is_some_and(|style| style.is_prefilled);
        let parts =
            json!([server.model.name, server.model.size, is_prefilled, server.counts_tokens]);
        let thinking = if server.dialect().forbids_thinking { " without thinking" } else { "" };
        let fingerprint = crate::fingerprint(format!("{parts}{thinking}").as_bytes());
        Ok(Self { server: Arc::new(server), name, fingerprint })
    }

    /// The model's name on the server.
    pub fn model_name(&self) -> &str {
        &self.name
    }

    /// Sixteen hex digits for the model's name and the way it is prompted. The URL is no part of
    /// them, nor are the weights: the cache tells those apart by the model's answers.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Whether [digits](Scale::Digits) are read from log-probabilities. If not, the model writes
    /// one digit, and its scores are on another scale.
    pub fn reads_log_probabilities(&self) -> bool {
        self.server.digits.is_some()
    }
}

impl Backend for Endpoint {}

impl Answers for Endpoint {
    fn gives_probabilities(&self) -> bool {
        self.reads_log_probabilities()
    }

    fn answers(&self, asked: Questions, scale: Scale, _: NonZero<usize>) -> Box<dyn Reader> {
        let question = |script| match scale {
            Scale::Digits => questions::digits(script, self.server.digits),
            Scale::Hundredths => questions::written_score(script),
        };
        let questions: Vec<_> = asked.scripts.into_iter().map(question).collect();
        let max_tokens = asked.max_tokens.unwrap_or(usize::MAX);
        Box::new(Asker::new(self, move |text: &Text| Job {
            text,
            questions: questions.clone(),
            max_tokens,
        }))
    }
}

impl Generation for Endpoint {
    fn writer(&self, _: NonZero<usize>) -> Box<Writer> {
        Box::new(Asker::new(self, |(text, brief): &(Text, Brief)| Job {
            text,
            questions: vec![questions::shaped(brief)],
            max_tokens: brief.max_tokens,
        }))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Endpoint"))
            .field("origin", &self.server.client.address.origin())
            .field("model", &self.name)
            .finish_non_exhaustive()
    }
}
