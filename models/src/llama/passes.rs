//! What a session can be asked: it lays prompts out in a batch, and sorts what comes back.

use std::ops::Range;

use super::Token;
use super::batch::Batch;
use super::capacity::Work;
use super::prediction::Prediction;
use super::sampler::{Ending, Sampler};
use super::session::{Depth, Session};
use crate::error::{Error, Result};

/// For each article, several prompts that differ only in their ends, so that the rest is read once.
pub(super) struct Forked<'a> {
    /// The same for every article, so a session may keep it between calls.
    pub fixed: &'a [Token],
    /// Each is an article, and whatever else its prompts share. Several are packed into one batch,
    /// where they do not see each other but change each other's rounding.
    pub trunks: &'a [Vec<Token>],
    /// One non-empty end per agent. An encoder takes none.
    pub branches: &'a [Vec<Token>],
}

/// What one pass shows of one trunk.
pub(super) struct Pass {
    /// Per layer, the sum of each sentence's normalised states, and then that of each branch's end.
    pub layers: Vec<Vec<Vec<f32>>>,
    /// If asked for: how the model foresaw each token of the trunk that has a token before it.
    pub predictions: Vec<Prediction>,
}

/// A prompt to continue, and the bounds of the reply.
pub(super) struct Unfinished<'a> {
    /// The start that prompts share, which a session may keep between calls. It may be empty.
    pub fixed: &'a [Token],
    /// The rest of the prompt, not empty.
    pub rest: &'a [Token],
    /// GBNF, from the rule `root`.
    pub grammar: &'a str,
    pub max_tokens: usize,
}

#[derive(Debug, PartialEq)]
pub(super) struct Continuation {
    pub text: String,
    pub ending: Ending,
}

/// Where in a batch one article's tokens are.
struct Place {
    trunk: Range<usize>,
    branch_ends: Vec<usize>,
}

impl Place {
    /// The rows of each sentence, and of each branch's last token.
    fn pooled_rows(&self, lengths: &[usize]) -> impl Iterator<Item = Range<usize>> {
        let sentences = lengths.iter().scan(self.trunk.start, |start, length| {
            Some(std::mem::replace(start, *start + length)..*start)
        });
        sentences.chain(self.branch_ends.iter().map(|&end| end..end + 1))
    }
}

impl Session {
    /// All trunks, each followed by its branches, as one batch.
    fn fork(&mut self, prompt: &Forked, depth: &Depth) -> Result<(Batch, Vec<Place>)> {
        let is_encoder = self.weights.is_encoder();
        if !is_encoder {
            self.rewind(prompt.fixed, depth)?;
        }
        let (mut batch, mut places, lanes) = (Batch::default(), Vec::new(), self.capacity.lanes());
        for (trunk, first) in prompt.trunks.iter().zip((0..).step_by(lanes)) {
            if is_encoder {
                batch.push(prompt.fixed, 0, first..first + 1);
            }
            let start = batch.len();
            batch.push(trunk, prompt.fixed.len(), first..first + lanes);
            let mut place = Place { trunk: start..batch.len(), branch_ends: Vec::new() };
            for (branch, sequence) in prompt.branches.iter().zip(first..) {
                batch.push(branch, prompt.fixed.len() + trunk.len(), sequence..sequence + 1);
                place.branch_ends.push(batch.len() - 1);
            }
            places.push(place);
        }
        Ok((batch, places))
    }

    /// Per trunk, the states after each of `layers` (counted from 1, rising). No later layer is
    /// run, unless for the predictions. `sentences` has the lengths of those that each trunk starts with.
    pub fn states(
        &mut self,
        prompt: &Forked,
        sentences: &[&[usize]],
        layers: &[usize],
        with_predictions: bool,
    ) -> Result<Vec<Pass>> {
        let depth = Depth { layers: layers.to_vec(), to_logits: with_predictions };
        let (mut batch, places) = self.fork(prompt, &depth)?;
        for (place, lengths) in places.iter().zip(sentences) {
            place.pooled_rows(lengths).for_each(|rows| batch.pool(rows));
        }
        if self.capacity.work == Work::AllOutputs {
            (0..batch.len()).for_each(|index| batch.want_logits(index));
        }
        let first = |trunk: &Vec<Token>| {
            let known = self.logits_after_fixed().zip(trunk.first());
            Vec::from_iter(known.map(|(logits, &token)| Prediction::new(logits, token)))
        };
        let mut predictions: Vec<_> = prompt.trunks.iter().map(first).collect();
        let tapped = self.decode(&batch, &depth, |index, logits| {
            let foresees =
                |Place { trunk, .. }: &Place| trunk.start <= index && index + 1 < trunk.end;
            if let Some(at) = places.iter().position(foresees) {
                let next = prompt.trunks[at][index + 1 - places[at].trunk.start];
                predictions[at].push(Prediction::new(logits, next));
            }
        })?;
        if tapped.iter().any(|it| it.tokens != batch.len() || it.sums.len() != batch.groups) {
            return Err(Error::Engine(
                "this architecture does not show its hidden states; use --readout answer".into(),
            ));
        }
        let mut sums: Vec<_> = tapped.into_iter().map(|layer| layer.sums.into_iter()).collect();
        let pass = |(lengths, predictions): (&&[usize], _)| {
            let own = lengths.len() + prompt.branches.len();
            Pass { layers: sums.iter_mut().map(|it| it.take(own).collect()).collect(), predictions }
        };
        Ok(sentences.iter().zip(predictions).map(pass).collect())
    }

    /// Per trunk, and for each branch in turn, the probability that each of `answers` comes next.
    pub fn answers(&mut self, prompt: &Forked, answers: &[Token]) -> Result<Vec<Vec<f32>>> {
        let (mut batch, places) = self.fork(prompt, &Depth::LOGITS)?;
        places.iter().flat_map(|place| &place.branch_ends).for_each(|&end| batch.want_logits(end));
        let mut probabilities = vec![Vec::new(); places.len()];
        self.decode(&batch, &Depth::LOGITS, |index, logits| {
            let top = logits.iter().copied().fold(f32::MIN, f32::max);
            let total: f32 = logits.iter().map(|logit| (logit - top).exp()).sum();
            probabilities[places.partition_point(|place| place.trunk.start <= index) - 1]
                .extend(answers.iter().map(|&token| (logits[token as usize] - top).exp() / total));
        })?;
        Ok(probabilities)
    }

    /// The greedy continuation, until the model ends it or the grammar allows no more.
    pub fn generate(&mut self, prompt: &Unfinished) -> Result<Continuation> {
        let &Unfinished { fixed, rest, grammar, max_tokens } = prompt;
        if rest.is_empty() {
            return Err(Error::Engine("there is no prompt to continue".into()));
        }
        self.check_room(fixed.len() + rest.len() + max_tokens)?;
        let weights = self.weights.clone();
        let mut sampler = Sampler::new(&weights, grammar)?;
        self.rewind(fixed, &Depth::LOGITS)?;
        let (mut tokens, mut read) = (rest.to_vec(), 0);
        let ending = loop {
            if let Some(ending) = sampler.ending() {
                break ending;
            }
            if tokens.len() == rest.len() + max_tokens {
                break Ending::Limit;
            }
            let (mut batch, mut next) = (Batch::default(), None);
            batch.push(&tokens[read..], fixed.len() + read, 0..1);
            batch.want_logits(batch.len() - 1);
            self.decode(&batch, &Depth::LOGITS, |_, logits| next = sampler.advance(logits))?;
            read = tokens.len();
            match next {
                None => break Ending::Stuck,
                Some(token) if weights.ends_generation(token) => break Ending::Complete,
                Some(token) => tokens.push(token),
            }
        };
        Ok(Continuation { text: weights.spell(&tokens[rest.len()..]), ending })
    }
}
