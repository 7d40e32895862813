//! The few statistics that every part needs.

use crate::error::{Result, require};

/// Probabilities are whole millionths, so that what a file shows is what was compared with the
/// threshold.
const PROBABILITY_STEPS: f64 = 1e6;
pub(crate) const HALF_STEP: f64 = 0.5 / PROBABILITY_STEPS;

pub(crate) fn require_share(prior: f64) -> Result<()> {
    require!(
        prior > 0.0 && prior < 1.0,
        Fit,
        "--prior must lie between 0 and 1, not {prior}; 5% is 0.05"
    );
    Ok(())
}

/// 1 / (1 + e^-x).
pub(crate) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// ln(p / (1 - p)).
pub(crate) fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

/// The nearest number that lies halfway between two reported probabilities.
pub(crate) fn between_steps(probability: f64) -> f64 {
    let step = (probability * PROBABILITY_STEPS).floor().clamp(1.0, PROBABILITY_STEPS - 2.0);
    (step + 0.5) / PROBABILITY_STEPS
}

/// The logistic as a verdict reports it: rounded, and never exactly 0 or 1.
pub(crate) fn probability(log_odds: f64) -> f64 {
    reported(logistic(log_odds))
}

/// The softmax, as a verdict reports it.
pub(crate) fn probabilities(logits: &[f64]) -> Vec<f64> {
    softmax(logits).map(reported).collect()
}

pub(crate) fn reported(probability: f64) -> f64 {
    (probability * PROBABILITY_STEPS).round().clamp(1.0, PROBABILITY_STEPS - 1.0)
        / PROBABILITY_STEPS
}

/// e^x / the sum of e^x, for each logit x.
pub(crate) fn softmax(logits: &[f64]) -> impl Iterator<Item = f64> {
    let total = log_sum_exp(logits);
    logits.iter().map(move |logit| (logit - total).exp())
}

/// ln of the sum of e^x, in a form that cannot overflow. Less a label's logit, it is the
/// cross-entropy of a row with that label.
pub(crate) fn log_sum_exp(logits: &[f64]) -> f64 {
    let highest = logits[argmax(logits)];
    highest + logits.iter().map(|logit| (logit - highest).exp()).sum::<f64>().ln()
}

/// The place of the highest value; the first of equals.
pub(crate) fn argmax(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, place| if values[place] > values[best] { place } else { best })
}

/// The probabilities of the negative and the positive label, given the latter.
pub(crate) fn both_labels(positive: f64) -> Vec<f64> {
    vec![complement(positive), positive]
}

/// The verdict: by the threshold where there is one, as for two labels; else the likeliest label.
pub(crate) fn choose(probabilities: &[f64], threshold: Option<f64>) -> usize {
    threshold.map_or_else(|| argmax(probabilities), |from| usize::from(probabilities[1] >= from))
}

/// Which rows have this label.
pub(crate) fn having(label: usize, truth: &[usize]) -> Vec<bool> {
    truth.iter().map(|&found| found == label).collect()
}

/// 1 - p, without the subtraction's rounding error.
fn complement(probability: f64) -> f64 {
    ((1.0 - probability) * PROBABILITY_STEPS).round() / PROBABILITY_STEPS
}

/// Binary cross-entropy on a logit x: ln(1 + e^x) - t x, in a form that cannot overflow.
pub(crate) fn cross_entropy(logit: f64, target: f64) -> f64 {
    logit.max(0.0) + (-logit.abs()).exp().ln_1p() - target * logit
}

pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The population standard deviation: exactly 0 for equal values, whatever their mean rounds to.
pub(crate) fn deviation(values: &[f64]) -> f64 {
    if values.windows(2).all(|pair| pair[0] == pair[1]) {
        return 0.0;
    }
    let centre = mean(values);
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

/// Differences up to this, between scores, come from rounding and from the order of sums.
pub(crate) const NOISE: f64 = 1e-4;

/// Whether the values differ by more than noise.
pub(crate) fn varies(values: &[f64]) -> bool {
    let [lowest, highest] = [f64::min, f64::max].map(|end| values.iter().copied().reduce(end));
    highest.zip(lowest).is_some_and(|(highest, lowest)| highest - lowest > NOISE)
}

/// The deviation as a unit for a feature: 0 if that would only magnify noise.
pub(crate) fn scale(values: &[f64]) -> f64 {
    if varies(values) { deviation(values) } else { 0.0 }
}

/// At least one number, in ascending order.
pub(crate) struct Sorted(Vec<f64>);

impl Sorted {
    pub(crate) fn new(mut values: Vec<f64>) -> Option<Self> {
        values.sort_unstable_by(f64::total_cmp);
        (!values.is_empty()).then_some(Self(values))
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.0
    }

    /// Interpolates between neighbours, as NumPy does by default.
    pub(crate) fn quantile(&self, share: f64) -> f64 {
        let place = share * (self.0.len() - 1) as f64;
        let (below, above) = (self.0[place.floor() as usize], self.0[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probability_is_never_certain() {
        assert_eq!(probability(f64::INFINITY), 0.999999);
        assert_eq!(probability(-1e9), 0.000001);
        assert_eq!(complement(0.999999), 0.000001);
        assert_eq!(probabilities(&[1e9, 0.0, -1e9]), [0.999999, 0.000001, 0.000001]);
    }

    #[test]
    fn cross_entropy_survives_large_logits() {
        assert_eq!(cross_entropy(1000.0, 0.0), 1000.0);
        assert_eq!(cross_entropy(-1000.0, 0.0), 0.0);
        assert!((cross_entropy(0.0, 1.0) - 2f64.ln()).abs() < 1e-15);
    }

    #[test]
    fn quantiles_interpolate() {
        let sorted = Sorted::new(vec![4.0, 1.0, 2.0, 10.0]).unwrap();
        let found = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| sorted.quantile(share));
        assert_eq!(found, [1.0, 1.75, 3.0, 5.5, 10.0]);
    }
}
