//! One JSON object, whose values stay as they were written until they are needed. As a tree they
//! could take a hundred times their size, and a long id would lose its last digits.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::articles::columns::nested_text;
use crate::error::{ReadError, Result};

pub(super) const MAX_KEYS: usize = 1000;

static STRING_OR_SPACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|\s+"#).expect("the pattern is valid"));

#[derive(Default)]
pub(in crate::articles) struct Object {
    pub(super) members: Vec<(String, Box<RawValue>)>,
}

impl Object {
    pub(super) fn parse(json: &str) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(json);
        let object = parser.deserialize_map(Self::default())?;
        parser.end().map(|()| object)
    }

    /// `None` for any other value.
    pub(super) fn of(value: &RawValue) -> Option<Self> {
        value.get().starts_with('{').then(|| Self::parse(value.get()).ok())?
    }

    /// Of a repeated key, the last.
    pub(in crate::articles) fn get(&self, key: &str) -> Option<&RawValue> {
        self.members.iter().rfind(|(known, _)| known == key).map(|(_, value)| &**value)
    }

    /// The value of a field such as `user.name`, unless it is null.
    pub(super) fn at(&self, path: &str) -> Option<Box<RawValue>> {
        if let Some(value) = self.get(path) {
            return (value.get() != "null").then(|| value.to_owned());
        }
        let (key, rest) = path.split_once('.')?;
        Self::of(self.get(key)?)?.at(rest)
    }

    pub(super) fn set(&mut self, key: &str, value: Box<RawValue>) {
        match self.members.iter_mut().rfind(|(known, _)| known == key) {
            Some((_, old)) => *old = value,
            None => self.members.push((key.to_owned(), value)),
        }
    }

    pub(in crate::articles) fn keys(&self) -> Vec<String> {
        let mut keys: Vec<String> = Vec::new();
        for (key, _) in &self.members {
            if !keys.contains(key) {
                keys.push(key.clone());
            }
        }
        keys
    }

    /// Blank where there is no such key.
    pub(in crate::articles) fn cell(&self, key: &str) -> Result<String> {
        self.get(key).map_or(Ok(String::new()), cell)
    }

    /// A whole table, stored column by column, would otherwise be scored as one article.
    pub(in crate::articles) fn require_text(&self, text: &str, id: Option<&str>) -> Result<()> {
        let is_list = |value: &RawValue| value.get().starts_with('[');
        let is_nested = self.get(text).is_some_and(|text| match is_list(text) {
            true => {
                paragraphs(text).is_none() || id.and_then(|id| self.get(id)).is_some_and(is_list)
            }
            false => text.get().starts_with('{'),
        });
        if is_nested { Err(nested_text()) } else { Ok(()) }
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.members.push(member);
            if self.members.len() > MAX_KEYS {
                return Err(A::Error::custom(too_many_keys()));
            }
        }
        self.members.shrink_to_fit();
        Ok(self)
    }
}

pub(super) fn too_many_keys() -> String {
    format!("the objects are over the limit of {MAX_KEYS} keys")
}

fn paragraphs(list: &RawValue) -> Option<Vec<String>> {
    serde_json::from_str(list.get()).ok()
}

pub(super) fn cell(value: &RawValue) -> Result<String> {
    match value.get() {
        "null" => Ok(String::new()),
        text if text.starts_with('"') => serde_json::from_str(text)
            .map_err(|error| ReadError::new(format!("a string holds half a character: {error}"))),
        json if json.starts_with(['[', '{']) => {
            Ok(paragraphs(value).map_or_else(|| compact(json), |parts| parts.join("\n\n")))
        }
        number => Ok(number.to_owned()),
    }
}

/// Without spaces or needless escapes, so that a value reads the same however it was written.
fn compact(json: &str) -> String {
    let (mut plain, mut copied) = (String::new(), 0);
    for found in STRING_OR_SPACE.find_iter(json) {
        plain.push_str(&json[copied..found.start()]);
        match serde_json::from_str::<serde_json::Value>(found.as_str()) {
            Ok(text) => plain.push_str(&text.to_string()),
            Err(_) => plain.push_str(found.as_str().trim()),
        }
        copied = found.end();
    }
    plain + &json[copied..]
}
