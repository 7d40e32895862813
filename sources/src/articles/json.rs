//! JSON Lines and JSON arrays as a table whose columns are the objects' keys.

use std::io::{BufRead, Read};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::columns::Columns;
use super::object::Object;
use crate::error::{ReadError, Result};
use crate::lines::{Lines, MAX_ROW_BYTES, NOT_UTF8, Text, over_the_limit};

const MAX_KEYS: usize = 1000;
/// The parser's own limit.
const TOO_DEEP: &str = "the JSON is nested deeper than the limit of 127 levels";

pub(super) enum Objects {
    Lines(Lines),
    Document(Document),
}

impl Objects {
    fn read(&mut self) -> Result<Option<Object>> {
        match self {
            Self::Document(document) => document.read(),
            Self::Lines(lines) => loop {
                let Some(line) = lines.read()? else { return Ok(None) };
                if let Some(object) = parse(&line, lines.number())? {
                    return Ok(Some(object));
                }
            },
        }
    }

    /// Every key of the first `limit` objects, since a label may be missing from the early ones.
    pub(super) fn header(mut self, limit: usize) -> Result<Vec<String>> {
        let mut keys = Vec::new();
        for _ in 0..limit {
            let Some(object) = self.read()? else { break };
            for (key, _) in object.values {
                if !keys.contains(&key) {
                    keys.push(key);
                }
                if keys.len() > MAX_KEYS {
                    let problem = format!("the objects are over the limit of {MAX_KEYS} keys");
                    return Err(self.fault(problem));
                }
            }
        }
        Ok(keys)
    }

    pub(super) fn next_cells(
        &mut self,
        header: &[String],
        columns: &Columns,
    ) -> Result<Option<Vec<String>>> {
        let Some(mut object) = self.read()? else { return Ok(None) };
        let value = |column: usize| object.values.get(&header[column]).unwrap_or(&Value::Null);
        require_text(value(columns.text), columns.id.map(value))
            .map_err(|problem| self.fault(problem))?;
        Ok(Some(header.iter().map(|key| object.take(key)).collect()))
    }

    fn fault(&self, problem: impl std::fmt::Display) -> ReadError {
        match self {
            Self::Lines(lines) => ReadError::at(lines.number(), problem),
            Self::Document(document) => document.fault(problem),
        }
    }
}

/// An array of objects, or objects that span lines. One object is in memory at a time.
pub(super) struct Document {
    text: Text,
    place: Place,
    /// Of the object being read.
    number: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    OutsideArray,
    BeforeItem,
    AfterItem,
}

impl Document {
    pub(super) fn new(text: Text) -> Self {
        Self { text, place: Place::OutsideArray, number: 0 }
    }

    fn read(&mut self) -> Result<Option<Object>> {
        use Place::{AfterItem, BeforeItem, OutsideArray};
        self.number += 1;
        loop {
            self.place = match (self.text.fill_buf()?.first().copied(), self.place) {
                (None, OutsideArray) => return Ok(None),
                (None, _) => {
                    return Err(self.fault("the array is never closed; was the file cut short?"));
                }
                (Some(b'{'), OutsideArray | BeforeItem) => break,
                (Some(b'['), OutsideArray) | (Some(b','), AfterItem) => BeforeItem,
                (Some(b']'), BeforeItem | AfterItem) => OutsideArray,
                (Some(byte), place) if byte.is_ascii_whitespace() => place,
                _ => return Err(self.fault("is not a JSON object, as in [{\"text\": ...}, ...]")),
            };
            self.text.consume(1);
        }
        if self.place == BeforeItem {
            self.place = AfterItem;
        }
        let mut bounded = self.text.by_ref().take(MAX_ROW_BYTES as u64);
        let json =
            Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(&mut bounded));
        let object = json.and_then(|json| Object::parse(json.get()));
        let is_too_long = bounded.limit() == 0;
        object.map(Some).map_err(|error| match error.to_string() {
            _ if is_too_long => self.fault(over_the_limit()),
            _ if error.is_io() => std::io::Error::from(error).into(),
            _ if error.is_eof() => self.fault("is never closed; was the file cut short?"),
            cause if cause.starts_with("recursion limit") => self.fault(TOO_DEEP),
            cause if cause.starts_with("invalid unicode") => self.fault(NOT_UTF8),
            cause => self.fault(format!("is not JSON: {cause} of this object")),
        })
    }

    fn fault(&self, problem: impl std::fmt::Display) -> ReadError {
        ReadError::new(format!("object {}: {problem}", self.number))
    }
}

/// One line of JSON Lines. `None` if it is blank.
pub(super) fn parse(line: &str, number: usize) -> Result<Option<Object>> {
    let line = line.trim_start_matches('\u{feff}').trim_end();
    if line.is_empty() {
        return Ok(None);
    }
    Object::parse(line).map(Some).map_err(|error| {
        let problem = if error.to_string().starts_with("recursion limit") {
            TOO_DEEP.to_owned()
        } else if error.is_eof() {
            "the JSON object is cut short; each must be whole, on one line".to_owned()
        } else {
            format!("is not a JSON object (see column {})", error.column())
        };
        ReadError::at(number, problem)
    })
}

/// A whole table, stored column by column, would otherwise be scored as one article.
pub(super) fn require_text(text: &Value, id: Option<&Value>) -> Result<()> {
    let is_nested = match text {
        Value::Array(parts) => {
            !parts.iter().all(Value::is_string) || id.is_some_and(Value::is_array)
        }
        other => other.is_object(),
    };
    if is_nested {
        return Err(ReadError::new(
            "the text is nested data; give each article an object of its own with the text as a \
             string, as pandas does with orient=\"records\"",
        ));
    }
    Ok(())
}
