//! A file's bytes, readable any number of times, and what kind of file they make.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::gzip::{self, Unpacked};
use super::handle::Handle;
use crate::error::{ReadError, Result};
use crate::lines::{Lines, NOT_TEXT, Text, decoded};

/// The most that is copied to a temporary file.
pub(super) const MAX_COPY_BYTES: u64 = 4_000_000_000;
const START_BYTES: u64 = 512;

/// A file or a folder to read. `-` is standard input.
#[derive(Clone, Debug)]
pub struct InputFile {
    pub(super) path: PathBuf,
    pub(super) label: Option<String>,
    /// Read in place of `path`, which is then only a name.
    pub(super) opened: Option<Handle>,
}

impl InputFile {
    /// `label` names the label of every row, where the file as a whole has one.
    pub fn new(path: impl Into<PathBuf>, label: Option<&str>) -> Self {
        Self { path: path.into(), label: label.map(str::to_owned), opened: None }
    }

    /// A file that is open already, and may have no name on disk. It is read from its start.
    /// `name` tells its form, as `queue.csv` does, and stands for it in messages.
    pub fn opened(name: impl Into<PathBuf>, file: File) -> Self {
        Self { path: name.into(), label: None, opened: Some(Handle::new(file)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Gzip,
    Parquet,
    /// An Excel workbook, or any other ZIP archive.
    Zip,
    /// An Excel 97 workbook, or any other Office document of that time.
    OldOffice,
}

const KINDS: [(&[u8], Kind); 4] = [
    (gzip::SIGNATURE, Kind::Gzip),
    (b"PAR1\x15", Kind::Parquet),
    (b"PK\x03\x04", Kind::Zip),
    (b"\xD0\xCF\x11\xE0", Kind::OldOffice),
];

/// How a file starts, what that makes it, and what to do about it.
const REFUSED: [(&[u8], &str); 6] = [
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it"),
    (b"\xFD7zXZ", "compressed with xz; unpack it"),
    (b"BZh91AY", "compressed with bzip2; unpack it"),
    (b"%PDF-", "a PDF; save its text"),
    (b"{\\rtf", "an RTF document; save it as plain text"),
    (b"From: <Saved by", "a web archive; save the page as HTML"),
];

#[derive(Debug)]
pub(super) struct Source {
    pub(super) kind: Kind,
    bytes: Bytes,
    encoding: Option<&'static Encoding>,
}

#[derive(Debug)]
enum Bytes {
    /// Opened anew for each pass, since thousands of files cannot all stay open.
    File(PathBuf),
    /// A file without a name, which is gone however the run ends.
    Copy(Handle),
}

impl Source {
    pub(super) fn open(file: &InputFile, encoding: Option<&'static Encoding>) -> Result<Self> {
        let path = file.path.as_path();
        let source = if let Some(opened) = &file.opened {
            let kind = kind(&start_of(opened.at(0))?, encoding)?;
            Self { kind, bytes: Bytes::Copy(opened.at(0)), encoding }
        } else if path == Path::new("-") {
            Self::copy(io::stdin().lock(), encoding)?
        } else if path.starts_with("http:") || path.starts_with("https:") {
            return Err(ReadError::new(
                "web pages are not fetched; save the page, and name the file",
            ));
        } else if fs::metadata(path)?.is_file() {
            let kind = kind(&start_of(File::open(path)?)?, encoding)?;
            Self { kind, bytes: Bytes::File(path.to_owned()), encoding }
        } else {
            Self::copy(File::open(path)?, encoding)?
        };
        if source.kind == Kind::Gzip
            && kind(&start_of(source.unpacked()?)?, encoding)? != Kind::Text
        {
            return Err(ReadError::new("is packed twice; unpack it once, with gzip -d"));
        }
        Ok(source)
    }

    /// UTF-8 that was written to a temporary file.
    pub(super) fn of_text(file: File) -> Self {
        Self { kind: Kind::Text, bytes: Bytes::Copy(Handle::new(file)), encoding: None }
    }

    fn copy(mut pipe: impl Read, encoding: Option<&'static Encoding>) -> Result<Self> {
        let start = start_of(&mut pipe)?;
        let kind = kind(&start, encoding)?;
        let mut file = tempfile::tempfile().map_err(cannot_copy)?;
        let mut whole = start.as_slice().chain(pipe).take(MAX_COPY_BYTES + 1);
        if io::copy(&mut whole, &mut file).map_err(cannot_copy)? > MAX_COPY_BYTES {
            let limit = MAX_COPY_BYTES / 1_000_000_000;
            return Err(ReadError::new(format!(
                "a pipe may bring {limit} GB; name a file instead"
            )));
        }
        Ok(Self { kind, bytes: Bytes::Copy(Handle::new(file)), encoding })
    }

    pub(super) fn handle(&self) -> Result<Handle> {
        Ok(match &self.bytes {
            Bytes::File(path) => Handle::new(File::open(path)?),
            Bytes::Copy(handle) => handle.at(0),
        })
    }

    fn unpacked(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match self.kind {
            Kind::Gzip => Box::new(Unpacked::new(self.handle()?)),
            _ => Box::new(self.handle()?),
        })
    }

    pub(super) fn text(&self) -> Result<Text> {
        Ok(decoded(self.unpacked()?, self.encoding))
    }

    pub(super) fn lines(&self) -> Result<Lines> {
        self.text().map(Lines::new)
    }

    /// The first few hundred characters.
    pub(super) fn start(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&start_of(self.text()?)?).into_owned())
    }
}

pub(super) fn cannot_copy(error: impl std::fmt::Display) -> ReadError {
    ReadError::new(format!("cannot be copied to TMPDIR: {error}"))
}

fn start_of(bytes: impl Read) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(START_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

fn kind(start: &[u8], encoding: Option<&'static Encoding>) -> Result<Kind> {
    if let Some(&(_, kind)) = KINDS.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Ok(kind);
    }
    let is_tar = start.contains(&0) && start.get(257..262) == Some(b"ustar");
    let refused = REFUSED.iter().find(|(signature, _)| start.starts_with(signature));
    if let Some(what) = refused.map(|it| it.1).or(is_tar.then_some("a tar archive; unpack it")) {
        return Err(ReadError::new(format!("is not a text file: it is {what}")));
    }
    if encoding.is_none() && Encoding::for_bom(start).is_none() && start.contains(&0) {
        return Err(ReadError::new(NOT_TEXT));
    }
    Ok(Kind::Text)
}
