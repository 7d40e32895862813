//! Fetches links, within a size and a time, and at a polite rate.

mod address;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::error::Error;
use std::io::{Read, Write};
use std::iter::successors;
use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, Response};
use reqwest::{Url, header, redirect};

use self::address::{Private, PublicOnly, is_public, literal};
use super::handle::{Handle, cannot_copy};
use crate::error::{ReadError, Result};
use crate::lines::MAX_ROW_BYTES;

/// For a feed or a table. A page may be no larger than any other article.
pub(super) const MAX_DOWNLOAD_BYTES: u64 = 250_000_000;
const MAX_REDIRECTS: usize = 10;
/// The longest silence. A download may also take this long, and a second more for each [`MIN_RATE`].
const PATIENCE: Duration = Duration::from_secs(20);
const MIN_RATE: u64 = 100_000;
const PAUSE_FOR_A_HOST: Duration = Duration::from_secs(1);

/// What a server said of the bytes that it sent.
#[derive(Clone, Debug)]
pub(super) struct Served {
    /// After any redirects.
    pub(super) url: Url,
    /// In lower case.
    pub(super) content_type: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Route {
    /// Through the system's proxy, if there is one.
    Anywhere,
    ThisMachine,
    /// Past any proxy, since there is no telling what a proxy connects to.
    PublicOnly,
}

pub(super) struct Fetcher {
    allows_private: bool,
    pub(super) patience: Duration,
    clients: HashMap<Route, Client>,
    last_visits: HashMap<String, Instant>,
}

/// The path as a link, if it is meant as one.
pub(super) fn as_link(path: &Path) -> Option<&str> {
    path.to_str().filter(|path| is_link(path))
}

pub(super) fn is_link(text: &str) -> bool {
    let starts_with = |it: &str| text.get(..it.len()).is_some_and(|s| s.eq_ignore_ascii_case(it));
    starts_with("http://") || starts_with("https://")
}

/// The link without a password, for messages and outputs.
pub(super) fn shown(link: &str) -> String {
    match link.contains('@').then(|| Url::parse(link)) {
        Some(Ok(mut url)) if url.password().is_some() || !url.username().is_empty() => {
            let _ = (url.set_password(None), url.set_username(""));
            url.into()
        }
        _ => link.to_owned(),
    }
}

impl Fetcher {
    pub(super) fn new(allows_private: bool) -> Self {
        let (clients, last_visits) = Default::default();
        Self { allows_private, patience: PATIENCE, clients, last_visits }
    }

    /// Into a temporary file. `is_named` says that the user typed the link, and so may mean a
    /// private address by it. That never holds for where it redirects to.
    pub(super) fn fetch(
        &mut self,
        link: &str,
        is_named: bool,
        max_bytes: u64,
    ) -> Result<(Handle, Served)> {
        let mut url = Url::parse(link).map_err(no_link)?;
        let mut last_host = String::new();
        for hop in 0..=MAX_REDIRECTS {
            let route = self.route(&url, is_named && hop == 0)?;
            let host = url.host_str().unwrap_or_default().to_owned();
            if host != last_host {
                self.wait_for(&host);
            }
            last_host = host;
            let response = self.client(route)?.get(url.clone()).send();
            let response = response.map_err(|error| self.failed(&error))?;
            let location = response.headers().get(header::LOCATION);
            match location.filter(|_| response.status().is_redirection()) {
                Some(to) => {
                    url = url.join(&String::from_utf8_lossy(to.as_bytes())).map_err(no_link)?
                }
                None => return self.save(response, max_bytes),
            }
        }
        Err(ReadError::new(format!("the link is over the limit of {MAX_REDIRECTS} redirects")))
    }

    fn route(&self, url: &Url, is_named: bool) -> Result<Route> {
        if !is_link(url.as_str()) {
            return Err(ReadError::new("only http and https links are fetched"));
        }
        match (is_named || self.allows_private, literal(url)) {
            (false, Some(address)) if !is_public(address) => Err(ReadError::new(Private)),
            (false, _) => Ok(Route::PublicOnly),
            (true, Some(address)) if address.is_loopback() => Ok(Route::ThisMachine),
            (true, _) if url.host_str() == Some("localhost") => Ok(Route::ThisMachine),
            (true, _) => Ok(Route::Anywhere),
        }
    }

    fn wait_for(&mut self, host: &str) {
        if let Some(last) = self.last_visits.get(host) {
            sleep(PAUSE_FOR_A_HOST.saturating_sub(last.elapsed()));
        }
        self.last_visits.insert(host.to_owned(), Instant::now());
    }

    fn client(&mut self, route: Route) -> Result<&Client> {
        let vacant = match self.clients.entry(route) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        #[allow(deprecated, reason = "the same provider as for models, which is quick to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .user_agent(concat!("newsjury/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .pool_max_idle_per_host(0)
            .timeout(self.patience);
        let client = match route {
            Route::Anywhere => client,
            Route::ThisMachine => client.no_proxy(),
            Route::PublicOnly => client.no_proxy().dns_resolver(Arc::new(PublicOnly)),
        };
        Ok(vacant.insert(client.build().map_err(ReadError::new)?))
    }

    fn save(&self, mut response: Response, mut max_bytes: u64) -> Result<(Handle, Served)> {
        let status = response.status();
        if status.as_u16() != 200 {
            let hint = match status.as_u16() {
                401..=403 => ", as behind a paywall or a login; save the page in a browser",
                _ => "",
            };
            return Err(ReadError::new(format!("the server answered {status}{hint}")));
        }
        let content_type = response.headers().get(header::CONTENT_TYPE);
        let content_type = content_type.and_then(|it| it.to_str().ok()).unwrap_or_default();
        let served =
            Served { url: response.url().clone(), content_type: content_type.to_lowercase() };
        if served.content_type.contains("html") {
            max_bytes = max_bytes.min(MAX_ROW_BYTES as u64);
        }
        let mut file = tempfile::tempfile().map_err(cannot_copy)?;
        let (started, promised) = (Instant::now(), response.content_length().unwrap_or(0));
        let (mut buffer, mut bytes) = (vec![0; 1 << 16], 0);
        while promised.max(bytes) <= max_bytes {
            if started.elapsed() > self.patience + Duration::from_secs(bytes / MIN_RATE) {
                return Err(self.too_slow());
            }
            let count = response.read(&mut buffer).map_err(|error| match error.get_ref() {
                Some(cause) => self.failed(cause),
                None => self.failed(&error),
            })?;
            if count == 0 {
                return Ok((Handle::new(file), served));
            }
            file.write_all(&buffer[..count]).map_err(cannot_copy)?;
            bytes += count as u64;
        }
        let limit = max_bytes / 1_000_000;
        Err(ReadError::new(format!("the download is over the limit of {limit} MB")))
    }

    fn failed(&self, error: &(dyn Error + 'static)) -> ReadError {
        if error.downcast_ref().is_some_and(reqwest::Error::is_timeout) {
            return self.too_slow();
        }
        match successors(Some(error), |&error| error.source()).last().unwrap_or(error) {
            cause if cause.is::<Private>() => ReadError::new(cause),
            cause => ReadError::new(format!("the link cannot be fetched: {cause}")),
        }
    }

    fn too_slow(&self) -> ReadError {
        let seconds = self.patience.as_secs();
        ReadError::new(format!("the server is too slow, and timed out after {seconds} seconds"))
    }
}

fn no_link(cause: impl std::fmt::Display) -> ReadError {
    ReadError::new(format!("the link is not valid: {cause}"))
}
