//! An encoder's one output for a short text, or for a pair: an embedding, or a head's logits.

use std::cmp::Reverse;
use std::num::NonZero;

use serde_json::json;

use super::batch::Batch;
use super::capacity::{Capacity, Work};
use super::session::Session;
use super::weights::{Gguf, Markup, Weights};
use super::workers::Workers;
use super::{Token, device};
use crate::error::{Error, Result, Unscored};
use crate::excerpt::cut_to;
use crate::prompt::TOKEN_BUDGETS;
use crate::reading::{Reading, to_unit_length};
use crate::task::{Key, Order, Task, key_of};

/// No more of a text is tokenised than so many bytes for each token that may be read.
const MOST_BYTES_IN_TOKEN: usize = 32;
/// With fewer tokens, a CPU's attention is not tiled, and takes longer than filler does.
const LEAST_BATCH: usize = 64;
/// Short texts are embedded twice as fast together, though each then rounds a little differently.
/// Pairs would gain little, so a CPU reads each alone.
const CPU_PACK_TOKENS: usize = 256;

/// The model is loaded when a job first needs it.
pub(crate) struct LlamaEncoder<Job> {
    gguf: Gguf,
    work: Work,
    max_tokens: usize,
    texts: fn(&Job) -> Vec<&str>,
    loaded: Option<(Frame, Capacity)>,
    workers: Workers,
}

impl LlamaEncoder<String> {
    pub fn of_texts(gguf: Gguf, max_tokens: usize, threads: NonZero<usize>) -> Self {
        let (work, workers) = (Work::Embeddings, Workers::new(threads));
        Self { gguf, work, max_tokens, texts: |text| vec![text], loaded: None, workers }
    }
}

impl LlamaEncoder<(String, String)> {
    pub fn of_pairs(gguf: Gguf, max_tokens: usize, threads: NonZero<usize>) -> Self {
        let (work, workers) = (Work::Pairs, Workers::new(threads));
        Self { gguf, work, max_tokens, texts: |(a, b)| vec![a, b], loaded: None, workers }
    }
}

impl<Job: Sync> Task<Job, Reading> for LlamaEncoder<Job> {
    fn keys(&self, job: &Job) -> Vec<Key> {
        let (model, texts) = (&self.gguf.fingerprint, (self.texts)(job));
        vec![key_of(&json!([model, device::kernels(), "pooled", self.max_tokens, texts]))]
    }

    fn run(&mut self, orders: &[&Order<Job, Reading>]) -> Result<()> {
        let (frame, capacity) = match &mut self.loaded {
            Some(loaded) => loaded,
            none => none.insert(load(&self.gguf, self.work, self.max_tokens)?),
        };
        let mut open = Vec::new();
        for &order in orders {
            match frame.sequence(&(self.texts)(order.job)) {
                Ok(sequence) => open.push((order, sequence)),
                Err(reason) => order.fail(reason),
            }
        }
        // llama.cpp clears a new buffer for each batch that is the largest so far. And with the
        // short ones last, the sessions finish together.
        open.sort_by_key(|(_, sequence)| Reverse(sequence.tokens.len()));
        self.workers.within_memory(capacity, |workers, capacity| {
            let read = |session: &mut Session, pack| frame.read(session, pack);
            let outcome = workers.for_each(&frame.weights, capacity, packs(&open, capacity), read);
            if outcome.is_err() {
                open.retain(|(order, _)| !order.missing().is_ok_and(|parts| parts.is_empty()));
            }
            outcome
        })
    }
}

/// The control tokens around and between the texts.
struct Frame {
    weights: Weights,
    opening: Vec<Token>,
    between: Vec<Token>,
    closing: Vec<Token>,
    second_tokens: Token,
    /// For the texts' own tokens.
    room: usize,
}

struct Sequence {
    tokens: Vec<Token>,
    is_cut: bool,
}

type Open<'a, Job> = (&'a Order<'a, Job, Reading>, Sequence);

fn load(gguf: &Gguf, work: Work, max_tokens: usize) -> Result<(Frame, Capacity)> {
    let weights = gguf.load()?;
    let (separators, wanted) = match work {
        Work::Pairs => (weights.separators(), "a cross-encoder with its head, such as reranker"),
        _ => (Some(0), "an encoder, such as minilm"),
    };
    let unfit = || Error::Engine(format!("{} is not {wanted}", gguf.path.display()));
    let separators = separators.filter(|_| weights.is_encoder()).ok_or_else(unfit)?;
    let (opening, closing) = weights.enclosing_tokens();
    let between = closing.repeat(separators);
    let longest = max_tokens.max(*TOKEN_BUDGETS.start()).min(weights.context_length());
    let room = longest.saturating_sub(opening.len() + between.len() + closing.len());
    // The second lane is for filler.
    let mut capacity = Capacity::new(work, longest.max(LEAST_BATCH), 2);
    if device::uses_gpu() {
        capacity = capacity.packed(&weights, 0);
    } else if work == Work::Embeddings {
        capacity.pack = CPU_PACK_TOKENS;
    }
    let second_tokens = weights.second_tokens();
    Ok((Frame { weights, opening, between, closing, second_tokens, room }, capacity))
}

impl Frame {
    fn sequence(&self, texts: &[&str]) -> Result<Sequence, Unscored> {
        let most_bytes = self.room * MOST_BYTES_IN_TOKEN;
        let tokenize = |text: &&str| match &text[..text.floor_char_boundary(most_bytes)] {
            start if start.trim().is_empty() => Vec::new(),
            start => self.weights.tokenize(start, Markup::Text),
        };
        let mut own = Vec::from_iter(texts.iter().map(tokenize));
        let is_cut = cut_to(&mut own, self.room)? || texts.iter().any(|it| it.len() > most_bytes);
        let mut tokens = [&self.opening[..], &own.join(&self.between[..]), &self.closing].concat();
        let from_second = own.get(1).map_or(0, |second| second.len() + self.closing.len());
        tokens.iter_mut().rev().take(from_second).for_each(|token| *token += self.second_tokens);
        Ok(Sequence { tokens, is_cut })
    }

    fn read<Job>(&self, session: &mut Session, pack: &[Open<Job>]) -> Result<()> {
        let mut batch = Batch::default();
        for (lane, (_, sequence)) in pack.iter().enumerate() {
            batch.push(&sequence.tokens, 0, lane..lane + 1);
        }
        (batch.len()..LEAST_BATCH).for_each(|_| batch.push(&[0], 0, pack.len()..pack.len() + 1));
        for ((order, sequence), mut values) in pack.iter().zip(session.encode(&batch)?) {
            if session.capacity.work == Work::Embeddings {
                to_unit_length(&mut values);
            }
            let tokens = sequence.tokens.len();
            match Reading::new(&values, tokens, sequence.is_cut) {
                Ok(reading) => order.fill(0, vec![reading], tokens)?,
                Err(reason) => order.fail(reason),
            }
        }
        Ok(())
    }
}

/// As many sequences at a time as fit a pack. Its upper bound is the number of sequences.
fn packs<T>(open: &[(T, Sequence)], capacity: Capacity) -> impl Iterator<Item = &[(T, Sequence)]> {
    let mut rest = open;
    let next = move || {
        let fitting = (capacity.pack / rest.first()?.1.tokens.len().max(1)).min(capacity.trunks());
        rest.split_off(..fitting.clamp(1, rest.len()))
    };
    std::iter::from_fn(next).take(open.len())
}
