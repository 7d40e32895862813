//! One llama.cpp context: reads one article at a time, so that no score depends on its neighbours.

use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::Arc;

use llama_cpp_sys_2 as sys;

use super::batch::Batch;
use super::grammar::GrammarSampler;
use super::tap::{self, Tap};
use super::{Weights, backend};
use crate::engine::{Engine, Forked, LayerStates, Token};
use crate::error::{Error, Result};

pub(crate) const MAX_GENERATED_TOKENS: usize = 24;
const MICRO_BATCH: usize = 512;

/// What a session must have room for.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub tokens: usize,
    pub branches: usize,
    pub reads_states: bool,
}

pub(crate) struct Session {
    context: NonNull<sys::llama_context>,
    weights: Arc<Weights>,
    capacity: Capacity,
    /// Shared with the context, which writes to it during a decode.
    tap: Arc<UnsafeCell<Tap>>,
    /// The fixed tokens that the KV cache holds, and the layers that they were read for.
    kept: Option<(Vec<Token>, Vec<usize>)>,
}

// SAFETY: a context may move between threads, and the tap goes with it.
unsafe impl Send for Session {}

impl Session {
    #[expect(
        clippy::arc_with_non_send_sync,
        reason = "an address that stays put, and may be aliased"
    )]
    pub fn new(weights: Arc<Weights>, capacity: Capacity) -> Result<Self> {
        let tap = Arc::new(UnsafeCell::new(Tap::default()));
        let sequences = capacity.branches.max(1) as u32;
        // SAFETY: the weights and the tap outlive the context, and a failure comes back as null.
        let context = unsafe {
            let mut params = sys::llama_context_default_params();
            params.n_ctx = capacity.tokens as u32;
            params.n_batch = capacity.tokens as u32;
            params.n_ubatch = capacity.tokens as u32;
            params.n_seq_max = sequences;
            params.kv_unified = true;
            params.no_perf = true;
            if weights.is_encoder() {
                params.pooling_type = sys::LLAMA_POOLING_TYPE_NONE;
            } else {
                params.n_ubatch = capacity.tokens.min(MICRO_BATCH) as u32;
                params.n_outputs_max = sequences;
            }
            if capacity.reads_states {
                params.cb_eval = Some(tap::on_node);
                params.cb_eval_user_data = tap.get().cast();
            }
            sys::llama_init_from_model(weights.raw(), params)
        };
        let context = NonNull::new(context).ok_or_else(|| failure("start"))?;
        Ok(Self { context, weights, capacity, tap, kept: None })
    }

    /// Single generated tokens get one thread: their attention is summed in one part per thread,
    /// so the thread count would reach the score. They are a small share of the work.
    pub fn set_threads(&mut self, threads: usize) {
        // SAFETY: here and below, the context lives as long as `self`.
        unsafe { sys::llama_set_n_threads(self.context.as_ptr(), 1, threads as i32) }
    }

    /// Runs the model, and gives back the states after `layers`; with none it runs to the logits.
    fn decode(&mut self, batch: &mut Batch, layers: &[usize]) -> Result<Tap> {
        // llama.cpp would abort the process.
        if batch.len() > self.capacity.tokens {
            return Err(Error::Engine(format!(
                "a prompt of {} tokens does not fit a context of {}",
                batch.len(),
                self.capacity.tokens
            )));
        }
        // SAFETY: only the decode in between touches the tap.
        let (status, tap) = unsafe {
            *self.tap.get() = Tap::on(layers, self.weights.is_encoder());
            let status = batch.lend(|batch| sys::llama_decode(self.context.as_ptr(), batch));
            (status, std::mem::take(&mut *self.tap.get()))
        };
        if status == 0 { Ok(tap) } else { Err(failure("read a prompt")) }
    }

    fn forget_from(&mut self, position: usize) {
        unsafe {
            let memory = sys::llama_get_memory(self.context.as_ptr());
            sys::llama_memory_seq_rm(memory, -1, position as i32, -1);
        }
    }

    /// Leaves just the fixed tokens in the KV cache. They always get a batch of their own, since
    /// kernels round by batch shape and the first article must read like the rest.
    fn rewind(&mut self, prompt: &Forked, layers: &[usize]) -> Result<()> {
        let wanted = (prompt.fixed.to_vec(), layers.to_vec());
        if self.kept.take().as_ref() == Some(&wanted) {
            self.forget_from(prompt.fixed.len());
        } else {
            self.forget_from(0);
            if !prompt.fixed.is_empty() {
                let mut batch = Batch::default();
                batch.push(prompt.fixed, 0, 0..self.capacity.branches.max(1));
                self.decode(&mut batch, layers)?;
            }
        }
        self.kept = Some(wanted);
        Ok(())
    }

    /// The trunk and all branches as one batch, with the trunk's index and those of the branch ends.
    fn fork(&mut self, prompt: &Forked, layers: &[usize]) -> Result<(Batch, usize, Vec<usize>)> {
        let mut batch = Batch::default();
        if self.weights.is_encoder() {
            batch.push(prompt.fixed, 0, 0..1);
        } else {
            self.rewind(prompt, layers)?;
        }
        let trunk_start = batch.len();
        batch.push(prompt.trunk, prompt.fixed.len(), 0..self.capacity.branches.max(1));
        let mut ends = Vec::new();
        for (sequence, branch) in prompt.branches.iter().enumerate() {
            batch.push(branch, prompt.fixed.len() + prompt.trunk.len(), sequence..sequence + 1);
            ends.push(batch.len() - 1);
        }
        Ok((batch, trunk_start, ends))
    }

    fn logits(&mut self, index: usize) -> Result<&[f32]> {
        // SAFETY: a row that is not null has one value per token, until the next decode.
        unsafe {
            let row = NonNull::new(sys::llama_get_logits_ith(self.context.as_ptr(), index as i32));
            let row = row.ok_or_else(|| failure("give its logits"))?;
            Ok(std::slice::from_raw_parts(row.as_ptr(), self.weights.vocabulary_size()))
        }
    }
}

impl Engine for Session {
    fn states(&mut self, prompt: &Forked, layers: &[usize]) -> Result<Vec<LayerStates>> {
        let (mut batch, trunk_start, ends) = self.fork(prompt, layers)?;
        let tap = self.decode(&mut batch, layers)?;
        (tap.tensors.into_iter())
            .map(|tapped| {
                let (width, values) = (tapped.width, tapped.values);
                if width == 0 || values.len() != width * batch.len() {
                    return Err(Error::Engine(
                        "this architecture does not show its hidden states; use --readout answer"
                            .into(),
                    ));
                }
                let rows = |first: usize, count: usize| &values[first * width..][..count * width];
                Ok(LayerStates {
                    width,
                    trunk: rows(trunk_start, prompt.trunk.len()).to_vec(),
                    branch_ends: ends.iter().flat_map(|&end| rows(end, 1)).copied().collect(),
                })
            })
            .collect()
    }

    fn answers(&mut self, prompt: &Forked, answers: &[Token]) -> Result<Vec<f32>> {
        let (mut batch, _, ends) = self.fork(prompt, &[])?;
        ends.iter().for_each(|&end| batch.want_logits(end));
        self.decode(&mut batch, &[])?;
        let mut probabilities = Vec::new();
        for end in ends {
            let logits = self.logits(end)?;
            let top = logits.iter().copied().fold(f32::MIN, f32::max);
            let total: f32 = logits.iter().map(|logit| (logit - top).exp()).sum();
            probabilities
                .extend(answers.iter().map(|&token| (logits[token as usize] - top).exp() / total));
        }
        Ok(probabilities)
    }

    fn generate(&mut self, prompt: &[Token], grammar: &str, last: char) -> Result<String> {
        self.kept = None;
        self.forget_from(0);
        let mut sampler = GrammarSampler::new(&self.weights, grammar)?;
        let (mut tokens, mut read, mut reply) = (prompt.to_vec(), 0, String::new());
        while !reply.contains(last) && tokens.len() < prompt.len() + MAX_GENERATED_TOKENS {
            let mut batch = Batch::default();
            batch.push(&tokens[read..], read, 0..1);
            let end = batch.len() - 1;
            batch.want_logits(end);
            self.decode(&mut batch, &[])?;
            // With NaN the sampler would pick a token outside the grammar, and llama.cpp abort.
            if self.logits(end)?.iter().any(|logit| logit.is_nan()) {
                break;
            }
            read = tokens.len();
            tokens.push(unsafe {
                sys::llama_sampler_sample(sampler.raw(), self.context.as_ptr(), -1)
            });
            reply = self.weights.spell(&tokens[prompt.len()..]);
        }
        Ok(reply)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        unsafe { sys::llama_free(self.context.as_ptr()) }
    }
}

fn failure(action: &str) -> Error {
    Error::Engine(format!("llama.cpp could not {action}: {}", backend::last_error()))
}
