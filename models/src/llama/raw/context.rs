//! A llama.cpp context, with a [`Tap`] on its graph's hidden states.
//!
//! llama-cpp-2's `LlamaContext` takes no eval callback and no limit on its outputs, and cannot
//! change its threads. Its way to get states, the embeddings mode, runs every layer and the
//! vocabulary head at every token. The callback needs neither, and can stop after the last layer
//! that is wanted.

use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::Arc;

use llama_cpp_2::model::LlamaModel;
use llama_cpp_sys_2 as sys;

use super::tap::{Tap, on_node};
use crate::llama::batch::Row;

pub(in crate::llama) struct Context {
    context: NonNull<sys::llama_context>,
    model: Arc<LlamaModel>,
    /// Shared with the context, which writes to it during a decode.
    tap: Arc<UnsafeCell<Tap>>,
}

// SAFETY: a context may move between threads, and the tap goes with it.
unsafe impl Send for Context {}

pub(in crate::llama) struct Settings {
    pub tokens: usize,
    pub micro_batch: usize,
    pub sequences: usize,
    /// The most rows of logits in one decode. An encoder has no limit.
    pub outputs: Option<usize>,
    /// How an encoder makes one output of each sequence, if it does.
    pub pooling: sys::llama_pooling_type,
    pub is_tapped: bool,
    pub may_use_flash_attention: bool,
}

impl Context {
    #[expect(
        clippy::arc_with_non_send_sync,
        reason = "an address that stays put, and may be aliased"
    )]
    pub fn new(model: Arc<LlamaModel>, settings: &Settings) -> Option<Self> {
        let tap = Arc::new(UnsafeCell::new(Tap::default()));
        // SAFETY: it only fills in a struct.
        let mut params = unsafe { sys::llama_context_default_params() };
        params.n_ctx = settings.tokens as u32;
        params.n_batch = settings.tokens as u32;
        params.n_ubatch = settings.micro_batch as u32;
        params.n_seq_max = settings.sequences as u32;
        params.kv_unified = true;
        params.no_perf = true;
        match settings.outputs {
            Some(outputs) => params.n_outputs_max = outputs as u32,
            None => params.pooling_type = settings.pooling,
        }
        params.embeddings = settings.pooling != sys::LLAMA_POOLING_TYPE_NONE;
        if settings.is_tapped {
            params.cb_eval = Some(on_node);
            params.cb_eval_user_data = tap.get().cast();
        }
        if !settings.may_use_flash_attention {
            params.flash_attn_type = sys::LLAMA_FLASH_ATTN_TYPE_DISABLED;
        }
        // SAFETY: the model and the tap outlive the context, and a failure comes back as null.
        let context = unsafe { sys::llama_init_from_model(super::pointer(&model), params) };
        Some(Self { context: NonNull::new(context)?, model, tap })
    }

    pub fn set_threads(&mut self, per_token: usize, per_batch: usize) {
        // SAFETY: here and below, the context lives as long as `self`.
        unsafe {
            sys::llama_set_n_threads(self.context.as_ptr(), per_token as i32, per_batch as i32)
        }
    }

    pub fn tap(&mut self) -> &mut Tap {
        // SAFETY: llama.cpp touches the tap only during a decode, which borrows `self` too.
        unsafe { &mut *self.tap.get() }
    }

    /// Whether it succeeded. llama.cpp aborts on more rows than the context has tokens.
    pub fn decode(&mut self, rows: &[Row]) -> bool {
        fn column<T>(rows: &[Row], cell: impl Fn(&Row) -> T) -> Vec<T> {
            rows.iter().map(cell).collect()
        }
        self.tap().has_stopped = false;
        let sequence_count = rows.iter().map(|row| row.sequences.end).max().unwrap_or(0);
        let mut ids: Vec<i32> = (0..sequence_count as i32).collect();
        let first_id = ids.as_mut_ptr();
        let mut tokens = column(rows, |row| row.token);
        let mut positions = column(rows, |row| row.position as i32);
        let mut counts = column(rows, |row| row.sequences.len() as i32);
        let mut starts = column(rows, |row| first_id.wrapping_add(row.sequences.start));
        let mut logits = column(rows, |row| i8::from(row.wants_logits));
        let batch = sys::llama_batch {
            n_tokens: rows.len() as i32,
            token: tokens.as_mut_ptr(),
            embd: std::ptr::null_mut(),
            pos: positions.as_mut_ptr(),
            n_seq_id: counts.as_mut_ptr(),
            seq_id: starts.as_mut_ptr(),
            logits: logits.as_mut_ptr(),
        };
        // SAFETY: each column has a cell for every token, and all outlive the call.
        unsafe { sys::llama_decode(self.context.as_ptr(), batch) == 0 }
    }

    /// Of a row of the last decode.
    pub fn logits(&mut self, index: usize) -> Option<&[f32]> {
        // SAFETY: a row that is not null has one value per token, until the next decode.
        unsafe {
            let row = NonNull::new(sys::llama_get_logits_ith(self.context.as_ptr(), index as i32))?;
            Some(std::slice::from_raw_parts(row.as_ptr(), self.model.n_vocab() as usize))
        }
    }

    /// The pooled output of a sequence of the last decode.
    pub fn pooled(&mut self, sequence: usize) -> Option<&[f32]> {
        let (context, model) = (self.context.as_ptr(), super::pointer(&self.model));
        // SAFETY: an output that is not null has the length that llama.h gives for its pooling,
        // until the next decode.
        unsafe {
            let length = match sys::llama_pooling_type(context) {
                sys::LLAMA_POOLING_TYPE_RANK => sys::llama_model_n_cls_out(model) as usize,
                _ => sys::llama_model_n_embd_out(model) as usize,
            };
            let values = NonNull::new(sys::llama_get_embeddings_seq(context, sequence as i32))?;
            Some(std::slice::from_raw_parts(values.as_ptr(), length))
        }
    }

    /// Drops the KV cache from this position on, in every sequence.
    pub fn forget_from(&mut self, position: usize) {
        unsafe {
            let memory = sys::llama_get_memory(self.context.as_ptr());
            sys::llama_memory_seq_rm(memory, -1, position as i32, -1);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { sys::llama_free(self.context.as_ptr()) }
    }
}
