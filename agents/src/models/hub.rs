//! A model's files from the Hugging Face hub, by way of the cache that its other clients share.

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError};
use indicatif::{ProgressBar, ProgressStyle};

use super::checksum::is_damaged;
use super::error::{At, ModelError};
use super::files::{self, Files};

const MAIN: &str = "main";
/// A connection that is silent for this long is broken.
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Repository<'a> {
    /// `OWNER/NAME`.
    pub name: &'a str,
    pub commit: Option<&'a str>,
    pub cache: &'a Path,
    /// Instead of `HF_ENDPOINT` or the public hub.
    pub endpoint: Option<&'a str>,
}

impl Repository<'_> {
    /// The model, if the cache holds all of it.
    pub fn cached(&self, quantization: Option<&str>) -> Option<Files> {
        let folder = self.cache.join(format!("models--{}", self.name.replace('/', "--")));
        let main = fs::read_to_string(folder.join("refs").join(MAIN)).ok();
        self.commit.into_iter().chain(main.as_deref()).find_map(|commit| {
            let snapshot = folder.join("snapshots").join(commit.trim());
            let files = Files::choose(self.name, &files::list(&snapshot).ok()?, quantization);
            let files = files.ok()?.under(&snapshot);
            // The cache shows only what was fetched, and the hub may offer a better choice.
            let is_settled = match &files {
                Files::Gguf(parts) => {
                    files::is_in(&parts[0], quantization.unwrap_or(files::PREFERRED[0]))
                }
                Files::Safetensors { .. } => true,
            };
            // People edit the settings on purpose, so only the weights are held to their checksums.
            let (Files::Gguf(weights) | Files::Safetensors { shards: weights, .. }) = &files;
            let is_whole = is_settled && files.check_complete().is_ok();
            (is_whole && !weights.iter().any(|file| is_damaged(file))).then_some(files)
        })
    }

    pub fn download(&self, quantization: Option<&str>) -> Result<Files, ModelError> {
        let is_on = |value: String| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase());
        if self.endpoint.is_none() && env::var("HF_HUB_OFFLINE").is_ok_and(is_on) {
            return Err(ModelError::Download(format!(
                "{} is not on this machine, and HF_HUB_OFFLINE forbids downloading it; unset \
                 that, or give a GGUF file or a folder of safetensors",
                self.name
            )));
        }
        let agent = concat!("newsjury/", env!("CARGO_PKG_VERSION"));
        let http = reqwest::Client::builder().user_agent(agent).read_timeout(PATIENCE).build();
        let http = http.map_err(|error| self.broken(error))?;
        let mut client = HFClient::builder().cache_dir(self.cache).client(http);
        if let Some(endpoint) = self.endpoint {
            client = client.endpoint(endpoint);
        }
        let (owner, name) = hf_hub::split_id(self.name);
        let remote = client.build_sync().map_err(|error| self.explain(error))?.model(owner, name);

        let ask = |revision| remote.info().revision(revision).send().map(|info| (revision, info));
        let (revision, info) = match ask(self.commit.unwrap_or(MAIN)) {
            // A mirror may keep only the newest commit. The fingerprint tells if that differs.
            Err(HFError::RevisionNotFound { .. }) if self.commit.is_some() => ask(MAIN),
            answer => answer,
        }
        .map_err(|error| self.explain(error))?;
        let names: Vec<PathBuf> = (info.siblings.into_iter().flatten())
            .map(|file| PathBuf::from(file.rfilename))
            .filter(|name| name.components().all(|part| matches!(part, Component::Normal(_))))
            .collect();
        let files = Files::choose(self.name, &names, quantization)?;
        self.check_offered(&files, &names, quantization)?;

        tracing::info!("Downloading {} to {}", self.name, self.cache.display());
        let mut snapshot = PathBuf::new();
        for name in files.paths() {
            let filename = name.to_string_lossy().replace('\\', "/");
            snapshot = self.sound_copy(|| {
                let request = remote.download_file().filename(&filename).revision(revision);
                request.progress(Progress::new(Bar::new(&filename))).send()
            })?;
            name.components().for_each(|_| _ = snapshot.pop());
            if name == Path::new(files::CONFIG) {
                // Refused now, not after gigabytes.
                super::convert::check_config(&snapshot.join(name))?;
            }
        }
        Ok(files.under(&snapshot))
    }

    /// hf-hub keeps whatever bytes come. It tries twice, since the first may be the cache's.
    fn sound_copy(
        &self,
        fetch: impl Fn() -> Result<PathBuf, HFError>,
    ) -> Result<PathBuf, ModelError> {
        for _ in 0..2 {
            let file = fetch().map_err(|error| self.explain(error))?;
            if !is_damaged(&file) {
                return Ok(file);
            }
            fs::canonicalize(&file).and_then(fs::remove_file).at(&file)?;
            fs::remove_file(&file).at(&file)?;
        }
        Err(self.broken("a file arrived damaged twice, and was discarded"))
    }

    fn broken(&self, fault: impl Display) -> ModelError {
        ModelError::Download(format!(
            "cannot download {}: {fault}. Check the connection and try again, or copy the model \
             here and give its path",
            self.name
        ))
    }

    fn check_offered(
        &self,
        files: &Files,
        names: &[PathBuf],
        quantization: Option<&str>,
    ) -> Result<(), ModelError> {
        if let (Files::Safetensors { .. }, Some(name)) = (files, quantization) {
            super::convert::quantization_named(name)?;
        }
        match files.paths().into_iter().find(|name| !names.contains(name)) {
            Some(missing) => Err(ModelError::NotFound(format!(
                "the repository {} has no {missing:?}; use one that has, or a GGUF of the model",
                self.name
            ))),
            None => Ok(()),
        }
    }

    fn explain(&self, error: HFError) -> ModelError {
        let name = self.name;
        let refused = |answer: &str| {
            format!(
                "{name} is no folder here, and the hub {answer}. Check the spelling; for a gated \
                 or private repository set HF_TOKEN; or copy the model here and give its path"
            )
        };
        ModelError::Download(match error {
            HFError::RepoNotFound { .. } | HFError::RevisionNotFound { .. } => {
                refused("has no such repository")
            }
            HFError::AuthRequired { .. } => refused("has no such public repository (401)"),
            HFError::Forbidden { .. } => refused("refuses that repository (403)"),
            HFError::Io(error) => format!(
                "cannot store {name} in {}: {error}. Make room there, or move that folder with HF_HOME",
                self.cache.display()
            ),
            error => return self.broken(error),
        })
    }
}

/// Drawn on stderr if that is a terminal, and cleared when dropped.
struct Bar(ProgressBar);

impl Bar {
    fn new(filename: &str) -> Self {
        let layout = "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";
        let style = ProgressStyle::with_template(layout).expect("the layout is valid");
        Self(ProgressBar::no_length().with_style(style).with_message(format!("{filename:?}")))
    }
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        let done = match event {
            DownloadEvent::Start { total_bytes, .. } => return self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => files.iter().map(|f| f.bytes_completed).sum(),
            DownloadEvent::AggregateProgress { bytes_completed, .. } => *bytes_completed,
            DownloadEvent::Complete => return,
        };
        self.0.set_position(done.max(self.0.position()));
    }
}
