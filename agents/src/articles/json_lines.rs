//! JSON Lines as a table whose columns are the objects' keys.

use serde_json::{Map, Value};

use super::error::{ReadError, Result};
use super::lines::Lines;

const MAX_KEYS: usize = 1000;

pub(super) type Object = Map<String, Value>;

/// Every key of the first `limit` objects, since a label may be missing from the early ones.
pub(super) fn header(mut lines: Lines, limit: usize) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for _ in 0..limit {
        let Some(object) = next_object(&mut lines)? else { break };
        for (key, _) in object {
            if !keys.contains(&key) {
                keys.push(key);
            }
            if keys.len() > MAX_KEYS {
                let problem = format!("the objects are over the limit of {MAX_KEYS} keys");
                return Err(ReadError::at(lines.number(), problem));
            }
        }
    }
    Ok(keys)
}

pub(super) fn next_cells(lines: &mut Lines, header: &[String]) -> Result<Option<Vec<String>>> {
    Ok(next_object(lines)?.map(|mut object| {
        header.iter().map(|key| object.swap_remove(key).map(cell).unwrap_or_default()).collect()
    }))
}

fn next_object(lines: &mut Lines) -> Result<Option<Object>> {
    while let Some(line) = lines.read()? {
        if let Some(object) = parse(&line, lines.number())? {
            return Ok(Some(object));
        }
    }
    Ok(None)
}

/// `None` for a blank line.
pub(super) fn parse(line: &str, number: usize) -> Result<Option<Object>> {
    let line = line.trim_start_matches('\u{feff}').trim_end();
    if line.is_empty() {
        return Ok(None);
    }
    serde_json::from_str(line).map(Some).map_err(|error| {
        let problem = if line.starts_with('[') {
            "is a JSON array; write one object a line, as jq -c '.[]' does".to_owned()
        } else if error.is_eof() {
            "the JSON object is cut short; each must be whole, on one line".to_owned()
        } else {
            format!("is not a JSON object (see column {})", error.column())
        };
        ReadError::at(number, problem)
    })
}

pub(super) fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(paragraphs) if paragraphs.iter().all(Value::is_string) => {
            paragraphs.into_iter().map(cell).collect::<Vec<_>>().join("\n\n")
        }
        other => other.to_string(),
    }
}
