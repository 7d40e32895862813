//! The three ways to read a passage, and what each asks of the engine.

use std::sync::Arc;

use half::f16;
use serde::Serialize;

use super::{Outcome, Read, Reading, states};
use crate::engine::llama::{Capacity, MAX_GENERATED_TOKENS, Markup, Weights};
use crate::engine::{Engine, Forked, Token};
use crate::error::{Error, Result, Unscored};
use crate::passage::Passage;
use crate::prompt::{Excerpt, Frames, Script};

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
    pub fn new(weights: Arc<Weights>, request: &Request) -> Result<Self> {
        let refuse = |message: String| Err(Error::Engine(message));
        let deepest = weights.deepest_readable_layer();
        match &request.method {
            Method::States(layers) => {
                if let Some(layer) = layers.iter().find(|layer| !(1..=deepest).contains(layer)) {
                    return refuse(format!(
                        "this model can be read at layers 1 to {deepest}, not {layer}"
                    ));
                }
            }
            _ if weights.is_encoder() => {
                return refuse(
                    "an encoder cannot answer questions; fit probes for it with `agents fit`"
                        .into(),
                );
            }
            _ => {}
        }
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
        let reads_states = matches!(request.method, Method::States(_));
        // SentencePiece puts a space token first.
        let digits: Vec<Token> = (0..10)
            .filter_map(|digit| weights.tokenize(&digit.to_string(), Markup::Text).pop())
            .collect();
        if matches!(request.method, Method::Digits) && digits.len() < 10 {
            return refuse("the model has no tokens for the digits".into());
        }
        let capacity = Capacity { tokens: around + max_tokens, branches, reads_states };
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

    pub fn read(
        &self,
        engine: &mut dyn Engine,
        request: &Request,
        passage: &Passage,
    ) -> Result<Outcome> {
        let excerpt = self.excerpt(passage);
        let has_headline = passage.sentences.first().is_some_and(|first| first.is_headline);
        let headline_tokens = if has_headline { excerpt.sentence_lengths[0] } else { 0 };
        if excerpt.tokens.len() == headline_tokens {
            return Ok(Err(Unscored::NoWords));
        }
        let trunk = [excerpt.tokens.as_slice(), &self.frames.shared_tail].concat();
        let forked =
            Forked { fixed: &self.frames.heads[0], trunk: &trunk, branches: &self.frames.branches };
        let reading_of = |values: Vec<f32>| Reading {
            headline_tokens,
            body_tokens: excerpt.tokens.len() - headline_tokens,
            is_cut: excerpt.is_cut,
            values: values.into_iter().map(f16::from_f32).collect(),
        };
        let mut read =
            Read { computed_tokens: self.work(&request.method, &excerpt), ..Read::default() };
        match &request.method {
            Method::States(layers) => {
                for layer in engine.states(&forked, layers)? {
                    let sentences = states::by_sentence(&layer, &excerpt);
                    read.readings.push(reading_of(states::pooled(
                        &layer,
                        &sentences,
                        has_headline,
                    )));
                    read.sentences.push(sentences);
                }
            }
            Method::Digits => {
                read.readings.push(reading_of(engine.answers(&forked, &self.digits)?))
            }
            Method::Written => {
                let mut hundredths = Vec::new();
                for (agent, name) in request.agents.iter().enumerate() {
                    let prompt = self.frames.prompt(agent, &excerpt.tokens);
                    match written_score(&engine.generate(&prompt, SCORE_GRAMMAR, '}')?) {
                        Some(score) => hundredths.push((score * 100.0).round() as f32),
                        None => return Ok(Err(Unscored::OffList(name.clone()))),
                    }
                }
                read.readings.push(reading_of(hundredths));
            }
        }
        let is_finite =
            read.readings.iter().flat_map(|reading| &reading.values).all(|x| x.is_finite());
        Ok(if is_finite { Ok(read) } else { Err(Unscored::NotFinite) })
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
