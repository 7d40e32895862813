//! The yardstick of speed: llama.cpp on ready tokens, with nothing made of what it computes.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::batch::Batch;
use super::capacity::{Capacity, Work};
use super::session::{Depth, Session};
use super::weights::Weights;
use super::workers::Workers;
use super::{Token, device};
use crate::error::Result;

const PROMPT_TOKENS: usize = 256;

/// llama.cpp's own speed on prompts of 256 tokens, in one shape of batch.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct BareSpeed {
    /// The contexts that ran at once.
    pub sessions: usize,
    pub batch_tokens: usize,
    pub tokens_per_second: f64,
}

/// Each shape is timed for `period`, up to and including `last_layer`, or else through all layers.
pub(crate) fn bare_speeds(
    weights: &Weights,
    last_layer: Option<usize>,
    threads: NonZero<usize>,
    period: Duration,
) -> Result<Vec<BareSpeed>> {
    let length = PROMPT_TOKENS.min(weights.context_length());
    // A decoder computes its last layer only for outputs, so it is not stopped there.
    let stop = last_layer.filter(|&layer| weights.is_encoder() || layer < weights.outline.layers);
    let depth = Depth { layers: Vec::from_iter(stop), to_logits: stop.is_none() };
    let work = if depth.to_logits { Work::Answers } else { Work::States };
    let (alone, on_gpu) = (Capacity::new(work, length, 1), device::uses_gpu());
    let mut speeds = Vec::new();
    let sizes: &[usize] = match on_gpu {
        // Several prompts in a batch would only add attention that is masked.
        false => &[1],
        true if weights.is_encoder() => &[1, 2, 4, 8],
        true => &[2, 4, 8, 16],
    };
    for &prompts in sizes {
        let mut capacity = if on_gpu { alone.packed(weights, 0) } else { alone };
        capacity.pack = if on_gpu { prompts * length } else { 0 };
        let mut counts = vec![1, capacity.sessions(weights, usize::MAX, threads.get())];
        counts.dedup();
        for sessions in counts {
            capacity.most_sessions = sessions;
            let batch = prompts_of(weights, prompts, length, depth.to_logits);
            match rate(weights, capacity, &batch, &depth, threads, period) {
                Ok(tokens_per_second) => speeds.push(BareSpeed {
                    sessions,
                    batch_tokens: batch.len(),
                    tokens_per_second,
                }),
                // A later shape may not fit in memory.
                Err(_) if !speeds.is_empty() => return Ok(speeds),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(speeds)
}

fn prompts_of(weights: &Weights, prompts: usize, length: usize, wants_logits: bool) -> Batch {
    let mut batch = Batch::default();
    for sequence in 0..prompts {
        let token = |at| ((sequence * length + at) % weights.vocabulary_size()) as Token;
        batch.push(&Vec::from_iter((0..length).map(token)), 0, sequence..sequence + 1);
        if wants_logits {
            batch.want_logits(batch.len() - 1);
        }
    }
    batch
}

/// The second of two rounds, since the first starts the sessions and loads their kernels.
fn rate(
    weights: &Weights,
    capacity: Capacity,
    batch: &Batch,
    depth: &Depth,
    threads: NonZero<usize>,
    period: Duration,
) -> Result<f64> {
    let mut workers = Workers::new(threads);
    let mut round = |period: Duration| -> Result<f64> {
        let (started, tokens) = (Instant::now(), AtomicUsize::new(0));
        let is_due = |&turn: &usize| turn < capacity.most_sessions || started.elapsed() < period;
        let read = |session: &mut Session, _| {
            if !weights.is_encoder() {
                session.rewind(&[], depth)?;
            }
            session.decode(batch, depth, |_, _| {})?;
            tokens.fetch_add(batch.len(), Relaxed);
            Ok(())
        };
        workers.for_each(weights, capacity, (0..).take_while(is_due), read)?;
        Ok(tokens.into_inner() as f64 / started.elapsed().as_secs_f64())
    };
    round(period / 2)?;
    round(period)
}
