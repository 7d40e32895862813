//! The questions that are put to a server, each with the reply that it takes for an answer.

use std::sync::Arc;

use serde_json::{Value, json};

use super::request::{DigitStyle, Form, Question};
use crate::prompt::{Brief, Script};
use crate::shape::{Alphabet, Grammar, Kind, object_schema};

/// A schema allows white space, and small models use much of it.
const NUMBER_TOKENS: usize = 64;
const SENTENCE_TOKENS: usize = 96;
/// OpenAI takes only the schema of an object, so any other value goes into this field of one.
const WRAPPER: &str = "value";
/// Half of what prose has, which leaves room for indentation. A reply that is cut off gets more.
const BYTES_PER_TOKEN: usize = 2;
const SPARE_TOKENS: usize = 64;
/// Servers refuse a limit above their model's own.
const MAX_REPLY_TOKENS: usize = 4096;

pub(super) fn digits(script: Script, style: Option<DigitStyle>) -> Question {
    match style {
        Some(style) => Question { script, form: Form::Digits(style) },
        None => written_digit(script),
    }
}

/// Without log-probabilities, the digit that the model writes gets all the probability.
fn written_digit(mut script: Script) -> Question {
    script.after += " Reply with one JSON object, {\"rating\": d}, where d is that digit.";
    let schema = json!({ "type": "integer", "enum": (0..10).collect::<Vec<_>>() });
    number(script, "rating", schema, |rating| {
        let digits: Vec<f64> = (0..10).map(|digit| (f64::from(digit) == rating).into()).collect();
        digits.contains(&1.0).then_some(digits)
    })
}

/// The scores are listed, since llama-server holds no fraction to a minimum and a maximum.
pub(super) fn written_score(script: Script) -> Question {
    let scores: Vec<_> = (0..=100).map(|hundredths| f64::from(hundredths) / 100.0).collect();
    number(script, "score", json!({ "type": "number", "enum": scores }), |score| {
        (0.0..=1.0).contains(&score).then(|| vec![(score * 100.0).round()])
    })
}

fn number(
    script: Script,
    field: &'static str,
    schema: Value,
    read: fn(f64) -> Option<Vec<f64>>,
) -> Question {
    let form = Form::Json {
        schema: object_schema([(field, schema)]),
        accept: Arc::new(move |reply| read(reply.get(field)?.as_f64()?).map(Value::from)),
        max_tokens: NUMBER_TOKENS,
    };
    Question { script, form }
}

pub(super) fn shaped(brief: &Brief) -> Question {
    let kind = brief.shape.0.clone();
    let longest = Grammar::new(&kind, Alphabet::Ascii).max_bytes / BYTES_PER_TOKEN;
    let is_object = matches!(kind, Kind::Object(_));
    let schema = if is_object { kind.schema() } else { object_schema([(WRAPPER, kind.schema())]) };
    let accept = Arc::new(move |reply: &Value| {
        kind.accept(reply.get(WRAPPER).filter(|_| !is_object).unwrap_or(reply))
    });
    let max_tokens = (longest + SPARE_TOKENS).min(MAX_REPLY_TOKENS);
    Question { script: brief.script(), form: Form::Json { schema, accept, max_tokens } }
}

/// A question that holds nothing of the user's.
pub(super) fn trial(style: Option<DigitStyle>) -> Question {
    let script = Script {
        system: "You rate texts.".into(),
        before: String::new(),
        after: "\n\nAnswer with one digit from 0 to 9. How calm is this text?".into(),
        reply: "Rating: ".into(),
    };
    digits(script, style)
}

/// As [`trial`], for an answer that differs from model to model.
pub(super) fn next_sentence() -> Question {
    let script = Script {
        system: "You write stories.".into(),
        before: String::new(),
        after: "\n\nInvent a surprising next sentence of about twenty words. Reply with one JSON \
                object, {\"sentence\": s}."
            .into(),
        reply: String::new(),
    };
    let schema = object_schema([("sentence", json!({ "type": "string" }))]);
    let accept = Arc::new(|reply: &Value| Some(reply.clone()));
    Question { script, form: Form::Json { schema, accept, max_tokens: SENTENCE_TOKENS } }
}
