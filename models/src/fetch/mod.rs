//! From a model's name to a GGUF file on disk: found, downloaded or converted, and fingerprinted.

mod access;
mod checksum;
mod convert;
mod error;
mod files;
mod fingerprint;
mod hub;
mod spec;
mod store;
#[cfg(test)]
mod tests;
mod transfer;

use std::path::Path;

use access::Access;
pub use error::ModelError;
use files::Files;
use hub::Repository;
use spec::{Place, Spec};
use store::{Entry, Key, Store};

/// A model that is on disk and ready to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    source: String,
    entry: Entry,
}

impl Model {
    /// Takes a preset, a hub repository, a GGUF file (any part of a split one) or a folder of
    /// safetensors. `:QUANTISATION` may follow any but a GGUF file.
    ///
    /// The first call downloads and converts what it must. Later ones use no network.
    ///
    /// ```no_run
    /// let model = newsjury_models::Model::fetch("smollm2-360m:q8_0")?;
    /// assert!(model.path().is_file());
    /// # Ok::<(), newsjury_models::ModelError>(())
    /// ```
    pub fn fetch(spec: &str) -> Result<Self, ModelError> {
        Self::fetch_with(spec, &Store::beside_hub_cache()?, &Access::from_environment())
    }

    /// As [`fetch`](Self::fetch), but keeps the classifier's head that [`Pairs`](crate::Pairs)
    /// needs, and so has another fingerprint. `reranker` and `entailment` always keep theirs.
    pub fn fetch_cross_encoder(spec: &str) -> Result<Self, ModelError> {
        let (store, access) = (Store::beside_hub_cache()?, Access::from_environment());
        Self::of(Spec::parse(spec)?, true, &store, &access)
    }

    /// The preset that answers and writes on any machine.
    pub const SMALL: &str = "smollm2-360m";

    /// The preset to use when none is named: `qwen2.5-7b` in a `cuda` build that has a GPU to use,
    /// else [`Model::SMALL`].
    pub fn default_name() -> &'static str {
        let has_cuda = cfg!(feature = "cuda") && crate::llama::uses_gpu();
        if has_cuda { "qwen2.5-7b" } else { Self::SMALL }
    }

    /// The GGUF file to load: the first part of a split one.
    pub fn path(&self) -> &Path {
        &self.entry.gguf
    }

    /// A preset, repository or absolute path from which [`Model::fetch`] gets this model again.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Sixteen hex digits that name the weights and their quantisation, wherever they came from.
    pub fn fingerprint(&self) -> &str {
        &self.entry.fingerprint
    }

    /// Whether [`Model::fetch`] would take `spec` to mean this model's source.
    pub fn is_named(&self, spec: &str) -> bool {
        Spec::parse(spec).is_ok_and(|spec| spec.source == self.source)
    }

    fn fetch_with(spec: &str, store: &Store, access: &Access) -> Result<Self, ModelError> {
        let spec = Spec::parse(spec)?;
        let with_head = spec.is_cross_encoder();
        Self::of(spec, with_head, store, access)
    }

    fn of(spec: Spec, with_head: bool, store: &Store, access: &Access) -> Result<Self, ModelError> {
        let Spec { source, place, quantization } = spec;
        let quantization = quantization.as_deref();
        store.clear_leftovers();
        let entry = match place {
            Place::Gguf(part) => {
                from_disk(&source, Files::Gguf(files::all_parts(&part)), None, false, store)
            }
            Place::Folder(folder) => {
                let files = Files::choose(&source, &files::list(&folder)?, quantization)?;
                from_disk(&source, files.under(&folder), quantization, with_head, store)
            }
            Place::Hub { name, commit } => {
                let repository = Repository { name: &name, commit, cache: store.hub(), access };
                from_hub(&repository, quantization, with_head, store)
            }
        }?;
        Ok(Self { source, entry })
    }
}

fn from_hub(
    repository: &Repository,
    quantization: Option<&str>,
    with_head: bool,
    store: &Store,
) -> Result<Entry, ModelError> {
    let key = Key::of_repository(repository.name, repository.commit, quantization);
    store.remembered(&key.with_head(with_head), || {
        let files = match repository.cached(quantization) {
            Some(files) => files,
            None => {
                let _turn = store.wait_for_turn(&repository.name.replace('/', "--"))?;
                repository.download(quantization)?
            }
        };
        from_disk(repository.name, files, quantization, with_head, store)
    })
}

fn from_disk(
    name: &str,
    files: Files,
    quantization: Option<&str>,
    with_head: bool,
    store: &Store,
) -> Result<Entry, ModelError> {
    files.check_complete()?;
    store.remembered(&Key::of_files(files.paths(), quantization)?.with_head(with_head), || {
        match &files {
            Files::Gguf(parts) => {
                Ok(Entry { fingerprint: fingerprint::of_gguf(parts)?, gguf: parts[0].clone() })
            }
            Files::Safetensors { settings, shards } => {
                convert::once(name, settings, shards, quantization, with_head, store)
            }
        }
    })
}
