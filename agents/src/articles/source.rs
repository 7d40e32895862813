//! A file's bytes, readable any number of times, and the kinds of file that are refused.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs::Encoding;

use super::error::{ReadError, Result};
use super::lines::{Lines, NOT_TEXT};

const MAX_PIPE_BYTES: u64 = 4_000_000_000;
const START_BYTES: u64 = 512;

/// How a file starts, what that makes it, and what to do about it.
const SIGNATURES: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a ZIP archive or an Office document; unpack it, or save it as CSV or text"),
    (b"\xD0\xCF\x11\xE0", "an Office document; save it as CSV or text"),
    (b"\x1F\x8B", "compressed with gzip; unpack it, or pipe it in: gzip -dc FILE | ... -"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it"),
    (b"\xFD7zXZ", "compressed with xz; unpack it"),
    (b"PAR1\x15", "a Parquet table; export it as CSV or JSON Lines"),
    (b"%PDF-", "a PDF; save its text"),
    (b"{\\rtf", "an RTF document; save it as plain text"),
];

#[derive(Debug)]
pub(super) struct Source {
    bytes: Bytes,
    encoding: Option<&'static Encoding>,
}

#[derive(Debug)]
enum Bytes {
    /// Opened anew for each pass, since thousands of files cannot all stay open.
    File(PathBuf),
    /// A pipe's contents, in a file without a name, which is gone however the run ends.
    Spool(Arc<Mutex<File>>),
}

impl Source {
    pub(super) fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        let bytes = if path == Path::new("-") {
            spool(io::stdin().lock(), encoding)?
        } else if path.starts_with("http:") || path.starts_with("https:") {
            return Err(ReadError::new("web pages are not fetched; save the article's text"));
        } else if path.is_dir() {
            return Err(ReadError::new("is a folder; name the files in it, as in FOLDER/*.txt"));
        } else if fs::metadata(path)?.is_file() {
            checked_start(&mut File::open(path)?, encoding)?;
            Bytes::File(path.to_owned())
        } else {
            spool(File::open(path)?, encoding)?
        };
        Ok(Self { bytes, encoding })
    }

    pub(super) fn lines(&self) -> Result<Lines> {
        let bytes: Box<dyn Read + Send> = match &self.bytes {
            Bytes::File(path) => Box::new(File::open(path)?),
            Bytes::Spool(file) => Box::new(SpoolReader { file: Arc::clone(file), position: 0 }),
        };
        Ok(Lines::new(bytes, self.encoding))
    }
}

/// The first bytes, unless they show that this is no text.
fn checked_start(bytes: &mut impl Read, encoding: Option<&'static Encoding>) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(START_BYTES).read_to_end(&mut start)?;
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(ReadError::new(format!("is not a text file: it is {kind}")));
    }
    if encoding.is_none() && Encoding::for_bom(&start).is_none() && start.contains(&0) {
        return Err(ReadError::new(NOT_TEXT));
    }
    Ok(start)
}

fn spool(mut pipe: impl Read, encoding: Option<&'static Encoding>) -> Result<Bytes> {
    let start = checked_start(&mut pipe, encoding)?;
    let cannot_copy = |error| ReadError::new(format!("cannot be copied to TMPDIR: {error}"));
    let mut file = tempfile::tempfile().map_err(cannot_copy)?;
    let mut whole = start.as_slice().chain(pipe).take(MAX_PIPE_BYTES + 1);
    if io::copy(&mut whole, &mut file).map_err(cannot_copy)? > MAX_PIPE_BYTES {
        let limit = MAX_PIPE_BYTES / 1_000_000_000;
        return Err(ReadError::new(format!("a pipe may bring {limit} GB; name a file instead")));
    }
    Ok(Bytes::Spool(Arc::new(Mutex::new(file))))
}

/// Has a position of its own, so that two passes can run side by side.
struct SpoolReader {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
