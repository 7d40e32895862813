//! The name of a set of weights.
//!
//! A GGUF file from elsewhere is named by a hash of its bytes. A converted model is named by a
//! hash of what went into the quantiser, whose rounding may differ between processors. The
//! converted file carries that name in a stamp, its first piece of metadata, followed by a seal:
//! a hash of the rest of the file. A stamp that another tool copied along fails its seal.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use blake3::Hasher;

use super::error::{At, ModelError};

const DIGITS: usize = 16;
pub(super) const STAMP_KEY: &str = "newsjury.fingerprint.v1";
pub(super) const STAMP_LENGTH: usize = 2 * DIGITS;
/// After GGUF's header, the key with its length, and the value's type and length.
const STAMP_START: usize = 24 + 8 + STAMP_KEY.len() + 4 + 8;
const STAMP_END: usize = STAMP_START + STAMP_LENGTH;

pub(super) fn digits(hasher: &Hasher) -> String {
    hasher.finalize().to_hex()[..DIGITS].to_owned()
}

pub(super) fn of_gguf(parts: &[PathBuf]) -> Result<String, ModelError> {
    let mut whole = Hasher::new();
    for part in parts {
        let (head, seal) = head_and_seal(part).at(part)?;
        if !head.starts_with(b"GGUF") {
            return Err(ModelError::Damaged(format!(
                "{} is not a GGUF file; give a whole GGUF file or a folder of safetensors",
                part.display()
            )));
        }
        let stamped = head.get(STAMP_START..).and_then(|stamp| str::from_utf8(stamp).ok());
        if let Some(fingerprint) = stamped.and_then(|stamp| stamp.strip_suffix(&seal))
            && fingerprint.len() == DIGITS
            && fingerprint.bytes().all(|digit| digit.is_ascii_hexdigit())
            && parts.len() == 1
        {
            return Ok(fingerprint.to_owned());
        }
        whole.update(&head).update(seal.as_bytes());
    }
    Ok(digits(&whole))
}

/// Fills in the blank stamp of a converted file, and flushes the file to disk.
pub(super) fn stamp(gguf: &Path, fingerprint: &str) -> io::Result<()> {
    let (_, seal) = head_and_seal(gguf)?;
    let mut file = OpenOptions::new().write(true).open(gguf)?;
    file.seek(SeekFrom::Start(STAMP_START as u64))?;
    write!(file, "{fingerprint}{seal}")?;
    file.sync_all()
}

fn head_and_seal(path: &Path) -> io::Result<(Vec<u8>, String)> {
    let file = File::open(path)?;
    let mut head = Vec::new();
    (&file).take(STAMP_END as u64).read_to_end(&mut head)?;
    let mut rest = Hasher::new();
    if head.starts_with(b"GGUF") {
        rest.update_reader(&file)?;
    }
    Ok((head, digits(&rest)))
}
