//! The flags that send articles to a server.

use std::fmt;
use std::num::NonZero;
use std::time::Duration;

use anyhow::{Result, ensure};
use newsjury_agents::{Endpoint, EndpointOptions};

/// Marks a server's model in an identity. No URL is stored, so only the user's flag names a host.
pub(crate) const REMOTE: &str = "remote:";

/// It may hold a key, so it is neither printed nor checked by clap, which would quote it.
#[derive(Clone)]
struct Url(String);

impl From<String> for Url {
    fn from(url: String) -> Self {
        Self(url)
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Url(..)")
    }
}

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Server")]
pub(crate) struct EndpointArgs {
    /// An OpenAI-compatible server, such as http://localhost:8080/v1. --model is then its name for
    /// the model, and any key is read from NEWSJURY_API_KEY
    #[arg(long, value_name = "URL")]
    #[allow(rustdoc::bare_urls, reason = "this is the flag's help")]
    endpoint: Option<Url>,
    /// The requests under way at once [default: 4]
    #[arg(long, value_name = "N", requires = "endpoint", value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: Option<u16>,
    /// The most requests to send in a minute [default: no limit]
    #[arg(long, value_name = "N", requires = "endpoint")]
    requests_per_minute: Option<NonZero<u32>>,
    /// How long one request may take [default: 120]
    #[arg(long, value_name = "SECONDS", requires = "endpoint", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: Option<u64>,
    /// How often a failed request is sent again [default: 5]
    #[arg(long, value_name = "N", requires = "endpoint", value_parser = clap::value_parser!(u32).range(..=100))]
    retries: Option<u32>,
}

impl EndpointArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.endpoint.is_some()
    }

    /// `None` where the model is a local one.
    pub(super) fn connect(
        &self,
        model: Option<&str>,
        reads_log_probabilities: bool,
    ) -> Result<Option<Endpoint>> {
        let Some(Url(url)) = &self.endpoint else {
            ensure!(
                !model.is_some_and(|model| model.starts_with(REMOTE)),
                "the model {:?} is on a server; name that server with --endpoint",
                model.unwrap_or_default()
            );
            return Ok(None);
        };
        let mut options = EndpointOptions::default();
        options.concurrency =
            self.concurrency.map(usize::from).and_then(NonZero::new).unwrap_or(options.concurrency);
        options.requests_per_minute = self.requests_per_minute;
        options.timeout = self.timeout.map_or(options.timeout, Duration::from_secs);
        options.retries = self.retries.unwrap_or(options.retries);
        options.reads_log_probabilities = reads_log_probabilities;
        let model = model.map(|model| model.strip_prefix(REMOTE).unwrap_or(model));
        Ok(Some(Endpoint::connect(url, model, &options)?))
    }
}
