//! Prompts as tokens: the frame of each question, into which a text goes.

use super::weights::Weights;
use super::{Token, chat};
use crate::error::Result;
use crate::prompt::Script;

/// The tokens around the article, for all agents.
pub(super) struct Frames {
    /// One per agent. They are equal wherever the agents share the article.
    pub heads: Vec<Vec<Token>>,
    /// What follows the article in every agent's prompt.
    pub shared_tail: Vec<Token>,
    /// What follows that, per agent. An encoder cannot be asked anything, and has none.
    pub branches: Vec<Vec<Token>>,
}

impl Frames {
    /// `is_to_answer` is false where only states are read.
    pub fn new(weights: &Weights, scripts: &[Script], is_to_answer: bool) -> Result<Self> {
        if weights.is_encoder() {
            let (head, shared_tail) = weights.enclosing_tokens();
            return Ok(Self { heads: vec![head], shared_tail, branches: Vec::new() });
        }
        let frames = scripts.iter().map(|script| chat::frame(weights, script, is_to_answer));
        let (heads, tails): (Vec<_>, Vec<_>) = frames.collect::<Result<_>>()?;
        // Each branch keeps a token of its own, at which it is read.
        let shared = (0..)
            .take_while(|&at| {
                tails.iter().all(|tail| at + 1 < tail.len() && tail[at] == tails[0][at])
            })
            .count();
        Ok(Self {
            heads,
            shared_tail: tails[0][..shared].to_vec(),
            branches: tails.iter().map(|tail| tail[shared..].to_vec()).collect(),
        })
    }

    pub fn longest_head(&self) -> usize {
        self.heads.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// The tokens that follow the article when the agents share it.
    pub fn forked_tail(&self) -> usize {
        self.shared_tail.len() + self.branches.iter().map(Vec::len).sum::<usize>()
    }

    /// One agent's whole prompt.
    pub fn prompt(&self, agent: usize, article: &[Token]) -> Vec<Token> {
        let branch = self.branches.get(agent).map_or(&[][..], Vec::as_slice);
        [&self.heads[agent], article, &self.shared_tail, branch].concat()
    }
}
