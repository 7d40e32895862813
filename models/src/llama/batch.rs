//! Tokens for llama.cpp to read, each with its position and its sequences.

use std::ops::Range;

use super::Token;

#[derive(Default)]
pub(super) struct Batch {
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    pub token: Token,
    pub position: usize,
    /// A token in several sequences is computed once, and seen by all of them.
    pub sequences: Range<usize>,
    pub wants_logits: bool,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn push(&mut self, tokens: &[Token], first_position: usize, sequences: Range<usize>) {
        for (&token, position) in tokens.iter().zip(first_position..) {
            let sequences = sequences.clone();
            self.rows.push(Row { token, position, sequences, wants_logits: false });
        }
    }

    pub fn want_logits(&mut self, index: usize) {
        self.rows[index].wants_logits = true;
    }
}
