//! The few statistics that every part needs.

/// Probabilities are whole millionths, so that what a file shows is what was compared with the
/// threshold.
const PROBABILITY_STEPS: f64 = 1e6;

/// 1 / (1 + e^-x).
pub(crate) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The logistic as a verdict reports it: rounded, and never exactly 0 or 1.
pub(crate) fn probability(log_odds: f64) -> f64 {
    let steps = (logistic(log_odds) * PROBABILITY_STEPS).round();
    steps.clamp(1.0, PROBABILITY_STEPS - 1.0) / PROBABILITY_STEPS
}

/// 1 - p, without the subtraction's rounding error.
pub(crate) fn complement(probability: f64) -> f64 {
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
