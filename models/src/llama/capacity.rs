//! How large a session is, and how many articles go into one batch.

use super::weights::Weights;

const MICRO_BATCH: usize = 512;
const PACKED_MICRO_BATCH: usize = 2048;
/// Each token's attention runs over the whole pack, masked, so a larger one would be slower.
const PACK_TOKENS: usize = 4096;
/// llama.cpp sets aside a row of logits for each of an encoder's tokens: up to a megabyte.
const ENCODER_PACK_TOKENS: usize = 1024;
const MAX_TRUNKS: usize = 32;
/// llama.cpp's limit.
const MAX_SEQUENCES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    /// Logits at the ends of prompts, and replies of a few tokens.
    Answers,
    States,
    /// States, with every token as an output: for predictions, and for a decoder's last layer.
    AllOutputs,
    /// Long replies.
    Writing,
}

/// What a session must have room for.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub work: Work,
    /// Prompts and replies together.
    pub tokens: usize,
    pub branches: usize,
    pub trunks: usize,
}

impl Capacity {
    /// For one article at a time.
    pub fn new(work: Work, tokens: usize, branches: usize) -> Self {
        Self { work, tokens, branches, trunks: 1 }
    }

    /// The same for as many articles as a batch should hold. A decoder keeps the `fixed` tokens once.
    pub fn packed(self, weights: &Weights, fixed: usize) -> Self {
        let (room, fixed) =
            if weights.is_encoder() { (ENCODER_PACK_TOKENS, 0) } else { (PACK_TOKENS, fixed) };
        let each = self.tokens - fixed;
        let trunks = (room / each).min(MAX_TRUNKS).min(MAX_SEQUENCES / self.lanes()).max(1);
        Self { tokens: fixed + trunks * each, trunks, ..self }
    }

    /// The memory that one session's logits take, in the graph and in their copy.
    pub fn logit_bytes(&self, weights: &Weights) -> usize {
        2 * self.outputs(weights) * weights.vocabulary_size() * size_of::<f32>()
    }

    /// The sequences of one trunk.
    pub fn lanes(&self) -> usize {
        self.branches.max(1)
    }

    pub fn sequences(&self) -> usize {
        self.trunks * self.lanes()
    }

    /// The most tokens that are computed at once. On a CPU, changing it changes every reading.
    pub fn micro_batch(&self, weights: &Weights) -> usize {
        if weights.is_encoder() {
            self.tokens
        } else if self.trunks > 1 && self.work != Work::AllOutputs {
            self.tokens.min(PACKED_MICRO_BATCH)
        } else {
            self.tokens.min(MICRO_BATCH)
        }
    }

    /// The most rows of logits that one micro-batch gives.
    pub fn outputs(&self, weights: &Weights) -> usize {
        let rows = if self.work == Work::AllOutputs { self.micro_batch(weights) } else { 0 };
        rows.max(self.sequences())
    }
}
