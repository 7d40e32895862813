//! Python's values as the library's, and the library's errors as Python's.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use newsjury::{Config, EndpointOptions, Readout, Server};
use newsjury_sources::articles::{Frame, ReadOptions};
use pyo3::prelude::*;

pyo3::import_exception!(newsjury._errors, Error);
pyo3::import_exception!(newsjury._errors, UsageError);

pub(crate) fn refusal(cause: impl ToString) -> PyErr {
    UsageError::new_err(cause.to_string())
}

/// With its causes, as the commands print it.
pub(crate) fn raised(error: newsjury::Error) -> PyErr {
    use newsjury::Error::{Config, Input, Read, Rows, Use};
    let is_usage = matches!(error, Config(_) | Rows(_) | Input(_) | Read(..) | Use(..));
    let message = format!("{:#}", anyhow::Error::from(error));
    if is_usage { refusal(message) } else { Error::new_err(message) }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Settings {
    panel: Option<String>,
    model: Option<String>,
    readout: Option<String>,
    probes: Option<String>,
    techniques: Option<String>,
    ensemble: Option<PathBuf>,
    archive: Option<PathBuf>,
    cache: Option<PathBuf>,
    threads: Option<i64>,
    endpoint: Option<String>,
    concurrency: Option<i64>,
    requests_per_minute: Option<i64>,
    timeout: Option<i64>,
    retries: Option<i64>,
}

impl Settings {
    /// The limits are those of the flags.
    pub(crate) fn config(self) -> PyResult<Config> {
        let Self { panel, model, probes, techniques, ensemble, archive, .. } = self;
        let readout = self.readout.map(|name| {
            let known = Readout::ALL.map(Readout::name).join(", ");
            Readout::named(&name)
                .ok_or_else(|| refusal(format!("the readout {name:?} is none of {known}")))
        });
        let positive = |count: u32| NonZero::new(count as usize);

        let mut options = EndpointOptions::default();
        let concurrency = within("concurrency", self.concurrency, 1, 256)?;
        options.concurrency = concurrency.and_then(positive).unwrap_or(options.concurrency);
        let rate = within("requests_per_minute", self.requests_per_minute, 1, u32::MAX)?;
        options.requests_per_minute = rate.and_then(NonZero::new);
        let timeout = within("timeout", self.timeout, 1, 86_400)?;
        options.timeout = timeout.map_or(options.timeout, |it| Duration::from_secs(it.into()));
        options.retries = within("retries", self.retries, 0, 100)?.unwrap_or(options.retries);

        let mut config =
            Config { panel, model, probes, techniques, ensemble, archive, ..Config::default() };
        config.readout = readout.transpose()?;
        config.server = self.endpoint.map(|url| Server { url, options });
        let threads = within("threads", self.threads, 1, 512)?;
        config.resources.threads = threads.and_then(positive).unwrap_or(config.resources.threads);
        config.resources.cache = self.cache.unwrap_or(config.resources.cache);
        Ok(config)
    }
}

fn within(name: &str, value: Option<i64>, least: u32, most: u32) -> PyResult<Option<u32>> {
    let checked = value.map(|value| {
        let count = u32::try_from(value).ok().filter(|it| (least..=most).contains(it));
        count.ok_or_else(|| refusal(format!("{name} must be from {least} to {most}, not {value}")))
    });
    checked.transpose()
}

#[derive(FromPyObject)]
pub(crate) struct Table {
    name: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    nested: Vec<usize>,
    numbers: Vec<usize>,
}

impl Table {
    pub(crate) fn frame(self) -> Frame {
        let Self { name, header, rows, nested, numbers } = self;
        Frame { name, header, rows, nested, numbers }
    }
}

#[derive(FromPyObject)]
pub(crate) struct Columns {
    text_column: Option<String>,
    title_column: Option<String>,
    id_column: Option<String>,
    label_column: Option<String>,
    label_map: Vec<(String, String)>,
    no_labels: bool,
    keep: Vec<String>,
}

impl Columns {
    pub(crate) fn options(self, labels: &[String]) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.text_column, options.title_column) = (self.text_column, self.title_column);
        (options.id_column, options.label_column) = (self.id_column, self.label_column);
        (options.label_map, options.keep) = (self.label_map, self.keep);
        options.labels = if self.no_labels { Vec::new() } else { labels.to_vec() };
        options
    }
}
