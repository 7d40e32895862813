//! A panel's questions for a server, and its answers as the readings that a local model gives.

use std::sync::Arc;

use half::f16;
use serde_json::{Value, json};

use super::asker::{Answers, Asker, Job};
use super::request::{Form, Question};
use super::{Endpoint, text};
use crate::error::{Error, Result, Unscored};
use crate::jury::Prompts;
use crate::panel::Panel;
use crate::passage::{Editor, Passage};
use crate::prompt::Script;
use crate::reading::{Method, Outcome, Progress, Read, Reading, Request, Resources};
use crate::readout::Readout;

/// A schema allows white space, and small models use much of it.
const NUMBER_TOKENS: usize = 64;

/// As [`Reader`](crate::reading::Reader), for a model on a server.
pub(crate) struct RemoteReader {
    pub request: Request,
    questions: Vec<Question>,
    asker: Asker,
}

impl RemoteReader {
    pub fn new(
        endpoint: &Endpoint,
        panel: &Panel,
        readout: &Readout,
        resources: &Resources,
    ) -> Result<(Editor, Self)> {
        let (editor, mut request) = readout.plan(panel)?;
        match readout {
            Readout::Probe(_) => return Err(Error::Remote("probes need a local model".into())),
            // Its editor does the cutting.
            Readout::Classic => request.max_tokens = usize::MAX,
            _ => {}
        }
        let question = |script: Script| match (&request.method, endpoint.server.digits) {
            (Method::Digits, Some(style)) => Question { script, form: Form::Digits(style) },
            (Method::Digits, None) => written_digit(script),
            _ => written_score(script),
        };
        let questions = request.scripts.iter().cloned().map(question).collect();
        Ok((editor, Self { request, questions, asker: Asker::new(endpoint, resources)? }))
    }

    pub fn read(
        &self,
        passages: &[Result<Passage, Unscored>],
        is_fresh: bool,
        progress: Progress,
    ) -> Result<Vec<Outcome>> {
        let (questions, max_tokens) = (&self.questions[..], self.request.max_tokens);
        let jobs: Vec<_> = (passages.iter().map(Result::as_ref))
            .map(|passage| {
                Ok(Job { passage: passage.map_err(Clone::clone)?, questions, max_tokens })
            })
            .collect();
        let outcomes = self.asker.ask(&jobs, is_fresh, progress)?;
        Ok(outcomes.into_iter().map(|outcome| outcome.map(read)).collect())
    }

    /// The messages under their roles, since the chat template is the server's.
    pub fn prompts(&self, passage: &Passage) -> Result<Result<Prompts, Unscored>> {
        Ok(self.asker.excerpt(passage, self.request.max_tokens)?.map(|excerpt| {
            let prompt = |question: &Question| {
                let messages = question.messages(&excerpt).into_iter();
                let text: String =
                    messages.map(|(role, said)| format!("[{role}]\n{said}\n")).collect();
                let tokens = text::estimated_tokens(&text);
                (text, tokens)
            };
            let texts: Vec<_> = self.questions.iter().map(prompt).collect();
            Prompts { computed_tokens: texts.iter().map(|(_, tokens)| tokens).sum(), texts }
        }))
    }
}

/// Each answer is a list of numbers, laid out as its [`Method`] has them.
fn read(Answers { values, is_cut, computed_tokens }: Answers) -> Read {
    let numbers = values.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_f64);
    let values = numbers.map(f16::from_f64).collect();
    let reading = Reading { headline_tokens: 0, body_tokens: 0, is_cut, values };
    Read { readings: vec![reading], computed_tokens, ..Read::default() }
}

/// Without log-probabilities, the digit that the model writes gets all the probability.
pub(super) fn written_digit(mut script: Script) -> Question {
    script.after += " Reply with one JSON object, {\"rating\": d}, where d is that digit.";
    let schema = json!({ "type": "integer", "enum": (0..10).collect::<Vec<_>>() });
    number(script, "rating", schema, |rating| {
        let digits: Vec<f64> = (0..10).map(|digit| (f64::from(digit) == rating).into()).collect();
        digits.contains(&1.0).then_some(digits)
    })
}

/// The scores are listed, since llama-server holds no fraction to a minimum and a maximum.
fn written_score(script: Script) -> Question {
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
        schema: super::object_schema([(field, schema)]),
        accept: Arc::new(move |reply| read(reply.get(field)?.as_f64()?).map(Value::from)),
        max_tokens: NUMBER_TOKENS,
    };
    Question { script, form }
}
