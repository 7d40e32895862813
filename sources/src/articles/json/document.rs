//! An array of objects, or objects that span lines. One object is in memory at a time, and one that
//! is too large for an article is entered, since it may wrap them.

use std::io::{BufRead, Chain, Cursor, Read};

use serde_json::value::RawValue;

use super::object::Object;
use super::wrappers::{is_own_text, is_wrapper, rows, under};
use crate::articles::options::ReadOptions;
use crate::articles::source::Source;
use crate::error::{ReadError, Result};
use crate::lines::{MAX_ROW_BYTES, NOT_UTF8, Text, over_the_limit};

const MAX_DEPTH: usize = 127;
pub(super) const TOO_DEEP: &str = "the JSON is nested deeper than the limit of 127 levels";
/// Each level that is entered has its start read once more.
const MAX_ENTERED: usize = 8;
/// The archive that X gives its users assigns each array to a name that starts so.
pub(in crate::articles) const X_ARCHIVE: &str = "window.YTD.";

/// Finds where a value ends, without parsing it.
#[derive(Default)]
pub(super) struct Scan {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

pub(super) struct TooDeep;

impl Scan {
    pub(super) fn end_in(&mut self, bytes: &[u8]) -> std::result::Result<Option<usize>, TooDeep> {
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.is_in_string => self.is_escaped = true,
                b'"' if self.is_in_string && self.depth == 0 => return Ok(Some(at + 1)),
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                b'{' | b'[' if self.depth == MAX_DEPTH => return Err(TooDeep),
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' | b',' if self.depth == 0 => return Ok(Some(at)),
                b'}' | b']' if self.depth == 1 => return Ok(Some(at + 1)),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        Ok(None)
    }
}

/// A list or an object whose start has been read.
struct Entered {
    closing: u8,
    /// As for [`rows`].
    trail: String,
    rows_before: usize,
}

pub(in crate::articles) struct Document {
    /// What was read and put back, and then the rest.
    text: Chain<Cursor<Vec<u8>>, Text>,
    entered: Vec<Entered>,
    is_after_value: bool,
    /// Of the object being read.
    number: usize,
    rows: usize,
}

impl Document {
    pub(in crate::articles) fn new(source: &Source) -> Result<Self> {
        let mut text = source.text()?;
        if source.start()?.starts_with(X_ARCHIVE) {
            text.skip_until(b'=')?;
        }
        let text = Cursor::default().chain(text);
        Ok(Self { text, entered: Vec::new(), is_after_value: false, number: 0, rows: 0 })
    }

    /// The rows of the next object.
    pub(super) fn read(&mut self, options: &ReadOptions) -> Result<Option<Vec<Object>>> {
        self.number += 1;
        let found = self.next_rows(options);
        let found = found.map_err(|error| error.within(format_args!("object {}", self.number)))?;
        self.rows += found.as_ref().map_or(0, Vec::len);
        Ok(found)
    }

    fn next_rows(&mut self, options: &ReadOptions) -> Result<Option<Vec<Object>>> {
        loop {
            let open = self.entered.last();
            let (closing, trail) = (open.map(|it| it.closing), open.map(|it| it.trail.clone()));
            let (trail, is_after) = (trail.unwrap_or_default(), self.is_after_value);
            match (self.peek()?, closing) {
                (None, None) => return Ok(None),
                (None, _) => {
                    return Err(ReadError::new(
                        "the array is never closed; was the file cut short?",
                    ));
                }
                (Some(b'['), None) => self.enter(b']', trail)?,
                (Some(b','), Some(_)) if is_after => {
                    self.text.consume(1);
                    self.is_after_value = false;
                }
                (byte, Some(_)) if byte == closing => self.leave()?,
                (Some(b'{'), None | Some(b']')) if !is_after || closing.is_none() => {
                    match self.value()? {
                        Some(json) => {
                            return rows(Object::parse(&json).map_err(not_json)?, &trail, options)
                                .map(Some);
                        }
                        None => self.enter(b'}', trail)?,
                    }
                }
                (Some(b'"'), Some(b'}')) if !is_after => {
                    if let Some(found) = self.member(&trail, options)? {
                        return Ok(Some(found));
                    }
                }
                _ if closing == Some(b'}') || !trail.is_empty() => return Err(too_large()),
                _ => {
                    let error =
                        ReadError::new("is not a JSON object, as in [{\"text\": ...}, ...]");
                    return Err(if self.rows == 0 { error.of_other_kind() } else { error });
                }
            }
        }
    }

    fn member(&mut self, trail: &str, options: &ReadOptions) -> Result<Option<Vec<Object>>> {
        let key: String =
            serde_json::from_str(&self.value()?.ok_or_else(too_large)?).map_err(not_json)?;
        if self.peek()? != Some(b':') || key.len() > 1000 {
            return Err(too_large());
        }
        self.text.consume(1);
        match (self.peek()?, self.value()?) {
            (Some(b'"'), _) if is_own_text(&key, options) => return Err(too_large()),
            (_, Some(json)) => {
                let value: &RawValue = serde_json::from_str(&json).map_err(not_json)?;
                return is_wrapper(&key).then(|| under(&key, value, trail, options)).transpose();
            }
            (Some(b'['), None) => self.enter(b']', format!("{trail}{key}."))?,
            (Some(b'{'), None) => self.enter(b'}', format!("{trail}{key}."))?,
            _ => return Err(too_large()),
        }
        Ok(None)
    }

    fn enter(&mut self, closing: u8, trail: String) -> Result<()> {
        self.text.consume(1);
        self.is_after_value = false;
        self.entered.push(Entered { closing, trail, rows_before: self.rows });
        if self.entered.len() > MAX_ENTERED { Err(too_large()) } else { Ok(()) }
    }

    fn leave(&mut self) -> Result<()> {
        self.text.consume(1);
        self.is_after_value = true;
        match self.entered.pop() {
            Some(Entered { closing: b'}', rows_before, .. }) if rows_before == self.rows => {
                Err(too_large())
            }
            _ => Ok(()),
        }
    }

    /// The next byte that is no space.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let buffer = self.text.fill_buf()?;
            match buffer.len() - buffer.trim_ascii_start().len() {
                0 => return Ok(buffer.first().copied()),
                spaces => self.text.consume(spaces),
            }
        }
    }

    /// `None`, with the value left unread, if it is over the limit.
    fn value(&mut self) -> Result<Option<String>> {
        let (mut scan, mut json) = (Scan::default(), Vec::new());
        while json.len() <= MAX_ROW_BYTES {
            let buffer = self.text.fill_buf()?;
            let buffer = &buffer[..buffer.len().min(1 << 16)];
            if buffer.is_empty() {
                return Err(ReadError::new("is never closed; was the file cut short?"));
            }
            let end = scan.end_in(buffer).map_err(|_| ReadError::new(TOO_DEEP))?;
            let taken = end.unwrap_or(buffer.len());
            json.extend_from_slice(&buffer[..taken]);
            self.text.consume(taken);
            if end.is_some() && json.len() <= MAX_ROW_BYTES {
                self.is_after_value = true;
                return String::from_utf8(json).map(Some).map_err(|_| ReadError::new(NOT_UTF8));
            }
        }
        let rest = std::mem::replace(self.text.get_mut().1, Box::new(std::io::empty()));
        self.text.get_mut().0.read_to_end(&mut json)?;
        self.text = Cursor::new(json).chain(rest);
        Ok(None)
    }

    pub(super) fn fault(&self, problem: impl std::fmt::Display) -> ReadError {
        ReadError::new(format!("object {}: {problem}", self.number))
    }
}

fn too_large() -> ReadError {
    ReadError::new(over_the_limit())
}

fn not_json(cause: serde_json::Error) -> ReadError {
    ReadError::new(format!("is not JSON: {cause} of this object"))
}
