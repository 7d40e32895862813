//! Scores in JSON Lines, turned into the CSV that holds the same.

use std::collections::HashMap;
use std::io::{self, BufRead, Cursor, Read};

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::bounded::{MAX_BYTES, MAX_SEPARATORS, OverLimit};

/// The first object's keys are the header.
pub(super) struct AsCsv<Lines> {
    lines: Lines,
    number: usize,
    keys: Vec<String>,
    converted: Cursor<Vec<u8>>,
}

impl<Lines: BufRead + 'static> AsCsv<Lines> {
    /// Any other text passes as it is.
    pub(super) fn if_json(mut lines: Lines) -> io::Result<Box<dyn Read>> {
        if !lines.fill_buf()?.trim_ascii_start().starts_with(b"{\"") {
            return Ok(Box::new(lines));
        }
        Ok(Box::new(Self { lines, number: 0, keys: Vec::new(), converted: Cursor::default() }))
    }

    fn convert(&mut self, line: &[u8]) -> io::Result<Vec<u8>> {
        let number = self.number;
        // Each of these may start a value, which takes far more memory than its text.
        let separators = || line.iter().filter(|byte| b",[{".contains(byte)).count();
        if line.len() > MAX_BYTES || separators() > MAX_SEPARATORS {
            return Err(io::Error::other(format!("line {number} {OverLimit}")));
        }
        let mut object: Map<String, Value> = serde_json::from_slice(line).map_err(|error| {
            io::Error::other(if error.to_string().starts_with("recursion limit") {
                format!("line {number} is nested deeper than the limit of 127 levels")
            } else {
                format!("line {number} is not one JSON object; is it cut short, or is there a NaN for a null?")
            })
        })?;
        // As a float, a long id would lose its last digits.
        if let Some((key, id)) =
            object.iter_mut().find(|(key, it)| key.eq_ignore_ascii_case("id") && it.is_f64())
        {
            let written: HashMap<String, &RawValue> = serde_json::from_slice(line)?;
            *id = written[key].get().into();
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        if self.keys.is_empty() {
            self.keys = object.keys().cloned().collect();
            writer.write_record(&self.keys)?;
        }
        let values = self.keys.iter().map(|key| object.swap_remove(key).unwrap_or_default());
        writer.write_record(values.map(cell))?;
        if let Some(key) = object.keys().next() {
            let problem = format!("line {number} has the key {key:?}, which the first line lacks");
            return Err(io::Error::other(problem));
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

impl<Lines: BufRead + 'static> Read for AsCsv<Lines> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.converted.fill_buf()?.is_empty() {
            let mut line = Vec::new();
            if self.lines.by_ref().take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            self.number += 1;
            if !line.trim_ascii().is_empty() {
                self.converted = Cursor::new(self.convert(&line)?);
            }
        }
        self.converted.read(buffer)
    }
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(names) => names.into_iter().map(cell).collect::<Vec<_>>().join("|"),
        other => other.to_string(),
    }
}
