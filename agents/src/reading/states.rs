//! Pools what is known of each token into a reading. Every token's state would take 44 GB for ISOT.

use crate::engine::{LayerStates, Prediction};
use crate::prompt::Excerpt;

/// The sum of the normalised states of one sentence's tokens, in one layer.
#[derive(Clone)]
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

/// The means of log p, of the rank's logarithm and of the entropy, and the curvature of
/// Fast-DetectGPT (Bao et al. 2024): (Σ log p − Σ mean) / sqrt(Σ variance).
pub(super) fn statistics(predictions: &[Prediction]) -> Vec<f32> {
    let sum = |part: fn(&Prediction) -> f32| predictions.iter().map(part).sum::<f32>();
    let (likelihood, expected) = (sum(|token| token.log_probability), sum(|token| token.mean));
    let count = predictions.len() as f32;
    vec![
        likelihood / count,
        sum(|token| (token.rank as f32).ln()) / count,
        -expected / count,
        (likelihood - expected) / sum(|token| token.variance).sqrt(),
    ]
}
