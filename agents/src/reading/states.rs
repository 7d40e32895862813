//! Pools token states into a reading. Every token's state would take 44 GB for ISOT.

use crate::engine::LayerStates;
use crate::prompt::Excerpt;

/// The sum of the normalised states of one sentence's tokens, in one layer.
pub(crate) struct SentenceStates {
    pub tokens: usize,
    pub sum: Vec<f32>,
}

/// x / sqrt(mean(x²)): a few tokens have states a hundred times the rest, and would be the mean.
fn normalised(state: &[f32]) -> impl Iterator<Item = f32> {
    let mean_square = state.iter().map(|x| x * x).sum::<f32>() / state.len() as f32;
    let scale = (mean_square + 1e-6).sqrt().recip();
    state.iter().map(move |x| x * scale)
}

pub(super) fn by_sentence(states: &LayerStates, excerpt: &Excerpt) -> Vec<SentenceStates> {
    let mut rows = states.trunk.chunks(states.width);
    let pool = |&tokens: &usize| {
        let mut sum = vec![0.0; states.width];
        for row in rows.by_ref().take(tokens) {
            sum.iter_mut().zip(normalised(row)).for_each(|(total, x)| *total += x);
        }
        SentenceStates { tokens, sum }
    };
    excerpt.sentence_lengths.iter().map(pool).collect()
}

/// The headline's mean state, the body's, and the state at the end of each branch.
pub(super) fn pooled(
    states: &LayerStates,
    sentences: &[SentenceStates],
    has_headline: bool,
) -> Vec<f32> {
    let (headline, body) = sentences.split_at(usize::from(has_headline));
    let mean = |part: &[SentenceStates]| {
        let count = part.iter().map(|sentence| sentence.tokens).sum::<usize>().max(1) as f32;
        let at =
            |index: usize| part.iter().map(|sentence| sentence.sum[index]).sum::<f32>() / count;
        (0..states.width).map(at).collect::<Vec<_>>()
    };
    let ends = states.branch_ends.chunks(states.width).flat_map(normalised);
    mean(headline).into_iter().chain(mean(body)).chain(ends).collect()
}
