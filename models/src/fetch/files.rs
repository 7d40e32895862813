//! Which of the files in a folder or repository make up the model.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::error::{At, ModelError};

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub(super) const CHAT_TEMPLATE: &str = "chat_template.jinja";

/// Among several GGUF files, the first of these is taken unless the user asks for another.
pub(super) const PREFERRED: [&str; 3] = ["q4_k_m", "q4_0", "q8_0"];

/// Neither the parts nor the shards are ever empty.
#[derive(Debug, PartialEq)]
pub(super) enum Files {
    Gguf(Vec<PathBuf>),
    Safetensors { settings: Vec<PathBuf>, shards: Vec<PathBuf> },
}

impl Files {
    /// `names` are relative to `place`, and so is the result.
    pub fn choose(
        place: &str,
        names: &[PathBuf],
        quantization: Option<&str>,
    ) -> Result<Self, ModelError> {
        let has = |name: &str| names.iter().any(|found| found == Path::new(name));
        let checkpoints = first_parts(names, "safetensors");
        let checkpoint = checkpoints.iter().find(|first| stem(first) == "model");
        let ggufs = first_parts(names, "gguf");
        match checkpoint.or(sole(&checkpoints)) {
            Some(first) if has(CONFIG) || ggufs.is_empty() => {
                let optional = [TOKENIZER_CONFIG, CHAT_TEMPLATE].into_iter().filter(|n| has(n));
                let settings = [CONFIG, TOKENIZER].into_iter().chain(optional).map(PathBuf::from);
                Ok(Self::Safetensors { settings: settings.collect(), shards: all_parts(first) })
            }
            _ if ggufs.is_empty() => Err(ModelError::NotFound(format!(
                "{place} holds neither a GGUF file nor model.safetensors; weights in another \
                 format, such as pytorch_model.bin, must first be saved as safetensors"
            ))),
            _ => Ok(Self::Gguf(all_parts(choose_gguf(place, &ggufs, quantization)?))),
        }
    }

    pub fn under(self, folder: &Path) -> Self {
        let under = |names: Vec<PathBuf>| names.iter().map(|name| folder.join(name)).collect();
        match self {
            Self::Gguf(parts) => Self::Gguf(under(parts)),
            Self::Safetensors { settings, shards } => {
                Self::Safetensors { settings: under(settings), shards: under(shards) }
            }
        }
    }

    /// The weights come last, so a download that has them has everything.
    pub fn paths(&self) -> Vec<&PathBuf> {
        match self {
            Self::Gguf(parts) => parts.iter().collect(),
            Self::Safetensors { settings, shards } => settings.iter().chain(shards).collect(),
        }
    }

    pub fn check_complete(&self) -> Result<(), ModelError> {
        match self.paths().into_iter().find(|path| !path.is_file()) {
            Some(path) => Err(ModelError::NotFound(format!(
                "{} is missing; it is part of the model and belongs beside its other files",
                path.display()
            ))),
            None => Ok(()),
        }
    }
}

fn choose_gguf<'a>(
    place: &str,
    ggufs: &'a [PathBuf],
    quantization: Option<&str>,
) -> Result<&'a PathBuf, ModelError> {
    let tagged = |tag: &str| -> Vec<_> { ggufs.iter().filter(|gguf| is_in(gguf, tag)).collect() };
    let candidates = match quantization {
        Some(tag) => tagged(tag),
        None => (PREFERRED.into_iter().map(tagged).find(|found| !found.is_empty()))
            .unwrap_or_else(|| ggufs.iter().collect()),
    };
    // A repository may offer the same weights both whole and split.
    match candidates.first() {
        Some(first) if candidates.iter().all(|other| stem(other) == stem(first)) => Ok(first),
        _ => Err(ModelError::NotFound(format!(
            "cannot choose among the GGUF files of {place}: {}. Put the end of one name after a \
             colon, as in :q8_0, or give the path of one file",
            ggufs.iter().map(|gguf| format!("{gguf:?}")).collect::<Vec<_>>().join(", ")
        ))),
    }
}

/// Whether the file's name ends in that quantisation.
pub(super) fn is_in(gguf: &Path, quantization: &str) -> bool {
    let plain = |text: &str| text.replace("fp16", "f16").replace("fp32", "f32");
    (plain(&stem(gguf)).strip_suffix(&plain(quantization)))
        .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
}

/// The names of the files in a folder.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, ModelError> {
    let entries = fs::read_dir(folder).at(folder)?;
    entries.map(|entry| Ok(entry.at(folder)?.file_name().into())).collect()
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Every part of `NAME-00002-of-00003.EXT`, in order. Any other file is its own only part.
pub(super) fn all_parts(path: &Path) -> Vec<PathBuf> {
    let Some((name, count)) = split_name(path) else { return vec![path.to_owned()] };
    let extension = path.extension().unwrap_or_default().display();
    let part = |n| path.with_file_name(format!("{name}-{n:05}-of-{count:05}.{extension}"));
    (1..=count).map(part).collect()
}

fn split_name(path: &Path) -> Option<(&str, u16)> {
    let (rest, count) = path.file_stem()?.to_str()?.rsplit_once("-of-")?;
    let (name, number) = rest.rsplit_once('-')?;
    let parse = |digits: &str| digits.parse::<u16>().ok().filter(|_| digits.len() == 5);
    let count = parse(count)?;
    (1..=count).contains(&parse(number)?).then_some((name, count))
}

/// The name in lower case, without folder, part number or extension.
fn stem(path: &Path) -> String {
    match split_name(path) {
        Some((name, _)) => name.to_lowercase(),
        None => path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase(),
    }
}

fn first_parts(names: &[PathBuf], extension: &str) -> Vec<PathBuf> {
    // `mmproj` is the image half of a vision model, and `._NAME` is macOS's note about NAME.
    let is_model = |name: &Path| !stem(name).starts_with('.') && !stem(name).contains("mmproj");
    let found = names.iter().filter(|name| has_extension(name, extension) && is_model(name));
    let firsts: BTreeSet<_> = found.map(|name| all_parts(name).swap_remove(0)).collect();
    // Files at the top come before those in subfolders.
    let mut firsts = Vec::from_iter(firsts);
    firsts.sort_by_key(|first| first.components().count());
    firsts
}

fn sole(paths: &[PathBuf]) -> Option<&PathBuf> {
    paths.first().filter(|_| paths.len() == 1)
}
