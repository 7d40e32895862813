//! One llama.cpp context: runs batches, and keeps the fixed start of the prompts between them.

use std::sync::Arc;

use llama_cpp_sys_2 as sys;

use super::batch::Batch;
use super::capacity::{Capacity, Work};
use super::raw::context::{Context, Settings};
use super::raw::tap::{Tap, Tapped};
use super::weights::Weights;
use super::{Token, device, raw};
use crate::error::{Error, Result};

pub(super) struct Session {
    context: Context,
    pub weights: Weights,
    pub capacity: Capacity,
    kept: Option<Kept>,
}

/// What is wanted of a pass.
#[derive(Clone, PartialEq)]
pub(super) struct Depth {
    /// Counted from 1, and rising.
    pub layers: Vec<usize>,
    pub to_logits: bool,
}

impl Depth {
    pub const LOGITS: Self = Self { layers: Vec::new(), to_logits: true };

    fn set(&self, tap: &mut Tap, weights: &Weights, batch: &Batch) {
        let name = |&layer: &usize| match weights.is_encoder() {
            false => format!("l_out-{}", layer - 1),
            true if layer > weights.outline.layers => "result_embd".to_owned(),
            // BERT's graph leaves a layer's output unnamed, so it is read after the layer's attention.
            true => format!("ffn_inp-{}", layer - 1),
        };
        // A stopped graph's later splits start on stale data, which must not be an expert's number.
        let may_stop = !(device::uses_gpu() && weights.has_experts);
        tap.set(self.layers.iter().map(name).collect(), !self.to_logits && may_stop, batch);
    }
}

/// The fixed tokens that the KV cache holds.
struct Kept {
    tokens: Vec<Token>,
    depth: Depth,
    /// Of the token after them, where every token is an output.
    logits: Vec<f32>,
}

impl Session {
    pub fn new(weights: Weights, capacity: Capacity) -> Result<Self> {
        let settings = Settings {
            tokens: capacity.tokens(),
            micro_batch: capacity.micro_batch(&weights),
            sequences: capacity.sequences(),
            outputs: (!weights.is_encoder()).then(|| capacity.outputs(&weights)),
            pooling: match capacity.work {
                Work::Embeddings => sys::LLAMA_POOLING_TYPE_MEAN,
                Work::Pairs => sys::LLAMA_POOLING_TYPE_RANK,
                _ => sys::LLAMA_POOLING_TYPE_NONE,
            },
            is_tapped: matches!(capacity.work, Work::States | Work::AllOutputs),
            may_use_flash_attention: capacity.work != Work::Writing || device::uses_gpu(),
        };
        let context = Context::new(Arc::clone(&weights.model), &settings);
        let mut context = context.ok_or_else(|| failure("start"))?;
        context.tap().pools_on_device = capacity.is_packed();
        let mut session = Self { context, weights, capacity, kept: None };
        if capacity.is_packed() && session.weights.is_encoder() && device::uses_gpu() {
            session.grow_outputs()?;
        }
        Ok(session)
    }

    /// llama.cpp would pin an encoder's logits anew, a gigabyte, for each pack that is the largest
    /// so far.
    fn grow_outputs(&mut self) -> Result<()> {
        let mut batch = Batch::default();
        (0..self.capacity.tokens()).for_each(|_| batch.push(&[0], 0, 0..1));
        self.decode(&batch, &Depth { layers: vec![1], to_logits: false }, |_, _| {}).map(drop)
    }

    #[cfg(test)]
    pub fn tap(&mut self) -> &mut Tap {
        self.context.tap()
    }

    /// Flash attention sums a single token's attention in one part per thread, so the thread count
    /// would reach the result. Short replies therefore get one thread, and long ones do without it.
    pub fn set_threads(&mut self, threads: usize) {
        let per_token = if self.capacity.work == Work::Writing { threads } else { 1 };
        self.context.set_threads(per_token, threads);
    }

    /// Runs the model, and gives back the pooled states of `depth`'s layers. If it runs to the
    /// logits, `on_logits` gets the index and the row of each token that wants them, in order.
    pub fn decode(
        &mut self,
        batch: &Batch,
        depth: &Depth,
        mut on_logits: impl FnMut(usize, &[f32]),
    ) -> Result<Vec<Tapped>> {
        self.check_room(batch.len())?;
        depth.set(self.context.tap(), &self.weights, batch);
        // llama.cpp would split the batch at the same places, but hold all its logits at once.
        let step = self.capacity.micro_batch(&self.weights);
        for (rows, start) in batch.rows.chunks(step).zip((0..).step_by(step)) {
            if !self.context.decode(rows) {
                return Err(failure("read a prompt"));
            }
            for index in (0..rows.len()).filter(|&at| depth.to_logits && rows[at].wants_logits) {
                let logits = self.context.logits(index);
                on_logits(start + index, logits.ok_or_else(|| failure("give its logits"))?);
            }
        }
        Ok(std::mem::take(&mut self.context.tap().tensors))
    }

    /// Runs an encoder, and gives back the pooled output of each sequence.
    pub fn encode(&mut self, batch: &Batch) -> Result<Vec<Vec<f32>>> {
        self.decode(batch, &Depth::LOGITS, |_, _| {})?;
        let sequences = batch.rows.last().map_or(0, |row| row.sequences.end);
        let pooled = |sequence| self.context.pooled(sequence).map(<[f32]>::to_vec);
        (0..sequences).map(pooled).collect::<Option<_>>().ok_or_else(|| failure("pool its states"))
    }

    /// llama.cpp would abort the process.
    pub fn check_room(&self, tokens: usize) -> Result<()> {
        if tokens <= self.capacity.tokens() {
            return Ok(());
        }
        Err(Error::Engine(format!(
            "a prompt of {tokens} tokens does not fit a context of {}",
            self.capacity.tokens()
        )))
    }

    /// Leaves just the fixed tokens in the KV cache. They always get a batch of their own, since
    /// kernels round by batch shape and the first article must read like the rest.
    pub fn rewind(&mut self, fixed: &[Token], depth: &Depth) -> Result<()> {
        let kept = self.kept.take().filter(|kept| kept.tokens == fixed && kept.depth == *depth);
        self.context.forget_from(kept.as_ref().map_or(0, |_| fixed.len()));
        self.kept = kept;
        if self.kept.is_none() {
            let (mut batch, mut logits) = (Batch::default(), Vec::new());
            batch.push(fixed, 0, 0..self.capacity.sequences());
            if self.capacity.work == Work::AllOutputs && !fixed.is_empty() {
                batch.want_logits(fixed.len() - 1);
            }
            self.decode(&batch, depth, |_, row| logits = row.to_vec())?;
            self.kept = Some(Kept { tokens: fixed.to_vec(), depth: depth.clone(), logits });
        }
        Ok(())
    }

    /// The logits of the token after the fixed ones, if they were computed.
    pub fn logits_after_fixed(&self) -> Option<&[f32]> {
        self.kept.as_ref().map(|kept| kept.logits.as_slice()).filter(|row| !row.is_empty())
    }
}

fn failure(action: &str) -> Error {
    let reason = raw::last_error();
    device::out_of_memory(&reason).unwrap_or_else(|| {
        Error::Engine(format!("llama.cpp could not {action}: {reason}. {}", raw::REMEDY))
    })
}
