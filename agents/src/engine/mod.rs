//! The engine: token ids go in, plain numbers come out.

pub(crate) mod llama;

use crate::error::Result;

pub(crate) type Token = i32;

/// Several prompts that differ only in their ends, so that the rest is read once.
pub(crate) struct Forked<'a> {
    /// The same for every article, so an engine may keep it between calls.
    pub fixed: &'a [Token],
    /// The article, and whatever else the prompts share.
    pub trunk: &'a [Token],
    /// One non-empty end per agent. An encoder takes none.
    pub branches: &'a [Vec<Token>],
}

/// One layer's hidden states, `width` numbers to a token.
pub(crate) struct LayerStates {
    pub width: usize,
    /// Of every token of the trunk.
    pub trunk: Vec<f32>,
    /// Of the last token of each branch.
    pub branch_ends: Vec<f32>,
}

pub(crate) trait Engine: Send {
    /// The states after each of `layers` (counted from 1, rising). No later layer is run.
    fn states(&mut self, prompt: &Forked, layers: &[usize]) -> Result<Vec<LayerStates>>;

    /// For each branch in turn, the probability that each of `answers` comes next.
    fn answers(&mut self, prompt: &Forked, answers: &[Token]) -> Result<Vec<f32>>;

    /// The greedy continuation under a GBNF grammar, up to the first token that holds `last`.
    fn generate(&mut self, prompt: &[Token], grammar: &str, last: char) -> Result<String>;
}
