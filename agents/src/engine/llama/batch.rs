//! Tokens for llama.cpp to read, each with its position and its sequences.

use std::ops::Range;

use llama_cpp_sys_2 as sys;

use crate::engine::Token;

#[derive(Default)]
pub(super) struct Batch {
    tokens: Vec<Token>,
    positions: Vec<i32>,
    sequences: Vec<Range<usize>>,
    wants_logits: Vec<i8>,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Tokens in several sequences are computed once, and seen by all of them.
    pub fn push(&mut self, tokens: &[Token], first_position: usize, sequences: Range<usize>) {
        self.tokens.extend(tokens);
        self.positions.extend((first_position as i32..).take(tokens.len()));
        self.sequences.resize(self.tokens.len(), sequences);
        self.wants_logits.resize(self.tokens.len(), 0);
    }

    pub fn want_logits(&mut self, index: usize) {
        self.wants_logits[index] = 1;
    }

    pub fn wants_logits(&self, index: usize) -> bool {
        self.wants_logits[index] == 1
    }

    /// The pointers in the `llama_batch` hold only during `call`.
    pub fn lend<T>(&mut self, part: Range<usize>, call: impl FnOnce(sys::llama_batch) -> T) -> T {
        let sequences = &self.sequences[part.clone()];
        let sequence_count = sequences.iter().map(|range| range.end).max().unwrap_or(0);
        let mut ids: Vec<i32> = (0..sequence_count as i32).collect();
        let first_id = ids.as_mut_ptr();
        let mut starts: Vec<_> =
            sequences.iter().map(|range| first_id.wrapping_add(range.start)).collect();
        let mut counts: Vec<_> = sequences.iter().map(|range| range.len() as i32).collect();
        call(sys::llama_batch {
            n_tokens: part.len() as i32,
            token: self.tokens[part.clone()].as_mut_ptr(),
            embd: std::ptr::null_mut(),
            pos: self.positions[part.clone()].as_mut_ptr(),
            n_seq_id: counts.as_mut_ptr(),
            seq_id: starts.as_mut_ptr(),
            logits: self.wants_logits[part].as_mut_ptr(),
        })
    }
}
