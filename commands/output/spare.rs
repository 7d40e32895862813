//! What no output may replace: the files that its run reads, under any of their names.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use same_file::Handle;

const MODEL_SETTINGS: [&str; 4] =
    ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"];

/// Whether `file` is one of `inputs`, among which `-` is stdin.
pub(crate) fn is_input(file: &Path, inputs: &[impl AsRef<Path>]) -> bool {
    regular(file).is_some_and(|file| is_among(&file, inputs))
}

/// Refuses `>> INPUT`. With `> INPUT`, the shell has emptied the file already.
pub(crate) fn spare_from_stdout(inputs: &[impl AsRef<Path>]) -> Result<()> {
    let holds_data =
        |out: &Handle| out.as_file().metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    let is_input = Handle::stdout().is_ok_and(|out| holds_data(&out) && is_among(&out, inputs));
    ensure!(!is_input, "stdout goes to a file that is also an input; choose another output");
    Ok(())
}

fn is_among(file: &Handle, inputs: &[impl AsRef<Path>]) -> bool {
    let open = |input: &Path| if input == "-" { Handle::stdin().ok() } else { regular(input) };
    inputs.iter().filter_map(|input| open(input.as_ref())).any(|input| input == *file)
}

/// Opening a named pipe would wait for its other end.
fn regular(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// Goes by the name, since presets, probes and ensembles bring models that no flag names.
pub(super) fn is_part_of_a_model(file: &Path) -> bool {
    let has = |path: &Path, extension| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
    };
    let is_beside_weights = || {
        let others =
            fs::read_dir(Path::new(".").join(file).with_file_name("")).into_iter().flatten();
        others.flatten().any(|other| has(&other.path(), "safetensors"))
    };
    let is_setting = MODEL_SETTINGS.iter().any(|name| file.ends_with(name));
    file.is_file()
        && (has(file, "gguf") || has(file, "safetensors") || (is_setting && is_beside_weights()))
}
