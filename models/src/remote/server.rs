//! One model on one server: what it can do, and one question put to it until it is answered.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Client, Fault};
use super::listing::{Listed, Software};
use super::questions::trial;
use super::reply::{Completion, Flaw};
use super::request::{Dialect, DigitStyle, Question, Retry};
use super::{ollama, text};
use crate::error::{Result, Unscored};

/// Decoding is greedy, so more tries would mostly bring the same reply again.
const TRIES_FOR_A_VALID_REPLY: usize = 3;
pub(super) const TRIAL_TEXT: &str =
    "The town library will close an hour early on Monday, the council said.";

pub(super) struct Server {
    pub client: Client,
    pub model: Listed,
    /// `None` where answers are not read from log-probabilities. Settled once, so no run mixes.
    pub digits: Option<DigitStyle>,
    pub counts_tokens: bool,
    dialect: Mutex<Dialect>,
    context: ollama::Context,
}

pub(super) struct Answer {
    pub value: Value,
    pub tokens: usize,
}

#[derive(Deserialize)]
struct Tokenized {
    tokens: Vec<Spelt>,
}

#[derive(Deserialize)]
struct Spelt {
    /// A string, or the bytes of part of a character.
    piece: Value,
}

impl Server {
    pub async fn meet(client: Client, name: Option<&str>) -> Result<Self> {
        let model = Listed::find(&client, name).await?;
        let dialect = Mutex::new(Dialect::new(model.software != Software::Other));
        let context = ollama::Context::default();
        let mut server =
            Self { client, model, digits: None, counts_tokens: false, dialect, context };
        server.try_out().await.map_err(|fault| server.client.stop(fault))?;
        Ok(server)
    }

    async fn try_out(&mut self) -> Result<(), Fault> {
        if self.model.software == Software::LlamaServer {
            // A proxy in front of it may pass only the OpenAI routes.
            self.counts_tokens = match self.bytes_past(TRIAL_TEXT, 0).await {
                Err(Fault::Refused(_)) => false,
                counted => counted? > 0,
            };
        }
        if self.client.options.reads_log_probabilities {
            self.digits = self.digit_style().await?;
            return Ok(());
        }
        match self.greet(&trial(None)).await {
            // Articles may be taken all the same.
            Ok(_) | Err(Fault::Refused(_)) => Ok(()),
            Err(fault) => Err(fault),
        }
    }

    /// Asks about the trial text. A model that thinks is told not to from here on, if that works:
    /// it then answers in a moment, and its digit has a probability. Settled now, so no run mixes.
    async fn greet(&self, question: &Question) -> Result<Completion, Fault> {
        let first = self.complete(question, TRIAL_TEXT, Retry::default()).await?;
        let mut curt = *self.dialect();
        if !first.hints_at_thinking() || curt.forbids_thinking {
            return Ok(first);
        }
        curt.forbids_thinking = true;
        let body = curt.body(&self.model.name, question, TRIAL_TEXT, Retry::default());
        match self.client.send::<Completion>("chat/completions", Some(&body)).await {
            Ok(second) if !second.hints_at_thinking() => {
                *self.dialect() = curt;
                Ok(second)
            }
            Err(fault @ Fault::Fatal(_)) => Err(fault),
            _ => Ok(first),
        }
    }

    /// After thinking, the digit is a foregone conclusion.
    async fn gives_digits(&self, style: DigitStyle) -> Result<bool, Fault> {
        let question = trial(Some(style));
        let first = self.greet(&question).await?;
        self.dialect().thinks |= first.shows_thinking();
        let is_answered = !first.shows_thinking()
            && (first.answer(&question).is_ok()
                || self.insist(&question, TRIAL_TEXT).await?.is_ok());
        Ok(is_answered && !self.dialect().thinks)
    }

    /// The best way to the digits' probabilities that works on a trial text, if any does.
    async fn digit_style(&self) -> Result<Option<DigitStyle>, Fault> {
        // OpenAI and vLLM report 20 tokens at most, and some hosts 5.
        let prefilled = match self.model.software {
            Software::LlamaServer => Some((true, 100)),
            Software::Vllm => Some((true, 20)),
            Software::Other => None,
        };
        for (is_prefilled, top_tokens) in prefilled.into_iter().chain([(false, 20), (false, 5)]) {
            let style = DigitStyle { is_prefilled, top_tokens };
            match self.gives_digits(style).await {
                Ok(gives_digits) => return Ok(gives_digits.then_some(style)),
                Err(Fault::Refused(_)) => {}
                Err(fault) => return Err(fault),
            }
        }
        // The refusals may have been of the model's name or the key.
        self.greet(&trial(None)).await.map(|_| None)
    }

    pub fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many bytes of `text` lie past its first `max_tokens`, by llama-server's tokenizer.
    async fn bytes_past(&self, text: &str, max_tokens: usize) -> Result<usize, Fault> {
        let model = &self.model.name;
        let body =
            json!({ "model": model, "content": text, "with_pieces": true, "parse_special": false });
        let Tokenized { tokens } = self.client.send("/tokenize", Some(&body)).await?;
        let bytes = |Spelt { piece }: &Spelt| {
            piece.as_str().map(str::len).or(piece.as_array().map(Vec::len)).unwrap_or(0)
        };
        Ok(tokens.iter().skip(max_tokens).map(bytes).sum())
    }

    /// The start of `text` that fits the budget.
    pub async fn start<'a>(
        &self,
        text: &'a str,
        max_tokens: usize,
    ) -> Result<Result<&'a str, Unscored>> {
        if !self.counts_tokens || text.len() <= max_tokens {
            return Ok(Ok(text::estimated_start(text, max_tokens)));
        }
        match self.bytes_past(text, max_tokens).await {
            Ok(past) => Ok(Ok(&text[..text.floor_char_boundary(text.len().saturating_sub(past))])),
            Err(fault) => self.blame(fault).await.map(Err),
        }
    }

    pub async fn ask(
        &self,
        question: &Question,
        article: &str,
    ) -> Result<Result<Answer, Unscored>> {
        let fault = match self.insist(question, article).await {
            Ok(Ok(answer)) => return Ok(Ok(answer)),
            Ok(Err(flaw @ Flaw::NoProbabilities)) => Fault::Failed(flaw.to_string()),
            Ok(Err(flaw)) => return Ok(Err(Unscored::Unanswered(flaw.to_string()))),
            Err(fault) => fault,
        };
        self.blame(fault).await.map(Err)
    }

    /// A fault is the article's own if the server still answers about the trial text. If it does
    /// not, every other article would fail as slowly, so the run stops.
    async fn blame(&self, fault: Fault) -> Result<Unscored> {
        let (Fault::Refused(reason) | Fault::Failed(reason)) = fault else {
            return Err(self.client.stop(fault));
        };
        let question = trial(self.digits);
        let completion = self.complete(&question, TRIAL_TEXT, Retry::default()).await;
        match completion.map_err(|fault| self.client.stop(fault))?.answer(&question) {
            Err(flaw @ Flaw::NoProbabilities) => {
                Err(self.client.stop(Fault::Fatal(flaw.to_string())))
            }
            _ => Ok(Unscored::Unanswered(reason)),
        }
    }

    /// Asks again while the reply is flawed.
    pub async fn insist(
        &self,
        question: &Question,
        article: &str,
    ) -> Result<Result<Answer, Flaw>, Fault> {
        let (mut retry, mut flaw, mut tokens) = (Retry::default(), Flaw::Empty, 0);
        for _ in 0..TRIES_FOR_A_VALID_REPLY {
            let completion = self.complete(question, article, retry).await?;
            tokens += completion.total_tokens().unwrap_or_else(|| text::estimated_tokens(article));
            self.dialect().thinks |= completion.shows_thinking();
            flaw = match completion.answer(question) {
                Ok(value) if self.client.address.is_echoed_in(&value.to_string()) => Flaw::OffList,
                Ok(value) => return Ok(Ok(Answer { value, tokens: tokens.max(1) })),
                Err(Flaw::CutOff) if retry.has_more_room => return Ok(Err(Flaw::CutOff)),
                Err(flaw) => flaw,
            };
            retry.has_more_room |= flaw == Flaw::CutOff;
            retry.spells_out_schema |= flaw == Flaw::OffList;
        }
        Ok(Err(flaw))
    }

    /// Asks again while the server refuses a part of the request that can be left out.
    async fn complete(
        &self,
        question: &Question,
        article: &str,
        retry: Retry,
    ) -> Result<Completion, Fault> {
        loop {
            let spoken = *self.dialect();
            let body = spoken.body(&self.model.name, question, article, retry);
            let refusal = match self.client.send("chat/completions", Some(&body)).await {
                Ok(completion) => {
                    self.context.check(&self.client, &body, &completion).await?;
                    return Ok(completion);
                }
                Err(Fault::Refused(refusal)) => refusal,
                Err(fault) => return Err(fault),
            };
            let Some((plainer, notice)) = spoken.without(&refusal) else {
                return Completion::behind(&refusal).ok_or(Fault::Refused(refusal));
            };
            // Another connection may have met the same refusal first.
            let mut dialect = self.dialect();
            if *dialect == spoken {
                *dialect = plainer;
                notice.inspect(|notice| tracing::warn!("{notice}"));
            }
        }
    }
}
