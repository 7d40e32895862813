//! The flags that send articles to a server.

use std::num::NonZero;
use std::time::Duration;

use crate::{EndpointOptions, Server};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Server")]
pub(crate) struct EndpointArgs {
    /// An OpenAI-compatible server, such as http://localhost:8080/v1. --model is then its name for
    /// the model, and any key is read from NEWSJURY_API_KEY
    #[arg(long, value_name = "URL")]
    #[allow(rustdoc::bare_urls, reason = "this is the flag's help")]
    // It may hold a key, so clap, which would quote it, does not check it.
    endpoint: Option<String>,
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
    pub(crate) fn server(&self) -> Option<Server> {
        let mut options = EndpointOptions::default();
        options.concurrency =
            self.concurrency.map(usize::from).and_then(NonZero::new).unwrap_or(options.concurrency);
        options.requests_per_minute = self.requests_per_minute;
        options.timeout = self.timeout.map_or(options.timeout, Duration::from_secs);
        options.retries = self.retries.unwrap_or(options.retries);
        Some(Server { url: self.endpoint.clone()?, options })
    }
}
