//! Holds a file in the Hugging Face cache to the checksum that the hub gave for it.
//!
//! The cache links each file to a blob that is named by that checksum: SHA-256 for a large file,
//! and Git's SHA-1 for a small one. A file that is no such link cannot be checked.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use ring::digest::{Algorithm, Context, SHA1_FOR_LEGACY_USE_ONLY as SHA1, SHA256};

pub(super) fn is_damaged(file: &Path) -> bool {
    let Ok(blob) = fs::read_link(file) else { return false };
    let is_damaged = contradicts(file, &blob.file_name().unwrap_or_default().to_string_lossy());
    if is_damaged {
        tracing::warn!("{} does not have the checksum that the hub gave", file.display());
    }
    is_damaged
}

/// Whether `tag` is a checksum, and not that of the file.
pub(super) fn contradicts(file: &Path, tag: &str) -> bool {
    if !tag.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return false;
    }
    // A file that cannot be read is left to what reads it next, which says why.
    let differs = |algorithm, start: &str| {
        digest(algorithm, start, file).is_ok_and(|found| !found.eq_ignore_ascii_case(tag))
    };
    match (tag.len(), fs::metadata(file)) {
        (64, _) => differs(&SHA256, ""),
        // A mirror may give the plain SHA-1.
        (40, Ok(about)) => differs(&SHA1, &format!("blob {}\0", about.len())) && differs(&SHA1, ""),
        _ => false,
    }
}

/// Of `start` and then the file, in hex digits.
fn digest(algorithm: &'static Algorithm, start: &str, file: &Path) -> io::Result<String> {
    let mut hash = Context::new(algorithm);
    hash.update(start.as_bytes());
    let mut file = BufReader::with_capacity(1 << 20, File::open(file)?);
    while !file.fill_buf()?.is_empty() {
        hash.update(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}
