//! The three ways to read a passage, and what each asks of the engine.

use std::sync::Arc;

use half::f16;
use serde::Serialize;

use super::{Outcome, Read, Reading, states};
use crate::engine::llama::{Capacity, Markup, Task, Weights};
use crate::engine::{Engine, Forked, Generation, States, Token};
use crate::error::{Error, Result, Unscored};
use crate::passage::Passage;
use crate::prompt::{Excerpt, Frames, Script};

const MAX_GENERATED_TOKENS: usize = 24;
const SCORE_GRAMMAR: &str =
    r#"root ::= "{\"score\": " ("0" ("." [0-9] [0-9]?)? | "1" (".0" "0"?)?) "}""#;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    /// One reading for each of these layers, counted from 1 and rising.
    States(Vec<usize>),
    /// One reading: for each agent, the probabilities of the digits 0 to 9.
    Digits,
    /// One reading: for each agent, the score that it wrote, in hundredths.
    Written,
}

/// Everything but the model and the passage that a reading depends on.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub method: Method,
    pub agents: Vec<String>,
    pub scripts: Vec<Script>,
    pub max_tokens: usize,
    /// Adds one last reading to those of [`Method::States`]. Over the excerpt's tokens: the mean
    /// log-likelihood, the mean log rank, the mean entropy, and the curvature.
    pub with_statistics: bool,
}

/// A request made ready for one model.
pub(crate) struct Prepared {
    pub weights: Arc<Weights>,
    pub frames: Frames,
    pub capacity: Capacity,
    max_tokens: usize,
    digits: Vec<Token>,
}

impl Prepared {
    /// `is_packed` makes room for several passages in a batch.
    pub fn new(weights: Arc<Weights>, request: &Request, is_packed: bool) -> Result<Self> {
        let refuse = |message: String| Err(Error::Engine(message));
        let deepest = weights.deepest_readable_layer();
        let task = match &request.method {
            Method::States(_) if request.with_statistics && weights.is_encoder() => {
                return refuse(
                    "an encoder does not predict the next token, so it has no token statistics; \
                     choose a model that writes, such as smollm2-360m"
                        .into(),
                );
            }
            Method::States(layers) => {
                if let Some(layer) = layers.iter().find(|layer| !(1..=deepest).contains(layer)) {
                    return refuse(format!(
                        "this model can be read at layers 1 to {deepest}, not {layer}"
                    ));
                }
                // A decoder computes its last layer only for the tokens that are outputs.
                let reads_last = !weights.is_encoder() && layers.contains(&deepest);
                if request.with_statistics || reads_last { Task::AllOutputs } else { Task::States }
            }
            _ if weights.is_encoder() => {
                return refuse(
                    "an encoder cannot answer questions; fit probes for it with `agents fit`"
                        .into(),
                );
            }
            _ => Task::Answers,
        };
        let frames = Frames::new(&weights, &request.scripts)?;
        let around = frames.longest_head() + frames.forked_tail() + MAX_GENERATED_TOKENS;
        let max_tokens = request.max_tokens.min(weights.context_length().saturating_sub(around));
        if max_tokens < *super::TOKEN_BUDGETS.start() {
            return refuse(format!(
                "the panel's prompts take {around} of the model's {} tokens, which leaves no room for a text",
                weights.context_length()
            ));
        }
        let branches =
            if matches!(request.method, Method::Written) { 1 } else { frames.branches.len() };
        // SentencePiece puts a space token first.
        let digits: Vec<Token> = (0..10)
            .filter_map(|digit| weights.tokenize(&digit.to_string(), Markup::Text).pop())
            .collect();
        if matches!(request.method, Method::Digits) && digits.len() < 10 {
            return refuse("the model has no tokens for the digits".into());
        }
        let mut capacity = Capacity::new(task, around + max_tokens, branches);
        if is_packed {
            capacity = capacity.packed(&weights, frames.longest_head());
        }
        Ok(Self { weights, frames, capacity, max_tokens, digits })
    }

    pub fn excerpt(&self, passage: &Passage) -> Excerpt {
        Excerpt::new(&self.weights, passage, self.max_tokens)
    }

    /// How many tokens the engine computes for an excerpt, before any generation.
    pub fn work(&self, method: &Method, excerpt: &Excerpt) -> usize {
        let Frames { heads, .. } = &self.frames;
        if matches!(method, Method::Written) || self.weights.is_encoder() {
            (0..heads.len()).map(|agent| self.frames.prompt(agent, &excerpt.tokens).len()).sum()
        } else {
            excerpt.tokens.len() + self.frames.forked_tail()
        }
    }

    /// One outcome per passage, of which there are at most `capacity.trunks`.
    pub fn read(
        &self,
        engine: &mut dyn Engine,
        request: &Request,
        passages: &[&Passage],
    ) -> Result<Vec<Outcome>> {
        let texts: Vec<_> = passages.iter().map(|passage| self.text(passage)).collect();
        let readable: Vec<&Text> = texts.iter().flatten().collect();
        let trunk = |text: &&Text| [&text.excerpt.tokens[..], &self.frames.shared_tail].concat();
        let trunks: Vec<_> = readable.iter().map(trunk).collect();
        let forked = Forked {
            fixed: &self.frames.heads[0],
            trunks: &trunks,
            branches: &self.frames.branches,
        };
        let outcomes: Vec<Outcome> = match &request.method {
            Method::States(layers) => {
                let states = engine.states(&forked, layers, request.with_statistics)?;
                let pool = |(text, states): (&&Text, _)| Ok(self.pool(request, text, states));
                readable.iter().zip(states).map(pool).collect()
            }
            Method::Digits => {
                let answers = engine.answers(&forked, &self.digits)?;
                readable.iter().zip(answers).map(|(text, row)| Ok(text.read_as(row))).collect()
            }
            Method::Written => {
                let written = readable.iter().map(|text| self.write(engine, request, text));
                written.collect::<Result<_>>()?
            }
        };
        let mut outcomes = outcomes.into_iter();
        let finish = |text: &Option<Text>| {
            let (text, outcome) = text
                .as_ref()
                .and_then(|text| Some((text, outcomes.next()?)))
                .ok_or(Unscored::NoWords)?;
            let read =
                Read { computed_tokens: self.work(&request.method, &text.excerpt), ..outcome? };
            let is_finite =
                read.readings.iter().flat_map(|reading| &reading.values).all(|x| x.is_finite());
            if is_finite { Ok(read) } else { Err(Unscored::NotFinite) }
        };
        Ok(texts.iter().map(finish).collect())
    }

    /// `None` if no token of the body is left.
    fn text(&self, passage: &Passage) -> Option<Text> {
        let excerpt = self.excerpt(passage);
        let has_headline = passage.sentences.first().is_some_and(|first| first.is_headline);
        let headline_tokens = if has_headline { excerpt.sentence_lengths[0] } else { 0 };
        (excerpt.tokens.len() > headline_tokens).then_some(Text {
            excerpt,
            has_headline,
            headline_tokens,
        })
    }

    fn pool(&self, request: &Request, text: &Text, states: States) -> Read {
        let mut read = Read::default();
        for layer in &states.layers {
            let sentences = states::by_sentence(layer, &text.excerpt);
            read.readings.push(text.reading(states::pooled(layer, &sentences, text.has_headline)));
            read.sentences.push(sentences);
        }
        if request.with_statistics {
            let count = states.predictions.len() - self.frames.shared_tail.len();
            read.readings.push(text.reading(states::statistics(&states.predictions[..count])));
        }
        read
    }

    fn write(&self, engine: &mut dyn Engine, request: &Request, text: &Text) -> Result<Outcome> {
        let mut hundredths = Vec::new();
        for (agent, name) in request.agents.iter().enumerate() {
            let reply = engine.generate(&Generation {
                fixed: &[],
                rest: &self.frames.prompt(agent, &text.excerpt.tokens),
                grammar: SCORE_GRAMMAR,
                max_tokens: MAX_GENERATED_TOKENS,
            })?;
            match written_score(&reply.text) {
                Some(score) => hundredths.push((score * 100.0).round() as f32),
                None => return Ok(Err(Unscored::OffList(name.clone()))),
            }
        }
        Ok(Ok(text.read_as(hundredths)))
    }
}

/// An excerpt that has a body.
struct Text {
    excerpt: Excerpt,
    has_headline: bool,
    headline_tokens: usize,
}

impl Text {
    fn reading(&self, values: Vec<f32>) -> Reading {
        Reading {
            headline_tokens: self.headline_tokens,
            body_tokens: self.excerpt.tokens.len() - self.headline_tokens,
            is_cut: self.excerpt.is_cut,
            values: values.into_iter().map(f16::from_f32).collect(),
        }
    }

    fn read_as(&self, values: Vec<f32>) -> Read {
        Read { readings: vec![self.reading(values)], ..Read::default() }
    }
}

fn written_score(reply: &str) -> Option<f64> {
    let score = serde_json::from_str::<serde_json::Value>(reply).ok()?.get("score")?.as_f64()?;
    (0.0..=1.0).contains(&score).then_some(score)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_reply_in_range_is_a_score() {
        assert_eq!(written_score(r#"{"score": 0.85}"#), Some(0.85));
        for reply in [r#"{"score": 0.8"#, r#"{"score": 7}"#, ""] {
            assert_eq!(written_score(reply), None);
        }
    }
}
