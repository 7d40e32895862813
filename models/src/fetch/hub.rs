//! A model's files from the Hugging Face hub, by way of the cache that its other clients share.
//!
//! In a repository's folder there, `blobs/CHECKSUM` holds the bytes, `snapshots/COMMIT/FILE` links to
//! them, and `refs/main` names a commit.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Component, Path, PathBuf};

use reqwest::StatusCode;

use super::access::Access;
use super::checksum::{self, is_damaged};
use super::error::ModelError;
use super::files::{self, Files};
use super::transfer::{Blob, Connection, Fault, Listing};

const MAIN: &str = "main";

pub(super) struct Repository<'a> {
    /// `OWNER/NAME`.
    pub name: &'a str,
    pub commit: Option<&'a str>,
    pub cache: &'a Path,
    pub access: &'a Access,
}

impl Repository<'_> {
    /// The model, if the cache holds all of it.
    pub fn cached(&self, quantization: Option<&str>) -> Option<Files> {
        let folder = self.folder();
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
        if self.access.is_offline {
            return Err(ModelError::Download(format!(
                "{} is not on this machine, and HF_HUB_OFFLINE forbids downloading it; unset \
                 that, or give a GGUF file or a folder of safetensors",
                self.name
            )));
        }
        let hub = Connection::new(self.access).map_err(|fault| self.explain(fault))?;
        let listing = self.list(&hub).map_err(|fault| self.explain(fault))?;
        let names: Vec<PathBuf> = (listing.files.into_iter().map(|file| PathBuf::from(file.name)))
            .filter(|name| name.components().all(|part| matches!(part, Component::Normal(_))))
            .collect();
        let files = Files::choose(self.name, &names, quantization)?;
        self.check_offered(&files, &names, quantization)?;

        tracing::info!("Downloading {} to {}", self.name, self.cache.display());
        let snapshot = self.folder().join("snapshots").join(&listing.commit);
        for name in files.paths() {
            let file = snapshot.join(name);
            if !file.is_file() || is_damaged(&file) {
                self.fetch(&hub, &listing.commit, name, &file)
                    .map_err(|fault| self.explain(fault))?;
            }
            if name == Path::new(files::CONFIG) {
                // Refused now, not after gigabytes.
                super::convert::check_config(&file)?;
            }
        }
        Ok(files.under(&snapshot))
    }

    fn folder(&self) -> PathBuf {
        self.cache.join(format!("models--{}", self.name.replace('/', "--")))
    }

    fn list(&self, hub: &Connection) -> Result<Listing, Fault> {
        match self.commit.map(|commit| hub.list(self.name, commit)) {
            // A mirror may keep only the newest commit. The fingerprint tells if that differs.
            None | Some(Err(Fault::Refused(StatusCode::NOT_FOUND))) => {}
            Some(listing) => return listing,
        }
        let listing = hub.list(self.name, MAIN)?;
        let refs = self.folder().join("refs");
        fs::create_dir_all(&refs)?;
        fs::write(refs.join(MAIN), &listing.commit)?;
        Ok(listing)
    }

    /// Makes `link` the file `name` of that commit. Another commit may have brought its bytes.
    fn fetch(&self, hub: &Connection, commit: &str, name: &Path, link: &Path) -> Result<(), Fault> {
        let label = name.to_string_lossy().replace('\\', "/");
        let blob = hub.describe(self.name, commit, &label).map_err(|fault| match fault {
            Fault::Refused(StatusCode::NOT_FOUND) => {
                Fault::Broken(format!("{fault} for {label:?}"))
            }
            fault => fault,
        })?;
        let stored = Path::new("blobs").join(&blob.tag);
        let file = self.folder().join(&stored);
        for path in [&file, link] {
            fs::create_dir_all(path.with_file_name(""))?;
        }
        if !is_copy(&file, &blob) {
            download_checked(hub, &blob, &file, &label)?;
        }
        let _ = fs::remove_file(link);
        let up: PathBuf = (0..=name.components().count()).map(|_| "..").collect();
        // Where there are no links, the hub's other clients too keep the file itself in the snapshot.
        Ok(symlink(up.join(stored), link).or_else(|_| fs::rename(file, link))?)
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

    fn explain(&self, fault: Fault) -> ModelError {
        let name = self.name;
        let refused = |answer: &str| {
            format!(
                "{name} is no folder here, and the hub {answer}. Check the spelling; for a gated \
                 or private repository set HF_TOKEN; or copy the model here and give its path"
            )
        };
        ModelError::Download(match fault {
            Fault::Refused(StatusCode::NOT_FOUND) => refused("has no such repository"),
            Fault::Refused(StatusCode::UNAUTHORIZED) => {
                refused("has no such public repository (401)")
            }
            Fault::Refused(StatusCode::FORBIDDEN) => refused("refuses that repository (403)"),
            Fault::Disk(error) => format!(
                "cannot store {name} in {}: {error}. Make room there, or move that folder with HF_HOME",
                self.cache.display()
            ),
            fault => format!(
                "cannot download {name}: {fault}. Check the connection and try again, or copy the \
                 model here and give its path"
            ),
        })
    }
}

/// It tries twice, since the first try may go on from a damaged part.
fn download_checked(hub: &Connection, blob: &Blob, file: &Path, label: &str) -> Result<(), Fault> {
    // Other clients write to CHECKSUM.incomplete, and know nothing of our lock.
    let part = file.with_extension("newsjury.incomplete");
    for _ in 0..2 {
        hub.complete(blob, &part, label)?;
        if is_copy(&part, blob) {
            return Ok(fs::rename(part, file)?);
        }
        fs::remove_file(&part)?;
    }
    Err(Fault::Broken("a file arrived damaged twice, and was discarded".into()))
}

fn is_copy(file: &Path, blob: &Blob) -> bool {
    fs::metadata(file).is_ok_and(|about| blob.size.is_none_or(|size| size == about.len()))
        && !checksum::contradicts(file, &blob.tag)
}
