//! Questions made ready for one model, and what each method asks of a session.

use super::Token;
use super::capacity::{Capacity, Work};
use super::frames::Frames;
use super::passes::{Forked, Pass, Unfinished};
use super::prediction::statistics;
use super::session::Session;
use super::weights::{Markup, Weights};
use crate::abilities::{Method, Scale};
use crate::error::{Error, Result, Unscored};
use crate::excerpt::Excerpt;
use crate::prompt::{Prompts, Questions, Script, TOKEN_BUDGETS, Text};
use crate::reading::Reading;

const MAX_GENERATED_TOKENS: usize = 24;
const SCORE_GRAMMAR: &str =
    r#"root ::= "{\"score\": " ("0" ("." [0-9] [0-9]?)? | "1" (".0" "0"?)?) "}""#;

/// All that a reading depends on, but for the model and the text.
#[derive(Clone)]
pub(super) struct Request {
    pub method: Method,
    pub names: Vec<String>,
    pub scripts: Vec<Script>,
    pub max_tokens: usize,
    /// Whether several texts share a batch.
    pub is_packed: bool,
}

impl Request {
    /// Packing pays on a GPU alone.
    pub fn new(questions: Questions, method: Method, is_on_gpu: bool) -> Self {
        /// Room for a text that its caller has cut, even in a script that costs a token a character.
        const WHOLE_TEXT: usize = 2048;
        let Questions { names, scripts, max_tokens } = questions;
        let is_packed = is_on_gpu && !is_written(&method);
        Self { method, names, scripts, max_tokens: max_tokens.unwrap_or(WHOLE_TEXT), is_packed }
    }

    fn work(&self, weights: &Weights) -> Result<Work> {
        match &self.method {
            Method::States(layers) => {
                weights.outline.check(layers)?;
                // A decoder computes its last layer only for the tokens that are outputs.
                let reads_last =
                    !weights.is_encoder() && layers.numbers.contains(&weights.outline.layers);
                let needs_all = layers.with_statistics || reads_last;
                Ok(if needs_all { Work::AllOutputs } else { Work::States })
            }
            Method::Answers(_) if weights.is_encoder() => Err(Error::Engine(
                "an encoder cannot answer questions; fit probes for it with `agents fit`".into(),
            )),
            Method::Answers(_) => Ok(Work::Answers),
        }
    }
}

/// A written score takes a prompt of its own for each question.
fn is_written(method: &Method) -> bool {
    matches!(method, Method::Answers(Scale::Hundredths))
}

pub(super) struct Prepared {
    pub weights: Weights,
    pub capacity: Capacity,
    request: Request,
    frames: Frames,
    /// The budget, less what the model's context has no room for.
    max_tokens: usize,
    digits: Vec<Token>,
}

impl Prepared {
    pub fn new(weights: Weights, request: Request) -> Result<Self> {
        let work = request.work(&weights)?;
        let frames = Frames::new(&weights, &request.scripts, work == Work::Answers)?;
        let around = frames.longest_head() + frames.forked_tail() + MAX_GENERATED_TOKENS;
        let max_tokens = request.max_tokens.min(weights.context_length().saturating_sub(around));
        if max_tokens < *TOKEN_BUDGETS.start() {
            return Err(Error::Engine(format!(
                "the panel's prompts take {around} of the model's {} tokens, which leaves no room for a text",
                weights.context_length()
            )));
        }
        // SentencePiece puts a space token first.
        let digits: Vec<Token> = (0..10)
            .filter_map(|digit| weights.tokenize(&digit.to_string(), Markup::Text).pop())
            .collect();
        if matches!(request.method, Method::Answers(Scale::Digits)) && digits.len() < 10 {
            return Err(Error::Engine("the model has no tokens for the digits".into()));
        }
        let branches = if is_written(&request.method) { 1 } else { frames.branches.len() };
        let mut capacity = Capacity::new(work, around + max_tokens, branches);
        if request.is_packed {
            capacity = capacity.packed(&weights, frames.longest_head());
        }
        Ok(Self { weights, capacity, request, frames, max_tokens, digits })
    }

    pub fn excerpt(&self, text: &Text) -> Excerpt<Token> {
        self.weights.excerpt(text, self.max_tokens)
    }

    fn whole_prompts(&self, excerpt: &Excerpt<Token>) -> impl Iterator<Item = Vec<Token>> {
        (0..self.frames.heads.len()).map(|question| self.frames.prompt(question, &excerpt.tokens))
    }

    pub fn prompts(&self, text: &Text) -> Prompts {
        let excerpt = self.excerpt(text);
        let texts = self.whole_prompts(&excerpt).map(|it| (self.weights.spell(&it), it.len()));
        Prompts { texts: texts.collect(), computed_tokens: self.computed_tokens(&excerpt) }
    }

    /// Before any generation.
    pub fn computed_tokens(&self, excerpt: &Excerpt<Token>) -> usize {
        if is_written(&self.request.method) || self.weights.is_encoder() {
            self.whole_prompts(excerpt).map(|prompt| prompt.len()).sum()
        } else {
            excerpt.tokens.len() + self.frames.forked_tail()
        }
    }

    /// The readings of each excerpt. There are at most `capacity.trunks()`, and each has a body.
    pub fn read(
        &self,
        session: &mut Session,
        excerpts: &[&Excerpt<Token>],
    ) -> Result<Vec<Result<Vec<Reading>, Unscored>>> {
        let Frames { heads, shared_tail, branches } = &self.frames;
        let trunks: Vec<_> =
            excerpts.iter().map(|it| [&it.tokens[..], shared_tail].concat()).collect();
        let forked = Forked { fixed: &heads[0], trunks: &trunks, branches };
        match &self.request.method {
            Method::States(layers) => {
                let sentences = Vec::from_iter(excerpts.iter().map(|it| &it.sentence_lengths[..]));
                let passes =
                    session.states(&forked, &sentences, &layers.numbers, layers.with_statistics)?;
                let pool = |(excerpt, Pass { layers: sums, predictions }): (&&Excerpt<_>, _)| {
                    let own = || &predictions[..predictions.len() - shared_tail.len()];
                    let last = layers.with_statistics.then(|| excerpt.reading(statistics(own())));
                    sums.into_iter().map(|layer| excerpt.pooled(layer)).chain(last).collect()
                };
                Ok(excerpts.iter().zip(passes).map(pool).collect())
            }
            Method::Answers(Scale::Digits) => {
                let answers = excerpts.iter().zip(session.answers(&forked, &self.digits)?);
                Ok(answers.map(|(excerpt, row)| Ok(vec![excerpt.reading(row)?])).collect())
            }
            Method::Answers(Scale::Hundredths) => {
                excerpts.iter().map(|excerpt| self.write(session, excerpt)).collect()
            }
        }
    }

    fn write(
        &self,
        session: &mut Session,
        excerpt: &Excerpt<Token>,
    ) -> Result<Result<Vec<Reading>, Unscored>> {
        let mut hundredths = Vec::new();
        for (name, prompt) in self.request.names.iter().zip(self.whole_prompts(excerpt)) {
            let reply = session.generate(&Unfinished {
                fixed: &[],
                rest: &prompt,
                grammar: SCORE_GRAMMAR,
                max_tokens: MAX_GENERATED_TOKENS,
            })?;
            match written_score(&reply.text) {
                Some(score) => hundredths.push((score * 100.0).round() as f32),
                None => return Ok(Err(Unscored::OffList(name.clone()))),
            }
        }
        Ok(excerpt.reading(hundredths).map(|reading| vec![reading]))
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
