//! The shape of a JSON value: its schema, and whether a value has it.

mod grammar;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::{Map, Value, json};

pub(crate) use self::grammar::{Alphabet, Grammar};

/// llama.cpp's grammars stop counting repetitions at 2,000.
const MAX_LENGTH: usize = 1500;

/// What a model's reply must look like.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(pub(crate) Kind);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) enum Kind {
    Object(Vec<(String, Kind)>),
    Choice(Vec<String>),
    Text(RangeInclusive<usize>),
    Integer(RangeInclusive<i32>),
    Boolean,
    List(Box<Kind>, RangeInclusive<usize>),
}

impl Shape {
    /// Just these fields. The model writes them in this order, so put a reason before its verdict.
    pub fn object(fields: impl IntoIterator<Item = (impl Into<String>, Self)>) -> Self {
        Self(Kind::Object(fields.into_iter().map(|(name, shape)| (name.into(), shape.0)).collect()))
    }

    /// One of these strings, which may hold any character. A repeat counts once.
    pub fn choice(choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut choices: Vec<String> = choices.into_iter().map(Into::into).collect();
        let mut seen = HashSet::new();
        choices.retain(|choice| seen.insert(choice.clone()));
        Self(Kind::Choice(choices))
    }

    /// A string of this many characters, 1,500 at most. A model that runs on is stopped mid-word.
    pub fn text(characters: RangeInclusive<usize>) -> Self {
        Self(Kind::Text(characters))
    }

    pub fn integer(range: RangeInclusive<i32>) -> Self {
        Self(Kind::Integer(range))
    }

    pub fn boolean() -> Self {
        Self(Kind::Boolean)
    }

    /// A list of this many items, 1,500 at most.
    pub fn list(item: Self, length: RangeInclusive<usize>) -> Self {
        Self(Kind::List(Box::new(item.0), length))
    }
}

impl Kind {
    /// Refuses a shape that no value has, or that no grammar can hold.
    pub fn check(&self) -> Result<(), String> {
        let bounded = |length: &RangeInclusive<usize>| {
            (!length.is_empty() && *length.end() <= MAX_LENGTH)
                .then_some(())
                .ok_or_else(|| format!("the length {length:?} is empty or over {MAX_LENGTH}"))
        };
        match self {
            Self::Object(fields) => {
                let mut names = HashSet::new();
                fields.iter().try_for_each(|(name, kind)| match names.insert(name) {
                    true => kind.check(),
                    false => Err(format!("the field {name:?} is there twice")),
                })
            }
            Self::Choice(choices) if choices.is_empty() => {
                Err("there is nothing to choose from".into())
            }
            Self::Integer(range) if range.is_empty() => {
                Err(format!("the range {range:?} is empty"))
            }
            Self::Text(length) => bounded(length),
            Self::List(item, length) => bounded(length).and_then(|()| item.check()),
            _ => Ok(()),
        }
    }

    pub fn schema(&self) -> Value {
        match self {
            Self::Object(fields) => {
                object_schema(fields.iter().map(|(name, kind)| (name.as_str(), kind.schema())))
            }
            Self::Choice(choices) => json!({ "type": "string", "enum": choices }),
            Self::Text(length) => {
                json!({ "type": "string", "minLength": length.start(), "maxLength": length.end() })
            }
            Self::Integer(range) => {
                json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() })
            }
            Self::Boolean => json!({ "type": "boolean" }),
            Self::List(item, length) => json!({
                "type": "array", "items": item.schema(), "minItems": length.start(), "maxItems": length.end()
            }),
        }
    }

    /// `value` if it has this shape, with its objects' fields in order and no others.
    pub fn accept(&self, value: &Value) -> Option<Value> {
        let is_valid = match self {
            Self::Object(fields) => {
                let object = value.as_object()?;
                let field = |(name, kind): &(String, Self)| {
                    Some((name.clone(), kind.accept(object.get(name)?)?))
                };
                return fields.iter().map(field).collect::<Option<_>>().map(Value::Object);
            }
            Self::List(item, length) => {
                let items = value.as_array().filter(|items| length.contains(&items.len()))?;
                return items.iter().map(|value| item.accept(value)).collect();
            }
            Self::Choice(choices) => choices.iter().any(|choice| value == choice),
            Self::Text(length) => length.contains(&value.as_str()?.chars().count()),
            Self::Integer(range) => range.contains(&i32::try_from(value.as_i64()?).ok()?),
            Self::Boolean => value.is_boolean(),
        };
        is_valid.then(|| value.clone())
    }
}

/// An object with just these fields, all required, as OpenAI's strict mode demands.
pub(crate) fn object_schema<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> =
        fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim() -> Kind {
        let verdicts = Shape::list(Shape::choice(["yes", "no"]), 1..=2);
        let fields = [("a", Shape::text(1..=2)), ("b", Shape::integer(-1..=9)), ("c", verdicts)];
        Shape::object(fields.into_iter().chain([("d", Shape::boolean())])).0
    }

    #[test]
    fn a_valid_value_comes_back_in_order_and_without_strays() {
        let reply = json!({ "d": true, "c": ["no"], "stray": 1, "b": -1, "a": "新闻" });
        let accepted = claim().accept(&reply).unwrap();
        assert_eq!(accepted.to_string(), r#"{"a":"新闻","b":-1,"c":["no"],"d":true}"#);
    }

    #[test]
    fn one_wrong_field_makes_a_value_invalid() {
        for (field, wrong) in [
            ("a", json!(["", "abc", 1, null])),
            ("b", json!([10, -2, 1.5, "1", 4_294_967_296_u64])),
            ("c", json!([[], ["No"], ["no", "no", "no"], "no"])),
            ("d", json!(["true"])),
        ] {
            for value in wrong.as_array().unwrap() {
                let mut reply = json!({ "a": "x", "b": 1, "c": ["no"], "d": false });
                reply[field] = value.clone();
                assert_eq!(claim().accept(&reply), None, "{reply}");
            }
        }
    }

    #[test]
    fn a_shape_that_nothing_fits_is_refused() {
        assert_eq!(claim().check(), Ok(()));
        for shape in [
            Shape::list(Shape::choice([""; 0]), 0..=1),
            Shape::text(0..=2000),
            Shape::integer(RangeInclusive::new(1, 0)),
            Shape::object([("a", Shape::boolean()), ("a", Shape::boolean())]),
        ] {
            assert!(shape.0.check().is_err());
        }
    }
}
