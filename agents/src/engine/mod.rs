//! The engine: token ids go in, plain numbers come out.

pub(crate) mod llama;
mod prediction;

pub(crate) use self::prediction::Prediction;
use crate::error::Result;

pub(crate) type Token = i32;

/// For each article, several prompts that differ only in their ends, so that the rest is read once.
pub(crate) struct Forked<'a> {
    /// The same for every article, so an engine may keep it between calls.
    pub fixed: &'a [Token],
    /// Each is an article, and whatever else its prompts share. Several are packed into one batch,
    /// where they do not see each other but change each other's rounding.
    pub trunks: &'a [Vec<Token>],
    /// One non-empty end per agent. An encoder takes none.
    pub branches: &'a [Vec<Token>],
}

/// What one pass shows of one trunk.
pub(crate) struct States {
    pub layers: Vec<LayerStates>,
    /// If asked for: how the model foresaw each token of the trunk that has a token before it.
    pub predictions: Vec<Prediction>,
}

/// One layer's hidden states, `width` numbers to a token.
pub(crate) struct LayerStates {
    pub width: usize,
    /// Of every token of the trunk.
    pub trunk: Vec<f32>,
    /// Of the last token of each branch.
    pub branch_ends: Vec<f32>,
}

/// A prompt to continue, and the bounds of the reply.
pub(crate) struct Generation<'a> {
    /// The start that prompts share, which an engine may keep between calls. It may be empty.
    pub fixed: &'a [Token],
    /// The rest of the prompt, not empty.
    pub rest: &'a [Token],
    /// GBNF, from the rule `root`.
    pub grammar: &'a str,
    pub max_tokens: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Reply {
    pub text: String,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    /// The text is a whole sentence of the grammar.
    Complete,
    /// It was cut off at `max_tokens`.
    Limit,
    /// The arithmetic overflowed, or the grammar asks for what no token spells.
    Stuck,
}

pub(crate) trait Engine: Send {
    /// Per trunk, the states after each of `layers` (counted from 1, rising). No later layer is
    /// run, unless for the predictions.
    fn states(
        &mut self,
        prompt: &Forked,
        layers: &[usize],
        with_predictions: bool,
    ) -> Result<Vec<States>>;

    /// Per trunk, and for each branch in turn, the probability that each of `answers` comes next.
    fn answers(&mut self, prompt: &Forked, answers: &[Token]) -> Result<Vec<Vec<f32>>>;

    /// The greedy continuation, until the model ends it or the grammar allows no more.
    fn generate(&mut self, generation: &Generation) -> Result<Reply>;
}
