//! Writing with a local model, under a grammar.

use std::num::NonZero;

use serde_json::{Value, json};

use super::capacity::{Capacity, Work};
use super::frames::Frames;
use super::passes::{Continuation, Unfinished};
use super::sampler::Ending;
use super::weights::{Gguf, Weights};
use super::workers::Workers;
use super::{Token, chat, device};
use crate::error::{Error, Result, Unscored};
use crate::prompt::{Brief, TOKEN_BUDGETS, Text};
use crate::reading::Reply;
use crate::shape::{Alphabet, Grammar, Kind};
use crate::task::{Done, Key, Order, Task, key_of};

/// Sessions grow in these steps, so that they are seldom made anew.
const CAPACITY_STEP: usize = 1024;

/// The model is loaded when a text first needs it.
pub(crate) struct LlamaWriter {
    gguf: Gguf,
    /// In keys.
    name: String,
    weights: Option<Weights>,
    workers: Workers,
    /// What the workers' sessions have room for.
    capacity: usize,
}

/// An order in the model's tokens.
struct Prompt {
    fixed: Vec<Token>,
    rest: Vec<Token>,
    is_cut: bool,
    /// The tokens that the reply may take.
    room: usize,
}

impl LlamaWriter {
    pub fn new(gguf: Gguf, threads: NonZero<usize>) -> Self {
        let name = chat::answerer(&gguf);
        Self { gguf, name, weights: None, workers: Workers::new(threads), capacity: 0 }
    }
}

impl Task<(Text, Brief), Reply> for LlamaWriter {
    fn keys(&self, (text, brief): &(Text, Brief)) -> Vec<Key> {
        let model = (&self.name, device::kernels());
        let text = (&text.sentences, text.is_cut, brief.max_tokens);
        vec![key_of(&json!(["writer", model, brief.script(), brief.shape.0, text]))]
    }

    fn run(&mut self, orders: &[&Order<(Text, Brief), Reply>]) -> Result<()> {
        let weights = self.weights.take().map_or_else(|| self.gguf.load(), Ok)?;
        let weights = &*self.weights.insert(weights);
        if weights.is_encoder() {
            let message = "an encoder cannot write; choose a model that can, such as smollm2-360m";
            return Err(Error::Engine(message.into()));
        }
        let mut jobs = Vec::new();
        for order in orders {
            match Prompt::new(weights, order.job)? {
                Ok(prompt) => jobs.push((order, prompt)),
                Err(reason) => order.fail(reason),
            }
        }
        let Some(needed) = jobs.iter().map(|(_, prompt)| prompt.len() + prompt.room).max() else {
            return Ok(());
        };
        if needed > self.capacity {
            self.capacity = needed.next_multiple_of(CAPACITY_STEP).min(weights.context_length());
            self.workers.dismiss();
        }
        let capacity = Capacity::new(Work::Writing, self.capacity, 1);
        self.workers.for_each(weights, capacity, &jobs, |session, (order, prompt)| {
            if order.missing()?.is_empty() {
                return Ok(());
            }
            let (_, brief) = order.job;
            let value = prompt.reply(&brief.shape.0, |prompt| session.generate(prompt))?;
            let done = value.map(|value| Done {
                parts: vec![Reply { value, is_cut: prompt.is_cut }],
                computed_tokens: prompt.len(),
            });
            let unfinished = || Unscored::Unanswered("it could not finish its reply".into());
            order.finish(done.ok_or_else(unfinished))
        })
    }
}

impl Prompt {
    /// The article yields to the longest reply in ASCII. Room for four bytes a character would
    /// cost a small model's context most of the article.
    fn new(weights: &Weights, (text, brief): &(Text, Brief)) -> Result<Result<Self, Unscored>> {
        let frames = Frames::new(weights, &[brief.script()], true)?;
        // One more token ends a reply that could go on, as a number can.
        let longest = |alphabet| Grammar::new(&brief.shape.0, alphabet).max_bytes.saturating_add(1);
        let (context, words) =
            (weights.context_length(), frames.longest_head() + frames.forked_tail());
        let taken = longest(Alphabet::Ascii).saturating_add(words);
        let budget = brief.max_tokens.min(context.saturating_sub(taken));
        if budget < *TOKEN_BUDGETS.start() {
            return Ok(Err(Unscored::Unaskable(format!(
                "the prompt and the longest reply take {taken} of the model's {context} tokens"
            ))));
        }
        let excerpt = weights.excerpt(text, budget);
        let mut fixed = frames.prompt(0, &excerpt.tokens);
        let room = longest(Alphabet::Unicode).min(context - fixed.len());
        let rest = fixed.split_off(frames.longest_head());
        Ok(Ok(Self { fixed, rest, is_cut: excerpt.is_cut, room }))
    }

    fn len(&self) -> usize {
        self.fixed.len() + self.rest.len()
    }

    /// A reply that outgrows its room is written again in ASCII, which cannot.
    fn reply(
        &self,
        kind: &Kind,
        mut generate: impl FnMut(&Unfinished) -> Result<Continuation>,
    ) -> Result<Option<Value>> {
        let Self { fixed, rest, room, .. } = self;
        for alphabet in [Alphabet::Unicode, Alphabet::Ascii] {
            let grammar = &Grammar::new(kind, alphabet).rules;
            let reply = generate(&Unfinished { fixed, rest, grammar, max_tokens: *room })?;
            let value =
                serde_json::from_str(&reply.text).ok().and_then(|value| kind.accept(&value));
            if reply.ending == Ending::Complete && value.is_some() {
                return Ok(value);
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::Shape;

    #[test]
    fn a_reply_that_outgrows_its_room_is_written_again_in_ascii() {
        let sprawling = |prompt: &Unfinished| {
            Ok(match prompt.grammar.contains("[^") {
                true => Continuation { text: "\"新".into(), ending: Ending::Limit },
                false => Continuation { text: "\"ab\"".into(), ending: Ending::Complete },
            })
        };
        let prompt = Prompt { fixed: Vec::new(), rest: vec![0], is_cut: false, room: 5 };
        assert_eq!(prompt.reply(&Shape::text(1..=2).0, sprawling).unwrap(), Some(json!("ab")));
    }
}
