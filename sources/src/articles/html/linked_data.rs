//! JSON-LD, in which a page describes itself to search engines.

use dom_query::Document;
use serde_json::Value;

use crate::error::Result;

/// As a tree of values, JSON may take a hundred times its size.
const MAX_BYTES: usize = 2_000_000;

/// Each `application/ld+json` script of a page, but for those that are beyond repair.
pub fn json_ld(html: &str) -> Result<Vec<Value>> {
    Ok(scripts(&super::document(html.as_bytes(), "", None)?))
}

pub(super) fn scripts(document: &Document) -> Vec<Value> {
    let mut room = MAX_BYTES;
    let parse = |script: &str| {
        room = room.checked_sub(script.len())?;
        // Pages wrap it in comments, and leave line breaks in its strings.
        let script = script.replace("<![CDATA[", "").replace(['\n', '\r', '\t'], " ");
        let json = &script[script.find(['{', '['])?..];
        serde_json::Deserializer::from_str(json).into_iter().next()?.ok()
    };
    let scripts = document.select(r#"script[type^="application/ld+json" i]"#);
    let texts: Vec<_> = scripts.nodes().iter().map(|script| script.text()).collect();
    texts.iter().map(|text| &**text).filter_map(parse).collect()
}

/// The things that the page is about, without those that it only mentions or lists.
pub(super) fn subjects(values: &[Value]) -> Vec<&Value> {
    let mut found = Vec::new();
    for value in values {
        match value {
            Value::Array(values) => found.extend(subjects(values)),
            _ => found.push(value),
        }
        for inner in ["@graph", "mainEntity"].iter().filter_map(|key| value.get(key)) {
            found.extend(subjects(std::slice::from_ref(inner)));
        }
    }
    found
}
