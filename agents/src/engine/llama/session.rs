//! One llama.cpp context: runs batches, and keeps the fixed start of the prompts between them.

use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::Arc;

use llama_cpp_sys_2 as sys;

use super::batch::Batch;
use super::tap::{self, Depth, Tap, Tapped};
use super::{Capacity, Task, Weights, backend, device};
use crate::engine::Token;
use crate::error::{Error, Result};

pub(crate) struct Session {
    context: NonNull<sys::llama_context>,
    pub(super) weights: Arc<Weights>,
    pub(super) capacity: Capacity,
    /// Shared with the context, which writes to it during a decode.
    tap: Arc<UnsafeCell<Tap>>,
    kept: Option<Kept>,
}

/// The fixed tokens that the KV cache holds.
struct Kept {
    tokens: Vec<Token>,
    depth: Depth,
    /// Of the token after them, where every token is an output.
    logits: Vec<f32>,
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
        // SAFETY: the weights and the tap outlive the context, and a failure comes back as null.
        let context = unsafe {
            let mut params = sys::llama_context_default_params();
            params.n_ctx = capacity.tokens as u32;
            params.n_batch = capacity.tokens as u32;
            params.n_ubatch = capacity.micro_batch(&weights) as u32;
            params.n_seq_max = capacity.sequences() as u32;
            params.kv_unified = true;
            params.no_perf = true;
            if weights.is_encoder() {
                params.pooling_type = sys::LLAMA_POOLING_TYPE_NONE;
            } else {
                params.n_outputs_max = capacity.outputs(&weights) as u32;
            }
            if matches!(capacity.task, Task::States | Task::AllOutputs) {
                params.cb_eval = Some(tap::on_node);
                params.cb_eval_user_data = tap.get().cast();
            }
            if capacity.task == Task::Writing && !device::uses_gpu() {
                params.flash_attn_type = sys::LLAMA_FLASH_ATTN_TYPE_DISABLED;
            }
            sys::llama_init_from_model(weights.raw(), params)
        };
        let context = NonNull::new(context).ok_or_else(|| failure("start"))?;
        device::mention_scarce_memory();
        Ok(Self { context, weights, capacity, tap, kept: None })
    }

    /// Flash attention sums a single token's attention in one part per thread, so the thread count
    /// would reach the result. Short replies therefore get one thread, and long ones do without it.
    pub fn set_threads(&mut self, threads: usize) {
        let per_token = if self.capacity.task == Task::Writing { threads } else { 1 };
        // SAFETY: here and below, the context lives as long as `self`.
        unsafe { sys::llama_set_n_threads(self.context.as_ptr(), per_token as i32, threads as i32) }
    }

    /// Runs the model, and gives back the states of `depth`'s layers. If it runs to the logits,
    /// `on_logits` gets the index and the row of each token that wants them, in order.
    pub(super) fn decode(
        &mut self,
        batch: &mut Batch,
        depth: &Depth,
        mut on_logits: impl FnMut(usize, &[f32]),
    ) -> Result<Vec<Tapped>> {
        self.check_room(batch.len())?;
        // SAFETY: here and below, llama.cpp touches the tap only during a decode.
        unsafe { *self.tap.get() = Tap::on(depth, &self.weights) };
        // llama.cpp would split the batch at the same places, but hold all its logits at once.
        let step = self.capacity.micro_batch(&self.weights);
        for start in (0..batch.len()).step_by(step) {
            let part = start..batch.len().min(start + step);
            let status = unsafe {
                (*self.tap.get()).start_graph();
                batch.lend(part.clone(), |batch| sys::llama_decode(self.context.as_ptr(), batch))
            };
            if status != 0 {
                return Err(failure("read a prompt"));
            }
            for index in part.filter(|&index| depth.to_logits && batch.wants_logits(index)) {
                on_logits(index, self.logits(index - start)?);
            }
        }
        Ok(unsafe { std::mem::take(&mut *self.tap.get()) }.tensors)
    }

    /// llama.cpp would abort the process.
    pub(super) fn check_room(&self, tokens: usize) -> Result<()> {
        if tokens <= self.capacity.tokens {
            return Ok(());
        }
        Err(Error::Engine(format!(
            "a prompt of {tokens} tokens does not fit a context of {}",
            self.capacity.tokens
        )))
    }

    /// Leaves just the fixed tokens in the KV cache. They always get a batch of their own, since
    /// kernels round by batch shape and the first article must read like the rest.
    pub(super) fn rewind(&mut self, fixed: &[Token], depth: &Depth) -> Result<()> {
        let kept = self.kept.take().filter(|kept| kept.tokens == fixed && kept.depth == *depth);
        self.forget_from(kept.as_ref().map_or(0, |_| fixed.len()));
        self.kept = kept;
        if self.kept.is_none() {
            let (mut batch, mut logits) = (Batch::default(), Vec::new());
            batch.push(fixed, 0, 0..self.capacity.sequences());
            if self.capacity.task == Task::AllOutputs && !fixed.is_empty() {
                batch.want_logits(fixed.len() - 1);
            }
            self.decode(&mut batch, depth, |_, row| logits = row.to_vec())?;
            self.kept = Some(Kept { tokens: fixed.to_vec(), depth: depth.clone(), logits });
        }
        Ok(())
    }

    /// The logits of the token after the fixed ones, if they were computed.
    pub(super) fn logits_after_fixed(&self) -> Option<&[f32]> {
        self.kept.as_ref().map(|kept| kept.logits.as_slice()).filter(|row| !row.is_empty())
    }

    fn forget_from(&mut self, position: usize) {
        unsafe {
            let memory = sys::llama_get_memory(self.context.as_ptr());
            sys::llama_memory_seq_rm(memory, -1, position as i32, -1);
        }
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

impl Drop for Session {
    fn drop(&mut self) {
        unsafe { sys::llama_free(self.context.as_ptr()) }
    }
}

fn failure(action: &str) -> Error {
    let reason = backend::last_error();
    device::out_of_memory(&reason).unwrap_or_else(|| {
        Error::Engine(format!("llama.cpp could not {action}: {reason}. {}", backend::REMEDY))
    })
}
