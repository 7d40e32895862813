//! The command, the software and the files behind a run.

use std::env::consts::{ARCH, OS};
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use newsjury_ensemble::Provenance;

use crate::newsroom::error::{Error, Result};

/// Its value may hold a key, and no stored file names a host.
const SECRET: &str = "--endpoint";

/// `words` start with the program's path.
pub(crate) fn provenance(words: Vec<OsString>, inputs: &[PathBuf]) -> Result<Provenance> {
    let mut provenance = Provenance::default();
    provenance.command =
        command(words.iter().map(|word| word.to_string_lossy().into_owned()).collect());
    provenance.versions = vec![
        ("newsjury".into(), env!("CARGO_PKG_VERSION").into()),
        ("system".into(), format!("{OS} {ARCH}")),
    ];
    // A pipe cannot be read twice.
    for path in inputs.iter().filter(|path| path.is_file()) {
        let mut hasher = blake3::Hasher::new();
        let read = File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
        read.map_err(|error| Error::Read(path.clone(), error))?;
        provenance
            .inputs
            .push((path.display().to_string(), hasher.finalize().to_hex()[..16].into()));
    }
    Ok(provenance)
}

fn command(words: Vec<String>) -> String {
    let program = words.first().and_then(|path| Path::new(path).file_stem()).unwrap_or_default();
    let arguments = words.windows(2).map(|pair| match pair[1].split_once('=') {
        _ if pair[0] == SECRET => "URL".into(),
        Some((SECRET, _)) => format!("{SECRET}=URL"),
        _ => quoted(&pair[1]),
    });
    [program.to_string_lossy().into_owned()]
        .into_iter()
        .chain(arguments)
        .collect::<Vec<_>>()
        .join(" ")
}

fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./=,:+@%".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_command_can_be_pasted_and_holds_no_key() {
        let words = [
            "/opt/newsjury",
            "it's $HOME",
            "",
            "--endpoint",
            "http://k@a",
            "--endpoint=http://k@b",
        ];
        assert_eq!(
            super::command(words.map(String::from).to_vec()),
            r"newsjury 'it'\''s $HOME' '' --endpoint URL --endpoint=URL"
        );
    }
}
