//! Writing with a local model, under a grammar.

use std::sync::Arc;

use serde_json::{Value, json};

use super::grammar::{Alphabet, Grammar};
use super::{Brief, Order, Written};
use crate::engine::llama::{self, Capacity, Task, Weights};
use crate::engine::{Ending, Engine, Generation, Token};
use crate::error::{Error, Result, Unscored};
use crate::models::Model;
use crate::prompt::{Excerpt, Frames};
use crate::reading::cache::{Cache, Key, key_of};
use crate::reading::{Progress, Resources, TOKEN_BUDGETS, Workers};

/// Sessions grow in these steps, so that they are seldom made anew.
const CAPACITY_STEP: usize = 1024;

pub(super) struct LocalWriter {
    model: Model,
    pub cache: Cache,
    threads: usize,
    weights: Option<Arc<Weights>>,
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

impl LocalWriter {
    pub fn new(model: &Model, resources: &Resources) -> Result<Self> {
        let threads = resources.threads.get();
        Ok(Self {
            model: model.clone(),
            cache: Cache::open(&resources.cache)?,
            threads,
            weights: None,
            workers: Workers::new(threads),
            capacity: 0,
        })
    }

    fn weights(&mut self) -> Result<Arc<Weights>> {
        let weights = match self.weights.take() {
            Some(weights) => weights,
            None => Weights::shared(&self.model)?,
        };
        if weights.is_encoder() {
            let message = "an encoder cannot write; choose a model that can, such as smollm2-360m";
            return Err(Error::Engine(message.into()));
        }
        Ok(Arc::clone(self.weights.insert(weights)))
    }

    fn key(&self, Order { passage, brief }: &Order) -> Key {
        let article = (passage.pieces().collect::<Vec<_>>(), passage.is_cut, brief.max_tokens);
        let model = (self.model.fingerprint(), llama::kernels());
        key_of(&json!(["writer", model, brief.script(), brief.shape.0, article]))
    }

    pub fn write(
        &mut self,
        orders: &[Result<Order, Unscored>],
        progress: Progress,
    ) -> Result<Vec<Result<Written, Unscored>>> {
        let (mut outcomes, mut jobs) = (Vec::new(), Vec::new());
        for order in orders {
            let outcome = match order {
                Err(reason) => Some(Err(reason.clone())),
                Ok(order) => {
                    let key = self.key(order);
                    match cached(&self.cache, &key)? {
                        Some(written) => Some(Ok(written)),
                        None => match Prompt::new(&*self.weights()?, order)? {
                            Err(reason) => Some(Err(reason)),
                            Ok(prompt) => {
                                jobs.push((key, prompt, order.brief));
                                None
                            }
                        },
                    }
                }
            };
            outcome.iter().for_each(|_| progress(false));
            outcomes.push(outcome);
        }
        let mut fresh = self.write_afresh(&jobs, progress)?.into_iter();
        Ok(outcomes.into_iter().filter_map(|outcome| outcome.or_else(|| fresh.next())).collect())
    }

    fn write_afresh(
        &mut self,
        jobs: &[(Key, Prompt, &Brief)],
        progress: Progress,
    ) -> Result<Vec<Result<Written, Unscored>>> {
        let Some(needed) = jobs.iter().map(|(_, prompt, _)| prompt.len() + prompt.room).max()
        else {
            return Ok(Vec::new());
        };
        let weights = self.weights()?;
        if needed > self.capacity {
            self.capacity = needed.next_multiple_of(CAPACITY_STEP).min(weights.context_length());
            self.workers = Workers::new(self.threads);
        }
        let (capacity, cache) = (Capacity::new(Task::Writing, self.capacity, 1), &self.cache);
        self.workers.map(&weights, capacity, jobs, |engine, (key, prompt, brief)| {
            // A repeat earlier in this batch, or another run, may have stored it by now.
            let mut written = cached(cache, key)?;
            if written.is_none()
                && let Some(value) = prompt.reply(engine, brief)?
            {
                cache.put_answer(key, &value, prompt.is_cut)?;
                written = Some(Written { value, is_cut: prompt.is_cut, is_cached: false });
            }
            progress(true);
            Ok(written.ok_or_else(|| Unscored::Unanswered("it could not finish its reply".into())))
        })
    }
}

fn cached(cache: &Cache, key: &Key) -> Result<Option<Written>> {
    Ok(cache.get_answer(key)?.map(|(value, is_cut)| Written { value, is_cut, is_cached: true }))
}

impl Prompt {
    /// The article yields to the longest reply in ASCII. Room for four bytes a character would
    /// cost a small model's context most of the article.
    fn new(weights: &Weights, Order { passage, brief }: &Order) -> Result<Result<Self, Unscored>> {
        let frames = Frames::new(weights, &[brief.script()])?;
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
        let excerpt = Excerpt::new(weights, passage, budget);
        let mut fixed = frames.prompt(0, &excerpt.tokens);
        let room = longest(Alphabet::Unicode).min(context - fixed.len());
        let rest = fixed.split_off(frames.longest_head());
        Ok(Ok(Self { fixed, rest, is_cut: excerpt.is_cut, room }))
    }

    fn len(&self) -> usize {
        self.fixed.len() + self.rest.len()
    }

    /// A reply that outgrows its room is written again in ASCII, which cannot.
    fn reply(&self, engine: &mut dyn Engine, brief: &Brief) -> Result<Option<Value>> {
        let (Self { fixed, rest, room, .. }, kind) = (self, &brief.shape.0);
        for alphabet in [Alphabet::Unicode, Alphabet::Ascii] {
            let grammar = &Grammar::new(kind, alphabet).rules;
            let reply = engine.generate(&Generation { fixed, rest, grammar, max_tokens: *room })?;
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
    use crate::Shape;
    use crate::engine::{Forked, Reply, States};

    /// Runs out of room whenever the grammar lets it leave ASCII.
    struct Sprawling;

    impl Engine for Sprawling {
        fn states(&mut self, _: &Forked, _: &[usize], _: bool) -> Result<Vec<States>> {
            unreachable!()
        }

        fn answers(&mut self, _: &Forked, _: &[Token]) -> Result<Vec<Vec<f32>>> {
            unreachable!()
        }

        fn generate(&mut self, generation: &Generation) -> Result<Reply> {
            Ok(match generation.grammar.contains("[^") {
                true => Reply { text: "\"新".into(), ending: Ending::Limit },
                false => Reply { text: "\"ab\"".into(), ending: Ending::Complete },
            })
        }
    }

    #[test]
    fn a_reply_that_outgrows_its_room_is_written_again_in_ascii() {
        let prompt = Prompt { fixed: Vec::new(), rest: vec![0], is_cut: false, room: 5 };
        let brief = Brief::new("", "", "", Shape::text(1..=2));
        assert_eq!(prompt.reply(&mut Sprawling, &brief).unwrap(), Some(json!("ab")));
    }
}
