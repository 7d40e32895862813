//! A file's bytes, readable any number of times, and what kind of file they make.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::gzip::{self, Unpacked};
use super::handle::{Handle, cannot_copy};
use super::links::Served;
use crate::error::{ReadError, Result};
use crate::lines::{Lines, NOT_TEXT, Text, decoded};

/// The most that is copied to a temporary file.
pub(super) const MAX_COPY_BYTES: u64 = 4_000_000_000;
const START_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Warc,
    Pdf,
    Parquet,
    /// An Excel workbook, a Word document, or any other ZIP archive.
    Zip,
    /// An Excel 97 workbook, or any other Office document of that time.
    OldOffice,
}

const KINDS: [(&[u8], Kind); 6] = [
    (b"WARC/1.", Kind::Warc),
    (b"WARC/0.", Kind::Warc),
    (b"%PDF-", Kind::Pdf),
    (b"PAR1\x15", Kind::Parquet),
    (b"PK\x03\x04", Kind::Zip),
    (b"\xD0\xCF\x11\xE0", Kind::OldOffice),
];

/// How a file starts, what that makes it, and what to do about it.
const REFUSED: [(&[u8], &str); 5] = [
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it"),
    (b"\xFD7zXZ", "compressed with xz; unpack it"),
    (b"BZh91AY", "compressed with bzip2; unpack it"),
    (b"{\\rtf", "an RTF document; save it as DOCX or plain text"),
    (b"From: <Saved by", "a web archive; save the page as HTML"),
];

#[derive(Debug)]
pub(super) struct Source {
    pub(super) kind: Kind,
    pub(super) served: Option<Served>,
    is_packed: bool,
    bytes: Bytes,
    pub(super) encoding: Option<&'static Encoding>,
}

#[derive(Debug)]
enum Bytes {
    /// Opened anew for each pass, since thousands of files cannot all stay open.
    File(PathBuf),
    /// A file without a name, which is gone however the run ends.
    Copy(Handle),
}

impl Source {
    pub(super) fn of_file(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        Self::of(Bytes::File(path.to_owned()), encoding)
    }

    pub(super) fn of_handle(
        handle: Handle,
        encoding: Option<&'static Encoding>,
        served: Option<Served>,
    ) -> Result<Self> {
        Ok(Self { served, ..Self::of(Bytes::Copy(handle), encoding)? })
    }

    fn of(bytes: Bytes, encoding: Option<&'static Encoding>) -> Result<Self> {
        let mut source = Self { kind: Kind::Text, served: None, is_packed: false, bytes, encoding };
        let mut start = start_of(source.handle()?)?;
        if start.starts_with(gzip::SIGNATURE) {
            source.is_packed = true;
            start = start_of(source.unpacked()?)?;
        }
        source.kind = kind(&start, encoding)?;
        let needs_seeking = matches!(source.kind, Kind::Parquet | Kind::Zip | Kind::OldOffice);
        if source.is_packed && (needs_seeking || start.starts_with(gzip::SIGNATURE)) {
            return Err(ReadError::new("is packed twice; unpack it once, with gzip -d"));
        }
        Ok(source)
    }

    /// UTF-8 that was written to a temporary file.
    pub(super) fn of_text(file: File) -> Self {
        let bytes = Bytes::Copy(Handle::new(file));
        Self { kind: Kind::Text, served: None, is_packed: false, bytes, encoding: None }
    }

    pub(super) fn copy(mut pipe: impl Read, encoding: Option<&'static Encoding>) -> Result<Self> {
        let start = start_of(&mut pipe)?;
        kind(&start, encoding)?;
        let mut file = tempfile::tempfile().map_err(cannot_copy)?;
        let mut whole = start.as_slice().chain(pipe).take(MAX_COPY_BYTES + 1);
        if io::copy(&mut whole, &mut file).map_err(cannot_copy)? > MAX_COPY_BYTES {
            let limit = MAX_COPY_BYTES / 1_000_000_000;
            return Err(ReadError::new(format!(
                "a pipe may bring {limit} GB; name a file instead"
            )));
        }
        Self::of_handle(Handle::new(file), encoding, None)
    }

    /// That of `path`. For a download, that of a table's link, or else the one that its type implies.
    pub(super) fn extension(&self, path: &Path) -> String {
        let Some(served) = &self.served else { return extension(path) };
        let own = extension(Path::new(served.url.path()));
        let is_table = ["csv", "tsv", "jsonl", "ndjson"].contains(&own.as_str());
        let implied =
            ["html", "json", "csv"].into_iter().find(|it| served.content_type.contains(it));
        implied.filter(|_| !is_table).map_or(own, String::from)
    }

    pub(super) fn handle(&self) -> Result<Handle> {
        Ok(match &self.bytes {
            Bytes::File(path) => Handle::new(File::open(path)?),
            Bytes::Copy(handle) => handle.at(0),
        })
    }

    fn unpacked(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match self.is_packed {
            true => Box::new(Unpacked::new(self.handle()?)),
            false => Box::new(self.handle()?),
        })
    }

    /// Unpacked, and decoded if they are text.
    pub(super) fn text(&self) -> Result<Text> {
        Ok(match self.kind {
            Kind::Text => decoded(self.unpacked()?, self.encoding),
            _ => Box::new(BufReader::with_capacity(1 << 16, self.unpacked()?)),
        })
    }

    /// All of [`text`](Self::text), for a format that is parsed in one piece.
    pub(super) fn whole(&self, megabytes: usize) -> Result<Vec<u8>> {
        crate::lines::at_most(self.text()?, megabytes as u64).map_err(ReadError::new)
    }

    pub(super) fn lines(&self) -> Result<Lines> {
        self.text().map(Lines::new)
    }

    /// The first few thousand characters.
    pub(super) fn start(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&start_of(self.text()?)?).into_owned())
    }
}

/// `a.csv` for `a.csv.gz`.
pub(super) fn unpacked_name(path: &Path) -> PathBuf {
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    if is_packed { path.with_extension("") } else { path.to_owned() }
}

/// In lower case, and without `.gz`.
pub(super) fn extension(path: &Path) -> String {
    unpacked_name(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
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
    let is_encoded = encoding.is_some() || Encoding::for_bom(start).is_some();
    if !is_encoded
        && !start.starts_with(gzip::SIGNATURE)
        && start.iter().take(512).any(|&it| it == 0)
    {
        return Err(ReadError::new(NOT_TEXT));
    }
    Ok(Kind::Text)
}
