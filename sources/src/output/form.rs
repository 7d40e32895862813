//! What an output's name promises of its contents.

use std::path::Path;

use super::OutputError;

/// The extensions by which programs choose a reader. Any other, such as `.txt`, promises nothing.
const PROMISING: &str = "csv tsv tab json jsonl ndjson toml yaml yml xml html htm \
    parquet pq arrow feather orc avro h5 hdf5 npy npz pkl pickle rds dta sav sqlite sqlite3 db \
    xlsx xlsm xlsb xls ods docx pdf png svg gguf safetensors gz tgz bz2 xz zst lz4 zip 7z tar";

/// `written` has the extensions of the forms that the command writes.
pub(super) fn check_name(path: &Path, written: &[&str]) -> Result<(), OutputError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if written.contains(&&*extension) || !PROMISING.split(' ').any(|it| it == extension) {
        return Ok(());
    }
    let written = written.iter().map(|&it| it.to_owned()).collect();
    Err(OutputError::Misnamed { path: path.to_owned(), extension, written })
}
