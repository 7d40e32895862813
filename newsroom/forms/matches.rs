//! An article's first match, as the last columns of a table.

use serde_json::Value;

const FIELDS: [&str; 7] =
    ["claim", "rating", "ruling", "stance", "publisher", "url", "probability"];

pub(crate) fn columns() -> [String; FIELDS.len()] {
    FIELDS.map(|field| format!("match_{field}"))
}

/// From a finding's `matches` as JSON, which is how the desk keeps them.
pub(crate) fn cells(matches: &Value) -> [String; FIELDS.len()] {
    FIELDS.map(|field| cell(&matches[0][field]))
}

pub(crate) fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(flag) => flag.to_string(),
        other => other.as_f64().map_or(String::new(), |number| format!("{number:.6}")),
    }
}
