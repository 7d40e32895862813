//! How well a row of logits foresaw the token that came.

use std::f32::consts::{LN_2, LOG2_E};

use super::Token;

/// Sums are kept in this many parts, so that the compiler may use vector instructions.
const LANES: usize = 16;

/// Logarithms are natural.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prediction {
    pub log_probability: f32,
    /// 1 for the likeliest token.
    pub rank: u32,
    /// The mean of log p over the model's own distribution p: minus its entropy.
    pub mean: f32,
    /// The variance of log p over the same.
    pub variance: f32,
}

impl Prediction {
    /// With d = logit − max logit and Z = Σ eᵈ: log p = d − ln Z, mean = Σ d·eᵈ / Z − ln Z, and
    /// variance = Σ d²·eᵈ / Z − (Σ d·eᵈ / Z)². So each logit takes one exponential.
    pub fn new(logits: &[f32], token: Token) -> Self {
        let actual = logits[token as usize];
        let (whole, rest) = logits.as_chunks::<LANES>();
        let mut padded = [f32::NEG_INFINITY; LANES];
        padded[..rest.len()].copy_from_slice(rest);

        let (mut tops, mut above) = (padded, [0_u32; LANES]);
        for row in whole.iter().chain([&padded]) {
            for lane in 0..LANES {
                tops[lane] = if row[lane] > tops[lane] { row[lane] } else { tops[lane] };
                above[lane] += u32::from(row[lane] > actual);
            }
        }
        let top = tops.into_iter().fold(f32::NEG_INFINITY, f32::max);

        let mut sums = [[0.0_f32; LANES]; 3];
        for row in whole.iter().chain([&padded]) {
            for (lane, logit) in row.iter().enumerate() {
                // Unlike `max`, this lets a NaN through to the result.
                let gap = if logit - top < -80.0 { -80.0 } else { logit - top };
                let weight = exp(gap);
                sums[0][lane] += weight;
                sums[1][lane] += weight * gap;
                sums[2][lane] += weight * gap * gap;
            }
        }
        let [total, first, second] = sums.map(|lanes| lanes.iter().sum::<f32>());
        Self {
            log_probability: actual - top - total.ln(),
            rank: 1 + above.iter().sum::<u32>(),
            mean: first / total - total.ln(),
            variance: second / total - (first / total).powi(2),
        }
    }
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

/// eˣ = 2ⁿ·eʳ for −80 ≤ x ≤ 0, with n the integer nearest x / ln 2 and six terms of eʳ's series:
/// good to five digits. `f32::exp` is a library call, which cannot be vectorised.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding 1.5·2²³ rounds to an integer, and leaves that in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let shifted = x * LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_agree_with_the_definitions() {
        let mut logits: Vec<f32> = (0..1001).map(|n| (n * 37 % 1001) as f32 / 10.0).collect();
        logits[7] = 99.05;
        let total: f64 = logits.iter().map(|&logit| f64::from(logit).exp()).sum();
        let logs: Vec<f64> = logits.iter().map(|&logit| f64::from(logit) - total.ln()).collect();
        let mean: f64 = logs.iter().map(|log| log.exp() * log).sum();
        let variance: f64 = logs.iter().map(|log| log.exp() * (log - mean).powi(2)).sum();

        let ours = Prediction::new(&logits, 7);
        assert_eq!(ours.rank, 11);
        for (ours, exact) in
            [(ours.log_probability, logs[7]), (ours.mean, mean), (ours.variance, variance)]
        {
            assert!((f64::from(ours) - exact).abs() < 1e-4, "{ours} is not {exact}");
        }
    }

    #[test]
    fn an_overflow_anywhere_shows() {
        assert!(Prediction::new(&[1.0, f32::NAN, 2.0], 0).log_probability.is_nan());
    }
}
