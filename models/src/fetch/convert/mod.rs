//! Safetensors to GGUF: written out a tensor at a time, then quantised by llama.cpp.

mod checkpoint;
mod config;
mod decoder;
mod encoder;
mod gguf;
mod head;
mod tokenizer;
mod vocabulary;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use blake3::Hasher;
use serde::de::DeserializeOwned;

use super::error::{At, ModelError};
use super::fingerprint::{self, STAMP_KEY, STAMP_LENGTH};
use super::store::{Entry, PARTIAL, Store};
use crate::llama::{Quantization, quantize};
use checkpoint::Checkpoint;
use config::Config;
use gguf::Gguf;

/// K-quants work on blocks of this many weights. At other widths llama.cpp falls back on larger,
/// slower types.
const K_QUANT_BLOCK: u32 = 256;

/// Converts the model, unless the store has it from this or any other copy.
pub(super) fn once(
    name: &str,
    settings: &[PathBuf],
    shards: &[PathBuf],
    quantization: Option<&str>,
    with_head: bool,
    store: &Store,
) -> Result<Entry, ModelError> {
    let (mut config, folder) = (Config::read(&settings[0])?, settings[0].with_file_name(""));
    if with_head {
        config.pair = Some(head::pair_frame(name, &folder, &config)?);
    }
    let quantization = match quantization {
        Some(name) => quantization_named(name)?,
        None if config.architecture.is_encoder() => Quantization::Q8_0,
        None if config.width.is_multiple_of(K_QUANT_BLOCK) => Quantization::Q4KM,
        None => Quantization::Q4_0,
    };
    let mut gguf = Gguf::default();
    gguf.set(STAMP_KEY, "0".repeat(STAMP_LENGTH).as_str());
    config.describe(&mut gguf);
    let checkpoint = Checkpoint::open(shards)?;
    if config.architecture.is_encoder() {
        encoder::describe(&config, &checkpoint, &mut gguf)?;
    } else {
        decoder::describe(&config, &checkpoint, &mut gguf)?;
    }
    head::describe(&config, &checkpoint, &mut gguf)?;
    vocabulary::describe(&folder, &config, &mut gguf)?;

    let mut hasher = Hasher::new();
    gguf.write(&mut hasher).at(&shards[0])?;
    let fingerprint = fingerprint::digits(hasher.update(quantization.name().as_bytes()));
    let entry = Entry { gguf: store.folder().join(format!("{fingerprint}.gguf")), fingerprint };

    let is_done = || {
        let found = fingerprint::of_gguf(std::slice::from_ref(&entry.gguf));
        found.is_ok_and(|found| found == entry.fingerprint)
    };
    if !is_done() {
        let _turn = store.wait_for_turn(&entry.fingerprint)?;
        if !is_done() {
            tracing::info!("Converting {name} to {}, once", quantization.name());
            write(name, &gguf, quantization, &entry)?;
        }
    }
    Ok(entry)
}

/// Whether a model with this `config.json` can be converted.
pub(super) fn check_config(path: &Path) -> Result<(), ModelError> {
    Config::read(path).map(drop)
}

pub(super) fn quantization_named(name: &str) -> Result<Quantization, ModelError> {
    Quantization::ALL.into_iter().find(|known| known.name() == name).ok_or_else(|| {
        let known = Quantization::ALL.map(Quantization::name).join(", ");
        ModelError::Unsupported(format!("cannot quantise to {name}; choose among {known}"))
    })
}

/// The file gets its name last, so a run that is killed leaves nothing that looks like a model.
fn write(
    name: &str,
    gguf: &Gguf,
    quantization: Quantization,
    entry: &Entry,
) -> Result<(), ModelError> {
    let scratch = Scratch::replace(entry.gguf.with_extension(PARTIAL))?;
    let (whole, quantized) = (scratch.0.join("whole"), scratch.0.join("quantized"));
    let mut file = BufWriter::with_capacity(1 << 20, File::create(&whole).at(&whole)?);
    gguf.write(&mut file).and_then(|()| file.flush()).at(&whole)?;
    drop(file);
    quantize(&whole, &quantized, quantization).map_err(|reason| {
        let folder = scratch.0.with_file_name("");
        ModelError::Damaged(format!(
            "cannot quantise {name}: {reason}. Check that its weights are sound and that {} has \
             room",
            folder.display()
        ))
    })?;
    fingerprint::stamp(&quantized, &entry.fingerprint).at(&quantized)?;
    fs::rename(&quantized, &entry.gguf).at(&entry.gguf)
}

/// A folder that goes when dropped. Its name is fixed, so the next run clears a killed run's.
struct Scratch(PathBuf);

impl Scratch {
    fn replace(path: PathBuf) -> Result<Self, ModelError> {
        drop(Self(path.clone()));
        fs::create_dir_all(&path).at(&path)?;
        Ok(Self(path))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, ModelError> {
    let text = fs::read_to_string(path).at(path)?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| ModelError::damaged(path, error))
}
