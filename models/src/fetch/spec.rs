//! What the text after `--model` names. Nothing here uses the network.

use std::path::{Path, PathBuf};

use super::error::{At, ModelError};
use super::files::{self, has_extension};

struct Preset {
    name: &'static str,
    repository: &'static str,
    /// Probes are fitted to exact weights, so these must not follow their publisher's changes.
    commit: &'static str,
}

/// The presets that are of use only with their heads.
const CROSS_ENCODERS: [&str; 2] = ["reranker", "entailment"];

const PRESETS: [Preset; 8] = [
    Preset {
        name: "smollm2-360m",
        repository: "HuggingFaceTB/SmolLM2-360M-Instruct",
        commit: "a10cc1512eabd3dde888204e902eca88bddb4951",
    },
    Preset {
        name: "smollm2-135m",
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        commit: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    },
    Preset {
        name: "multilingual",
        repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    },
    Preset {
        name: "labse",
        repository: "sentence-transformers/LaBSE",
        commit: "836121a0533e5664b21c7aacc5d22951f2b8b25b",
    },
    Preset {
        name: "minilm",
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    },
    Preset {
        name: "reranker",
        repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
        commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    },
    Preset {
        name: "entailment",
        repository: "cross-encoder/nli-MiniLM2-L6-H768",
        commit: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    },
    Preset {
        name: "qwen2.5-7b",
        repository: "Qwen/Qwen2.5-7B-Instruct-GGUF",
        commit: "bb5d59e06d9551d752d08b292a50eb208b07ab1f",
    },
];

#[derive(Debug, PartialEq)]
pub(super) enum Place {
    Hub { name: String, commit: Option<&'static str> },
    Folder(PathBuf),
    Gguf(PathBuf),
}

#[derive(Debug, PartialEq)]
pub(super) struct Spec {
    /// The spelling that means the same in every folder.
    pub source: String,
    pub place: Place,
    /// In lower case.
    pub quantization: Option<String>,
}

impl Spec {
    pub fn parse(text: &str) -> Result<Self, ModelError> {
        let (name, quantization) = match text.rsplit_once(':') {
            Some((name, tag)) if is_word(tag, "_") && !Path::new(text).exists() => {
                (name, Some(tag.to_ascii_lowercase()))
            }
            _ => (text, None),
        };
        let (mut source, place) = locate(name)?;
        if let Some(quantization) = &quantization {
            if matches!(place, Place::Gguf(_)) {
                return Err(ModelError::Unsupported(format!(
                    "{name} is a GGUF file, which is used as it is: leave out :{quantization}"
                )));
            }
            source = format!("{source}:{quantization}");
        }
        Ok(Self { source, place, quantization })
    }

    pub fn is_cross_encoder(&self) -> bool {
        self.source.split(':').next().is_some_and(|name| CROSS_ENCODERS.contains(&name))
    }
}

fn locate(name: &str) -> Result<(String, Place), ModelError> {
    let hub = |preset: &Preset| Place::Hub {
        name: preset.repository.to_owned(),
        commit: Some(preset.commit),
    };
    let path = Path::new(name);
    if let Some(preset) = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)) {
        Ok((preset.name.to_owned(), hub(preset)))
    } else if path.exists() {
        on_disk(path)
    } else if let Some(preset) = PRESETS.iter().find(|p| p.repository.eq_ignore_ascii_case(name)) {
        Ok((preset.repository.to_owned(), hub(preset)))
    } else if is_repository(name) {
        Ok((name.to_owned(), Place::Hub { name: name.to_owned(), commit: None }))
    } else {
        Err(ModelError::NotFound(format!(
            "no model {name:?}: there is no such file or folder. Give a preset ({}), a Hugging \
             Face repository as OWNER/NAME, a GGUF file or a folder of safetensors",
            PRESETS.map(|preset| preset.name).join(", ")
        )))
    }
}

fn on_disk(path: &Path) -> Result<(String, Place), ModelError> {
    let path = std::path::absolute(path).at(path)?;
    let file = path.file_name().filter(|_| !path.is_dir());
    // Only the folder is resolved: in the hub's cache a file links to a blob with another name.
    let folder = file.and(path.parent()).unwrap_or(&path).canonicalize().at(&path)?;
    Ok(match file {
        Some(file) if !has_extension(&path, "safetensors") => {
            let first = files::all_parts(&folder.join(file)).swap_remove(0);
            (first.display().to_string(), Place::Gguf(first))
        }
        _ => (folder.display().to_string(), Place::Folder(folder)),
    })
}

fn is_repository(name: &str) -> bool {
    let is_part = |part: &str| is_word(part, "_-.") && !part.starts_with('.');
    let is_file = ["gguf", "safetensors"].iter().any(|kind| has_extension(Path::new(name), kind));
    !is_file && name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

fn is_word(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}
