//! JSON Lines, arrays and the replies of services as a table whose columns are the objects' keys.

mod document;
mod object;
mod services;
mod wrappers;

use rustc_hash::FxHashMap;

pub(super) use self::document::{Document, X_ARCHIVE};
use self::document::{Scan, TOO_DEEP};
pub(super) use self::object::Object;
use self::object::{MAX_KEYS, too_many_keys};
use self::wrappers::rows;
use super::columns::Columns;
use super::options::ReadOptions;
use crate::error::{ReadError, Result};
use crate::lines::Lines;

pub(super) enum Values {
    Lines(Lines),
    Document(Document),
}

pub(super) struct Objects<'a> {
    values: Values,
    options: &'a ReadOptions,
    /// The rest of a wrapper's rows.
    waiting: std::vec::IntoIter<Object>,
}

impl<'a> Objects<'a> {
    pub(super) fn new(values: Values, options: &'a ReadOptions) -> Self {
        Self { values, options, waiting: Default::default() }
    }

    fn read(&mut self) -> Result<Option<Object>> {
        loop {
            if let Some(object) = self.waiting.next() {
                return Ok(Some(object));
            }
            let found = match &mut self.values {
                Values::Document(document) => document.read(self.options)?,
                Values::Lines(lines) => match lines.read()? {
                    Some(line) => Some(line_rows(&line, lines.number(), self.options)?),
                    None => None,
                },
            };
            let Some(found) = found else { return Ok(None) };
            self.waiting = found.into_iter();
        }
    }

    /// Every key of the objects that will be read, since a label may be missing from the early ones.
    pub(super) fn header(mut self) -> Result<Vec<String>> {
        let mut keys = FxHashMap::default();
        for _ in 0..self.options.limit.unwrap_or(usize::MAX) {
            let Some(object) = self.read()? else { break };
            for (key, _) in object.members {
                let column = keys.len();
                keys.entry(key).or_insert(column);
            }
            if keys.len() > MAX_KEYS {
                return Err(self.fault(too_many_keys()).of_other_kind());
            }
        }
        let mut keys = Vec::from_iter(keys);
        keys.sort_by_key(|(_, column)| *column);
        Ok(keys.into_iter().map(|(key, _)| key).collect())
    }

    /// Columns that are not `used` are blank.
    pub(super) fn next_cells(
        &mut self,
        used: &FxHashMap<&str, usize>,
        header: &[String],
        columns: &Columns,
    ) -> Result<Option<Vec<String>>> {
        let Some(object) = self.read()? else { return Ok(None) };
        let mut cells = vec![String::new(); header.len()];
        let mut fill = || {
            object.require_text(&header[columns.text], columns.id.map(|id| header[id].as_str()))?;
            for (key, value) in &object.members {
                if let Some(&column) = used.get(key.as_str()) {
                    cells[column] = object::cell(value)?;
                }
            }
            Ok(())
        };
        fill().map_err(|problem: ReadError| self.fault(problem))?;
        Ok(Some(cells))
    }

    fn fault(&self, problem: impl std::fmt::Display) -> ReadError {
        match &self.values {
            Values::Lines(lines) => ReadError::at(lines.number(), problem),
            Values::Document(document) => document.fault(problem),
        }
    }
}

/// The rows on one line of JSON Lines. A blank line has none.
pub(super) fn line_rows(line: &str, number: usize, options: &ReadOptions) -> Result<Vec<Object>> {
    let line = line.trim_start_matches('\u{feff}').trim_end();
    if line.is_empty() {
        return Ok(Vec::new());
    }
    Scan::default().end_in(line.as_bytes()).map_err(|_| ReadError::at(number, TOO_DEEP))?;
    let object = Object::parse(line).map_err(|error| {
        let problem = if error.to_string().starts_with(&too_many_keys()) {
            too_many_keys()
        } else if error.is_eof() {
            "the JSON object is cut short; each must be whole, on one line".to_owned()
        } else {
            format!("is not a JSON object (see column {})", error.column())
        };
        ReadError::at(number, problem)
    })?;
    rows(object, "", options).map_err(|problem| problem.within(format_args!("line {number}")))
}

/// Whether a file's first line is a whole JSON value.
pub(super) fn is_whole(line: &str) -> bool {
    !matches!(Scan::default().end_in(line.as_bytes()), Ok(None))
}
