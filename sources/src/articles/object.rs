//! One JSON object, whose numbers keep the digits that they were written with.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

static STRING_OR_SPACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|\s+"#).unwrap());

pub(super) struct Object {
    pub(super) values: Map<String, Value>,
    /// The cells of those values that hold a float. As one, a long id would lose its last digits.
    written: HashMap<String, String>,
}

impl Object {
    pub(super) fn parse(json: &str) -> serde_json::Result<Self> {
        let values: Map<_, _> = serde_json::from_str(json)?;
        let mut written = HashMap::new();
        if values.values().any(holds_float) {
            let raw: HashMap<String, &RawValue> = serde_json::from_str(json)?;
            let inexact =
                raw.into_iter().filter(|(key, _)| values.get(key).is_some_and(holds_float));
            written.extend(inexact.map(|(key, raw)| (key, compact(raw.get()))));
        }
        Ok(Self { values, written })
    }

    /// Takes a key's value out, as a cell.
    pub(super) fn take(&mut self, key: &str) -> String {
        let value = self.values.swap_remove(key).unwrap_or_default();
        self.written.remove(key).unwrap_or_else(|| cell(value))
    }
}

fn holds_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_float),
        Value::Object(fields) => fields.values().any(holds_float),
        other => other.is_f64(),
    }
}

/// Spaces and escapes as [`cell`] has them in any other nested value.
fn compact(json: &str) -> String {
    let plain = |found: &Captures| {
        serde_json::from_str::<Value>(&found[0]).map(|text| text.to_string()).unwrap_or_default()
    };
    STRING_OR_SPACE.replace_all(json, plain).into_owned()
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
