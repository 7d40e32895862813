//! Tokens for llama.cpp to read, each with its position and its sequences.

use std::ops::Range;

use super::Token;

#[derive(Default)]
pub(super) struct Batch {
    pub rows: Vec<Row>,
    /// How many sums the rows' states are pooled into.
    pub groups: usize,
}

pub(super) struct Row {
    pub token: Token,
    pub position: usize,
    /// A token in several sequences is computed once, and seen by all of them.
    pub sequences: Range<usize>,
    pub wants_logits: bool,
    /// The sum that its states join, if any.
    pub group: Option<usize>,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn push(&mut self, tokens: &[Token], first_position: usize, sequences: Range<usize>) {
        for (&token, position) in tokens.iter().zip(first_position..) {
            let sequences = sequences.clone();
            self.rows.push(Row { token, position, sequences, wants_logits: false, group: None });
        }
    }

    /// Adds a sum for the states of these rows.
    pub fn pool(&mut self, rows: Range<usize>) {
        self.rows[rows].iter_mut().for_each(|row| row.group = Some(self.groups));
        self.groups += 1;
    }

    pub fn want_logits(&mut self, index: usize) {
        self.rows[index].wants_logits = true;
    }
}
