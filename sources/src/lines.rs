//! Numbered lines of text, of bounded size.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{ReadError, Result};

/// The most that one row, or one plain text file, may hold.
pub(crate) const MAX_ROW_BYTES: usize = 10_000_000;
pub(crate) const NOT_TEXT: &str =
    "is not a text file: it holds zero bytes (for UTF-16, add --encoding utf-16le)";
pub(crate) const NOT_UTF8: &str =
    "is not UTF-8; name the file's encoding, as in --encoding windows-1252";

pub(crate) type Text = Box<dyn BufRead + Send>;

pub(crate) struct Lines {
    text: Text,
    number: usize,
}

impl Lines {
    pub(crate) fn new(text: Text) -> Self {
        Self { text, number: 0 }
    }

    /// The number of the line last read.
    pub(crate) fn number(&self) -> usize {
        self.number
    }

    /// The next line with its ending, which is LF, CRLF or CR.
    pub(crate) fn read(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.text.fill_buf()?;
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let taken = end.map_or(buffer.len(), |end| end + 1);
            line.extend_from_slice(&buffer[..taken]);
            self.text.consume(taken);
            if line.len() > MAX_ROW_BYTES {
                return Err(too_long(self.number + 1));
            }
            if end.is_some() || taken == 0 {
                break;
            }
        }
        if line.ends_with(b"\r") && self.text.fill_buf()?.starts_with(b"\n") {
            line.push(b'\n');
            self.text.consume(1);
        }
        if line.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        if line.contains(&0) {
            return Err(ReadError::at(self.number, NOT_TEXT));
        }
        String::from_utf8(line).map(Some).map_err(|_| ReadError::at(self.number, NOT_UTF8))
    }
}

/// Bytes that are meant to be UTF-8 pass unchecked.
pub(crate) fn decoded(bytes: Box<dyn Read + Send>, encoding: Option<&'static Encoding>) -> Text {
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(encoding.is_none())
        .bom_override(true)
        .strip_bom(true)
        .build(bytes);
    Box::new(BufReader::with_capacity(1 << 16, text))
}

/// As `fs::read_to_string`, for a file that may be of any size, or never end.
pub fn read_at_most(path: &Path, megabytes: u64) -> io::Result<String> {
    String::from_utf8(at_most(File::open(path)?, megabytes)?)
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8"))
}

pub(crate) fn at_most(bytes: impl Read, megabytes: u64) -> io::Result<Vec<u8>> {
    let mut all = Vec::new();
    if bytes.take(megabytes * 1_000_000 + 1).read_to_end(&mut all)? as u64 > megabytes * 1_000_000 {
        return Err(io::Error::other(format!("it is over the limit of {megabytes} MB")));
    }
    Ok(all)
}

pub(crate) fn too_long(line: usize) -> ReadError {
    ReadError::at(line, over_the_limit())
}

pub(crate) fn over_the_limit() -> String {
    format!("the article that starts here is over the limit of {} MB", MAX_ROW_BYTES / 1_000_000)
}
