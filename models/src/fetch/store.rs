//! Our folder beside the Hugging Face cache: converted models, and notes of what was found.
//!
//! A note saves the network calls and the hashing. One that is lost, unreadable or out of date
//! costs only that time again.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use blake3::Hasher;
use serde::{Deserialize, Serialize};

use super::error::{At, ModelError};
use super::{access, files, fingerprint};

/// Releases that differ in their notes or conversions keep them in separate folders.
const FORMAT: &str = "v1";
/// The extension of a conversion's scratch folder, which is named as its lock is.
pub(super) const PARTIAL: &str = "partial";

pub(super) struct Store {
    hub: PathBuf,
    root: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub gguf: PathBuf,
    pub fingerprint: String,
}

/// What a note is about.
pub(super) struct Key(blake3::Hash);

#[derive(Serialize, Deserialize)]
struct Note {
    /// Relative to the cache if inside it, so that the cache can be copied to another machine.
    gguf: PathBuf,
    bytes: u64,
    fingerprint: String,
    /// When the file was last written to, as of the last time that it was hashed.
    #[serde(default)]
    modified: Option<SystemTime>,
}

impl Key {
    pub fn of_repository(name: &str, commit: Option<&str>, quantization: Option<&str>) -> Self {
        let parts = [Some(name), commit, quantization];
        Self(blake3::hash(parts.map(Option::unwrap_or_default).join(":").as_bytes()))
    }

    pub fn with_head(self, is_kept: bool) -> Self {
        if is_kept { Self(blake3::keyed_hash(self.0.as_bytes(), b"head")) } else { self }
    }

    /// Changes when any of the files is written to.
    pub fn of_files(paths: Vec<&PathBuf>, quantization: Option<&str>) -> Result<Self, ModelError> {
        let mut hasher = Hasher::new();
        for path in paths {
            let about = fs::metadata(path).at(path)?;
            let changed = about.modified().at(path)?.duration_since(UNIX_EPOCH).unwrap_or_default();
            hasher.update(path.as_os_str().as_encoded_bytes());
            hasher.update(&about.len().to_le_bytes()).update(&changed.as_nanos().to_le_bytes());
        }
        Ok(Self(hasher.update(quantization.unwrap_or_default().as_bytes()).finalize()))
    }
}

impl Store {
    pub fn beside_hub_cache() -> Result<Self, ModelError> {
        let absolute = |path: PathBuf| std::path::absolute(&path).at(&path);
        let (home, hub) = (absolute(access::home())?, absolute(access::cache())?);
        // A cache that was moved by itself may have a parent that is not ours to write in.
        Ok(Self::new(if hub.starts_with(&home) { home } else { hub.clone() }, hub))
    }

    pub fn new(root: PathBuf, hub: PathBuf) -> Self {
        Self { root, hub }
    }

    /// The Hugging Face cache.
    pub fn hub(&self) -> &Path {
        &self.hub
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join("newsjury").join(FORMAT)
    }

    /// What `find` gave the last time, if that is still on disk and unchanged.
    pub fn remembered(
        &self,
        key: &Key,
        find: impl FnOnce() -> Result<Entry, ModelError>,
    ) -> Result<Entry, ModelError> {
        let notes = self.folder().join("notes");
        let note = notes.join(format!("{}.json", &key.0.to_hex()[..32]));
        if let Some(entry) = self.read_note(&note) {
            return Ok(entry);
        }
        let entry = find()?;
        if let Err(error) = fs::create_dir_all(&notes).and_then(|()| self.write_note(&note, &entry))
        {
            let notes = notes.display();
            tracing::warn!("cannot write in {notes} ({error}), so each run checks the model anew");
        }
        Ok(entry)
    }

    /// Holds off other runs that ask for `task` until the file is dropped or this process dies.
    pub fn wait_for_turn(&self, task: &str) -> Result<File, ModelError> {
        let locks = self.locks();
        fs::create_dir_all(&locks).at(&locks)?;
        let path = locks.join(task);
        let lock = File::create(&path).at(&path)?;
        match lock.try_lock() {
            Ok(()) => Ok(()),
            Err(TryLockError::WouldBlock) => {
                tracing::info!("Waiting for another run that is preparing this model");
                lock.lock()
            }
            Err(TryLockError::Error(error)) => Err(error),
        }
        .at(&path)?;
        Ok(lock)
    }

    /// Removes the scratch folders of conversions that were killed: each may hold gigabytes.
    pub fn clear_leftovers(&self) {
        let names = files::list(&self.folder()).unwrap_or_default();
        for name in names.iter().filter(|name| files::has_extension(name, PARTIAL)) {
            let lock = File::create(self.locks().join(name.with_extension("")));
            if let Ok(lock) = lock
                && lock.try_lock().is_ok()
            {
                let _ = fs::remove_dir_all(self.folder().join(name));
            }
        }
    }

    fn locks(&self) -> PathBuf {
        self.folder().join("locks")
    }

    fn read_note(&self, path: &Path) -> Option<Entry> {
        let note: Note = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let entry = Entry { gguf: self.root.join(note.gguf), fingerprint: note.fingerprint };
        let (bytes, modified) = size_and_time(&entry.gguf).ok()?;
        if bytes != note.bytes {
            return None;
        }
        // Copying the cache changes the time too, so the contents decide.
        if modified != note.modified {
            let found = fingerprint::of_gguf(&files::all_parts(&entry.gguf)).ok()?;
            if found != entry.fingerprint {
                return None;
            }
            let _ = self.write_note(path, &entry);
        }
        Some(entry)
    }

    /// Half a note is not JSON, so it needs no atomic write.
    fn write_note(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        let (bytes, modified) = size_and_time(&entry.gguf)?;
        let note = Note {
            gguf: entry.gguf.strip_prefix(&self.root).unwrap_or(&entry.gguf).to_owned(),
            bytes,
            fingerprint: entry.fingerprint.clone(),
            modified,
        };
        fs::write(path, serde_json::to_vec(&note)?)
    }
}

fn size_and_time(gguf: &Path) -> io::Result<(u64, Option<SystemTime>)> {
    let parts = files::all_parts(gguf).iter().map(fs::metadata).collect::<io::Result<Vec<_>>>()?;
    let latest = parts.iter().filter_map(|part| part.modified().ok()).max();
    Ok((parts.iter().map(fs::Metadata::len).sum(), latest))
}
