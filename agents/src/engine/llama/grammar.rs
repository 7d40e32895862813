//! Greedy choice of tokens under a GBNF grammar.

use std::ffi::CString;
use std::ops::Range;
use std::ptr::NonNull;

use llama_cpp_sys_2 as sys;

use super::Weights;
use crate::engine::{Ending, Token};
use crate::error::{Error, Result};

/// Vocabularies begin with their single bytes, so one such slice mostly shows that a text can go on.
const SLICE: usize = 512;

pub(super) struct Grammar<'a> {
    sampler: NonNull<sys::llama_sampler>,
    weights: &'a Weights,
}

impl<'a> Grammar<'a> {
    pub fn new(weights: &'a Weights, grammar: &str) -> Result<Self> {
        let refused = || Error::Engine("llama.cpp refused the answer's grammar".into());
        let grammar = CString::new(grammar).map_err(|_| refused())?;
        // SAFETY: the strings outlive the call, and the vocabulary the sampler.
        let sampler = unsafe {
            sys::llama_sampler_init_grammar(
                weights.vocabulary(),
                grammar.as_ptr(),
                c"root".as_ptr(),
            )
        };
        Ok(Self { sampler: NonNull::new(sampler).ok_or_else(refused)?, weights })
    }

    /// Takes the likeliest token that the grammar allows, if there is one and no logit is NaN.
    pub fn advance(&mut self, logits: &[f32]) -> Option<Token> {
        if logits.iter().any(|logit| logit.is_nan()) {
            return None;
        }
        let likelier =
            |best: usize, next: usize| if logits[next] > logits[best] { next } else { best };
        let greedy = (0..logits.len()).reduce(likelier)?;
        // Trying the whole vocabulary can take as long as the model does.
        let token = (self.allowed(greedy..greedy + 1).next())
            .or_else(|| self.allowed(0..logits.len()).reduce(likelier))?;
        // SAFETY: the grammar allows the token; llama.cpp aborts on any other.
        unsafe { sys::llama_sampler_accept(self.sampler.as_ptr(), token as Token) };
        Some(token as Token)
    }

    /// How the text ends, if nothing can be added to it.
    pub fn ending(&self) -> Option<Ending> {
        let size = self.weights.vocabulary_size();
        let slices = (0..size).step_by(SLICE).map(|start| start..size.min(start + SLICE));
        let mut allowed = slices.flat_map(|slice| self.allowed(slice)).peekable();
        let ending = if allowed.peek().is_some() { Ending::Complete } else { Ending::Stuck };
        allowed.all(|token| self.weights.ends_generation(token as Token)).then_some(ending)
    }

    fn allowed(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let candidate = |id| sys::llama_token_data { id: id as Token, logit: 0.0, p: 0.0 };
        let mut candidates: Vec<_> = tokens.map(candidate).collect();
        let mut array = sys::llama_token_data_array {
            data: candidates.as_mut_ptr(),
            size: candidates.len(),
            selected: -1,
            sorted: false,
        };
        // SAFETY: the tokens are the vocabulary's. The call only sets refused ones' logits to -∞.
        unsafe { sys::llama_sampler_apply(self.sampler.as_ptr(), &mut array) };
        candidates.into_iter().filter(|token| token.logit == 0.0).map(|token| token.id as usize)
    }
}

impl Drop for Grammar<'_> {
    fn drop(&mut self) {
        // SAFETY: the sampler is ours alone.
        unsafe { sys::llama_sampler_free(self.sampler.as_ptr()) }
    }
}
