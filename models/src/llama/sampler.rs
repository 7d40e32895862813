//! Greedy choice of tokens under a GBNF grammar.

use std::ops::Range;

use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use super::Token;
use super::weights::Weights;
use crate::error::{Error, Result};

/// Vocabularies begin with their single bytes, so one such slice mostly shows that a text can go on.
const SLICE: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    /// The text is a whole sentence of the grammar.
    Complete,
    /// It was cut off at `max_tokens`.
    Limit,
    /// The arithmetic overflowed, or the grammar asks for what no token spells.
    Stuck,
}

pub(super) struct Sampler<'a> {
    sampler: LlamaSampler,
    weights: &'a Weights,
}

impl<'a> Sampler<'a> {
    pub fn new(weights: &'a Weights, grammar: &str) -> Result<Self> {
        let sampler = LlamaSampler::grammar(&weights.model, grammar, "root")
            .map_err(|_| Error::Engine("llama.cpp refused the answer's grammar".into()))?;
        Ok(Self { sampler, weights })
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
        self.sampler.accept(LlamaToken(token as Token));
        Some(token as Token)
    }

    /// How the text ends, if nothing can be added to it.
    pub fn ending(&mut self) -> Option<Ending> {
        let (weights, size) = (self.weights, self.weights.vocabulary_size());
        let slices = (0..size).step_by(SLICE).map(|start| start..size.min(start + SLICE));
        let mut allowed = slices.flat_map(|slice| self.allowed(slice)).peekable();
        let ending = if allowed.peek().is_some() { Ending::Complete } else { Ending::Stuck };
        allowed.all(|token| weights.ends_generation(token as Token)).then_some(ending)
    }

    fn allowed(&mut self, tokens: Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let candidate = |id| LlamaTokenData::new(LlamaToken(id as Token), 0.0, 0.0);
        let mut candidates = LlamaTokenDataArray::from_iter(tokens.map(candidate), false);
        // It only sets the refused tokens' logits to -∞.
        self.sampler.apply(&mut candidates);
        let allowed = candidates.data.into_iter().filter(|token| token.logit() == 0.0);
        allowed.map(|token| token.id().0 as usize)
    }
}
