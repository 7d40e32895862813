//! Requests to the hub: what a repository holds, and the bytes of one file from where they broke off.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;
use std::{iter, thread};

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::blocking::{Client, Response};
use reqwest::header::RANGE;
use reqwest::{Method, StatusCode, Url, redirect};
use serde::Deserialize;

use super::access::Access;

/// This many failures in a row, with no new bytes between them, end a download.
const TRIES: u32 = 4;
const MOST_REDIRECTS: usize = 10;
const TIME_TO_CONNECT: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    /// An answer that asking again would not change.
    #[error("the hub answers {0}")]
    Refused(StatusCode),
    #[error("{0}")]
    Broken(String),
    #[error(transparent)]
    Disk(#[from] io::Error),
}

#[derive(Deserialize)]
pub(super) struct Listing {
    #[serde(rename = "sha")]
    pub commit: String,
    #[serde(default, rename = "siblings")]
    pub files: Vec<Listed>,
}

#[derive(Deserialize)]
pub(super) struct Listed {
    #[serde(rename = "rfilename")]
    pub name: String,
}

/// A file on the hub.
pub(super) struct Blob {
    url: Url,
    /// Its checksum, unless a mirror has tags of its own.
    pub tag: String,
    pub size: Option<u64>,
}

pub(super) struct Connection<'a> {
    http: Client,
    endpoint: Url,
    access: &'a Access,
}

impl<'a> Connection<'a> {
    pub fn new(access: &'a Access) -> Result<Self, Fault> {
        let endpoint = Url::parse(&access.endpoint).ok().filter(Url::has_host);
        let endpoint = endpoint.ok_or(Fault::Broken("HF_ENDPOINT is not a web address".into()))?;
        crate::tls::choose_cryptography();
        let http = Client::builder()
            .user_agent(concat!("newsjury/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(TIME_TO_CONNECT)
            // The blocking client gives each read this long, not the whole answer.
            .timeout(access.patience);
        Ok(Self { http: http.build().map_err(broken)?, endpoint, access })
    }

    pub fn list(&self, repository: &str, revision: &str) -> Result<Listing, Fault> {
        let url = self.url(&format!("api/models/{repository}/revision/{revision}"));
        let listing: Listing =
            self.with_retries(|| self.send(Method::GET, &url, 0)?.json().map_err(broken))?;
        Ok(Listing { commit: file_name(&listing.commit)?, ..listing })
    }

    pub fn describe(&self, repository: &str, commit: &str, file: &str) -> Result<Blob, Fault> {
        let url = self.url(&format!("{repository}/resolve/{commit}/{file}"));
        let response = self.with_retries(|| self.send(Method::HEAD, &url, 0))?;
        let tag = header(&response, "x-linked-etag").or(header(&response, "etag"));
        let tag = tag.unwrap_or_default().trim_start_matches("W/").trim_matches('"');
        let length = header(&response, "content-length").filter(|_| response.status().is_success());
        let size = header(&response, "x-linked-size").or(length).and_then(|size| size.parse().ok());
        Ok(Blob { url, tag: file_name(tag)?, size })
    }

    /// Adds to `part` what it lacks of the blob. It shows a bar if stderr is a terminal.
    pub fn complete(&self, blob: &Blob, part: &Path, label: &str) -> Result<(), Fault> {
        let layout = "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";
        let style = ProgressStyle::with_template(layout).expect("the layout is valid");
        let bar = blob.size.map_or_else(ProgressBar::no_length, ProgressBar::new);
        let bar = bar.with_style(style).with_message(format!("{label:?}"));
        let length = || fs::metadata(part).map_or(0, |about| about.len());
        let mut longest = length();
        self.with_retries(|| {
            loop {
                match self.append(blob, part, &bar) {
                    Err(Fault::Broken(_)) if length() > longest => longest = length(),
                    outcome => return outcome,
                }
            }
        })
    }

    fn append(&self, blob: &Blob, part: &Path, bar: &ProgressBar) -> Result<(), Fault> {
        let start = File::options().create(true).append(true).open(part)?.metadata()?.len();
        if blob.size.is_some_and(|size| start >= size) {
            return Ok(());
        }
        let response = match self.send(Method::GET, &blob.url, start) {
            Err(Fault::Refused(StatusCode::RANGE_NOT_SATISFIABLE)) => return Ok(()),
            // The hub has just offered the file, so it is the storage behind it that fails.
            Err(refusal @ Fault::Refused(_)) => return Err(broken(refusal)),
            response => response?,
        };
        // A server may ignore the range and send everything.
        let range = header(&response, "content-range").unwrap_or_default();
        let (mut file, mut done) = if range.starts_with(&format!("bytes {start}-")) {
            (File::options().append(true).open(part)?, start)
        } else {
            (File::create(part)?, 0)
        };
        bar.set_position(done);
        bar.reset_eta();
        let mut body = response.take(blob.size.unwrap_or(u64::MAX) - done);
        let mut buffer = vec![0; 1 << 18];
        while let count @ 1.. = body.read(&mut buffer).map_err(broken)? {
            file.write_all(&buffer[..count])?;
            done += count as u64;
            bar.set_position(done);
        }
        if blob.size.is_some_and(|size| done < size) {
            return Err(Fault::Broken("a file was cut short".into()));
        }
        Ok(file.sync_all()?)
    }

    /// Follows redirects by hand: the token is for the hub alone, and the hub gives a large file's
    /// checksum with the redirect to its storage.
    fn send(&self, method: Method, url: &Url, start: u64) -> Result<Response, Fault> {
        let mut url = url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut request = self.http.request(method.clone(), url.clone());
            if let Some(token) = &self.access.token
                && url.origin() == self.endpoint.origin()
            {
                request = request.bearer_auth(token);
            }
            if start > 0 {
                request = request.header(RANGE, format!("bytes={start}-"));
            }
            let response = request.send().map_err(broken)?;
            let is_described =
                method == Method::HEAD && header(&response, "x-linked-etag").is_some();
            let status = response.status();
            match (status.as_u16(), header(&response, "location")) {
                (200..300, _) => return Ok(response),
                (300..400, _) if is_described => return Ok(response),
                (300..400, Some(next)) => url = url.join(next).map_err(broken)?,
                (408 | 429 | 500.., _) => return Err(broken(Fault::Refused(status))),
                _ => return Err(Fault::Refused(status)),
            }
        }
        Err(Fault::Broken("the hub redirects in a circle".into()))
    }

    fn with_retries<T>(&self, mut work: impl FnMut() -> Result<T, Fault>) -> Result<T, Fault> {
        for failures in 0..TRIES - 1 {
            match work() {
                Err(Fault::Broken(_)) => thread::sleep(Duration::from_secs(1 << failures)),
                outcome => return outcome,
            }
        }
        work()
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.endpoint.clone();
        url.path_segments_mut().expect("it has a host").pop_if_empty().extend(path.split('/'));
        url
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// Commits and checksums name files in the cache, so they must not lead out of it.
fn file_name(id: &str) -> Result<String, Fault> {
    if id.is_empty() || !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Err(Fault::Broken(format!("the hub gives {id:?} where a checksum belongs")));
    }
    Ok(id.to_owned())
}

/// Only the innermost error says what happened, and the outer ones show signed addresses.
fn broken(error: impl Error) -> Fault {
    let innermost = iter::successors(error.source(), |&cause| cause.source()).last();
    Fault::Broken(innermost.map_or_else(|| error.to_string(), ToString::to_string))
}
