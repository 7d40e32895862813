//! How large a session is, how many there are, and how many texts go into one batch.

use super::device;
use super::weights::Weights;

const MICRO_BATCH: usize = 512;
/// Each token's attention runs over the whole pack, masked, so a larger one would be slower.
const PACK_TOKENS: usize = 2048;
/// llama.cpp sets aside a row of logits for each of an encoder's tokens: up to two megabytes.
const ENCODER_PACK_TOKENS: usize = 1024;
const LEAST_PACK_TOKENS: usize = 128;
const MAX_TRUNKS: usize = 32;
/// llama.cpp's limit.
const MAX_SEQUENCES: usize = 256;
/// Each session has its own KV cache and buffers; beyond this, cores join a session instead.
const MAX_SESSIONS: usize = 8;
/// The same goes beyond this much memory for the sessions' logits.
const LOGIT_BYTES: usize = 2200 << 20;
/// A GPU is done with a small model's pack in about the time that a core takes to lay out the
/// next one's graph and mask, so several sessions take turns on it.
const GPU_SESSIONS: usize = 4;
/// A larger model keeps a GPU busy with one session, and needs the memory.
const SMALL_MODEL_PARAMETERS: u64 = 1_000_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    /// Logits at the ends of prompts, and replies of a few tokens.
    Answers,
    States,
    /// States, with every token as an output: for predictions, and for a decoder's last layer.
    AllOutputs,
    /// Long replies.
    Writing,
    /// The mean of an encoder's last layer over each sequence.
    Embeddings,
    /// The logits of a cross-encoder's head for each sequence.
    Pairs,
}

/// What a session must have room for.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub work: Work,
    /// The most tokens of one text's prompts and replies together.
    longest: usize,
    branches: usize,
    /// The tokens up to which texts share a batch. With 0, each is read alone.
    pub pack: usize,
    /// The tokens that a pack's texts share.
    fixed: usize,
    pub most_sessions: usize,
}

impl Capacity {
    /// For one text at a time.
    pub fn new(work: Work, longest: usize, branches: usize) -> Self {
        let most_sessions = if device::uses_gpu() { 1 } else { MAX_SESSIONS };
        Self { work, longest, branches, pack: 0, fixed: 0, most_sessions }
    }

    /// The same for as many texts as a batch should hold. A decoder keeps the `fixed` tokens once.
    pub fn packed(self, weights: &Weights, fixed: usize) -> Self {
        let (pack, fixed) = match self.work {
            _ if weights.is_encoder() => (ENCODER_PACK_TOKENS, 0),
            Work::AllOutputs => (MICRO_BATCH, fixed),
            _ => (PACK_TOKENS, fixed),
        };
        let is_small = weights.model.n_params() < SMALL_MODEL_PARAMETERS;
        Self { pack, fixed, most_sessions: if is_small { GPU_SESSIONS } else { 1 }, ..self }
    }

    /// For when memory runs out: half the sessions, or with one left, half the pack.
    pub fn halved(self) -> Option<Self> {
        if self.is_packed() && self.most_sessions > 1 {
            return Some(Self { most_sessions: self.most_sessions / 2, ..self });
        }
        (self.pack > LEAST_PACK_TOKENS).then_some(Self { pack: self.pack / 2, ..self })
    }

    pub fn is_packed(&self) -> bool {
        self.pack > 0
    }

    /// How many sessions are worth starting for so many texts.
    pub fn sessions(&self, weights: &Weights, texts: usize, threads: usize) -> usize {
        /// About the fewest that fill a pack.
        const TEXTS_IN_PACK: usize = 4;
        let busy = if self.is_packed() { texts / TEXTS_IN_PACK } else { texts };
        let fitting = LOGIT_BYTES / self.logit_bytes(weights);
        busy.min(threads).min(self.most_sessions).min(fitting).max(1)
    }

    /// The memory that one session's logits take: a decoder's are in the graph and in their copy.
    fn logit_bytes(&self, weights: &Weights) -> usize {
        let rows = if weights.is_encoder() { self.tokens() } else { 2 * self.outputs(weights) };
        rows * weights.vocabulary_size() * size_of::<f32>()
    }

    /// A text that is longer than a pack is read alone.
    pub fn tokens(&self) -> usize {
        self.longest.max(self.fixed + self.pack)
    }

    /// The most texts in one batch.
    pub fn trunks(&self) -> usize {
        // llama.cpp plans its buffers for a batch with a token in every sequence.
        MAX_TRUNKS.min(MAX_SEQUENCES.min(self.pack) / self.lanes()).max(1)
    }

    /// The sequences of one trunk.
    pub fn lanes(&self) -> usize {
        self.branches.max(1)
    }

    pub fn sequences(&self) -> usize {
        self.trunks() * self.lanes()
    }

    /// The most tokens that are computed at once. On a CPU, changing it changes every reading.
    pub fn micro_batch(&self, weights: &Weights) -> usize {
        if weights.is_encoder() {
            self.tokens()
        } else if self.is_packed() {
            self.pack
        } else {
            self.tokens().min(MICRO_BATCH)
        }
    }

    /// The most rows of logits that one micro-batch gives.
    pub fn outputs(&self, weights: &Weights) -> usize {
        let rows = if self.work == Work::AllOutputs { self.micro_batch(weights) } else { 0 };
        rows.max(self.sequences())
    }
}
