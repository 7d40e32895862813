//! What an output's name promises of its contents.

use std::path::Path;

use anyhow::{Result, ensure};

/// The extensions by which programs choose a reader. Any other, such as `.txt`, promises nothing.
const PROMISING: &str = "csv tsv tab json jsonl ndjson toml yaml yml xml html htm \
    parquet pq arrow feather orc avro h5 hdf5 npy npz pkl pickle rds dta sav sqlite sqlite3 db \
    xlsx xlsm xlsb xls ods docx pdf png svg gguf safetensors gz tgz bz2 xz zst lz4 zip 7z tar";

/// `written` has the extensions of the forms that the command writes.
pub(super) fn check_name(path: &Path, written: &[&str]) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    ensure!(
        written.contains(&&*extension) || !PROMISING.split(' ').any(|it| it == extension),
        "{} is named as a .{extension} file, which this command does not write; end the name in .{}",
        path.display(),
        written.join(" or .")
    );
    Ok(())
}
