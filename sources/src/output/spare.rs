//! What no output may replace: the files that its run reads, models and databases, under any name.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use same_file::Handle;

use super::OutputError;
use crate::private::SIDE_FILES;

const MODEL_SETTINGS: [&str; 5] = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "model.safetensors.index.json",
];

/// Whether `file` is one of `inputs`, among which `-` is stdin.
pub fn is_input(file: &Path, inputs: &[impl AsRef<Path>]) -> bool {
    regular(file).is_some_and(|file| is_among(&file, inputs))
}

/// Refuses `>> INPUT`. With `> INPUT`, the shell has emptied the file already.
pub fn spare_from_stdout(inputs: &[impl AsRef<Path>]) -> Result<(), OutputError> {
    let holds_data =
        |out: &Handle| out.as_file().metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    let is_input = Handle::stdout().is_ok_and(|out| holds_data(&out) && is_among(&out, inputs));
    if is_input { Err(OutputError::StdoutIsInput) } else { Ok(()) }
}

fn is_among(file: &Handle, inputs: &[impl AsRef<Path>]) -> bool {
    let open = |input: &Path| if input == "-" { Handle::stdin().ok() } else { regular(input) };
    inputs.iter().filter_map(|input| open(input.as_ref())).any(|input| input == *file)
}

/// Opening a named pipe would wait for its other end.
fn regular(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// The model or database that `file` belongs to, in words. It goes by the file itself, since no
/// flag names the cache, a desk's database, or the model that a preset or an ensemble brings.
pub(super) fn part_of(file: &Path) -> Option<&'static str> {
    let name = file.file_name()?.to_string_lossy();
    let database = SIDE_FILES.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    // By name, since this very run may be about to make them.
    if ["readings.sqlite", "readings.lock"].contains(&database) {
        Some("the cache")
    } else if [&name, database]
        .iter()
        .any(|it| starts_with(&file.with_file_name(it), b"SQLite format 3\0"))
    {
        Some("a database")
    } else {
        is_part_of_a_model(file).then_some("a model")
    }
}

fn starts_with<const N: usize>(file: &Path, signature: &[u8; N]) -> bool {
    let mut start = [0; N];
    file.is_file()
        && File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == *signature
}

fn is_part_of_a_model(file: &Path) -> bool {
    let has = |path: &Path, extension| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
    };
    let is_beside_weights = || {
        let others =
            fs::read_dir(Path::new(".").join(file).with_file_name("")).into_iter().flatten();
        others.flatten().any(|other| has(&other.path(), "safetensors"))
    };
    let is_setting = MODEL_SETTINGS.iter().any(|name| file.ends_with(name));
    let is_weights = has(file, "gguf") || has(file, "safetensors") || starts_with(file, b"GGUF");
    // The hub's cache has a folder for each repository, in which files are named by their hashes.
    let is_download = file.iter().any(|part| part.as_encoded_bytes().starts_with(b"models--"));
    file.is_file() && (is_weights || is_download || (is_setting && is_beside_weights()))
}
