//! Writing with a server's model, under a JSON schema.

use std::sync::Arc;

use serde_json::Value;

use super::grammar::{Alphabet, Grammar};
use super::shape::Kind;
use super::{Brief, Order, Written};
use crate::error::{Result, Unscored};
use crate::reading::Progress;
use crate::remote::{Answers, Asker, Form, Job, Question, object_schema};

/// OpenAI takes only the schema of an object, so any other value goes into this field of one.
const WRAPPER: &str = "value";
/// Half of what prose has, which leaves room for indentation. A reply that is cut off gets more.
const BYTES_PER_TOKEN: usize = 2;
const SPARE_TOKENS: usize = 64;
/// Servers refuse a limit above their model's own.
const MAX_REPLY_TOKENS: usize = 4096;

pub(super) fn write(
    asker: &Asker,
    orders: &[Result<Order, Unscored>],
    progress: Progress,
) -> Result<Vec<Result<Written, Unscored>>> {
    let asked: Vec<_> = (orders.iter())
        .map(|order| order.as_ref().map(|order| (order, [question(order.brief)])))
        .collect();
    let jobs: Vec<_> = (asked.iter())
        .map(|asked| {
            let (order, questions) = asked.as_ref().map_err(|&reason| reason.clone())?;
            Ok(Job { passage: &order.passage, questions, max_tokens: order.brief.max_tokens })
        })
        .collect();
    let written = |Answers { mut values, is_cut, computed_tokens }| Written {
        value: values.remove(0),
        is_cut,
        is_cached: computed_tokens == 0,
    };
    Ok(asker.ask(&jobs, false, progress)?.into_iter().map(|outcome| outcome.map(written)).collect())
}

fn question(brief: &Brief) -> Question {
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
