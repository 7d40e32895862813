//! From logits to probabilities, fitted on the validation rows.
//!
//! Two labels: P = logistic(slope * logit + intercept), after Platt, "Probabilistic outputs for
//! support vector machines", 1999. More: P = softmax(logits / temperature).

use serde::{Deserialize, Serialize};

use super::Sample;
use super::logistic::Regression;
use crate::matrix::Matrix;
use crate::stats::{both_labels, dot, logit, probabilities, probability, softmax};

/// A few unlucky validation rows may flatten the probabilities, but not reverse their order.
const FLATTEST_SLOPE: f64 = 0.05;
const STEEPEST_SLOPE: f64 = 20.0;
const BISECTIONS: usize = 30;
/// How firmly the temperature is drawn towards 1, as a number of rows.
const TEMPERATURE_PULL: f64 = 4.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "no slope and intercept, and no temperature")]
pub(super) enum Calibration {
    Platt { slope: f64, intercept: f64 },
    Temperature { temperature: f64 },
}

impl Calibration {
    pub(super) fn fit(logits: &Matrix, validation: &Sample) -> Self {
        match validation.labels {
            2 => Self::platt(logits, validation),
            _ => Self::Temperature {
                temperature: 1.0 / softmax_slope(logits, validation, TEMPERATURE_PULL),
            },
        }
    }

    /// The targets are (n + 1) / (n + 2) for n positives and 1 / (m + 2) for m negatives, not 1 and
    /// 0, so a perfect split earns only the confidence that its size supports. The slope is drawn
    /// towards 1, which trusts the training rows where the validation rows are few.
    fn platt(values: &Matrix, validation: &Sample) -> Self {
        let Sample { truth, weights, .. } = validation;
        let doubt = |label| 1.0 / (truth.iter().filter(|&&t| t == label).count() as f64 + 2.0);
        let soft = [doubt(0), 1.0 - doubt(1)];
        let targets: &Vec<_> = &truth.iter().map(|&label| soft[label]).collect();
        let fitted = Regression { values, targets, weights, expected_slope: 1.0 }.fit();
        if fitted[0] >= FLATTEST_SLOPE {
            return Self::Platt { slope: fitted[0], intercept: fitted[1] };
        }
        let share = validation.share(1);
        let centre = dot(&values.column(0), weights) / weights.iter().sum::<f64>();
        let intercept = logit(share) - FLATTEST_SLOPE * centre;
        Self::Platt { slope: FLATTEST_SLOPE, intercept }
    }

    /// Every label's probability.
    pub(super) fn apply(&self, logits: &[f64]) -> Vec<f64> {
        match self {
            Self::Platt { slope, intercept } => {
                both_labels(probability(slope * logits[0] + intercept))
            }
            Self::Temperature { temperature } => {
                probabilities(&logits.iter().map(|logit| logit / temperature).collect::<Vec<_>>())
            }
        }
    }
}

/// The s that minimises the cross-entropy of softmax(s * logits), plus pull * (s - ln s), which is
/// least at 1. As in Platt's method, n rows leave 1 / (n + 2) of each target to the other labels.
pub(super) fn softmax_slope(logits: &Matrix, sample: &Sample, pull: f64) -> f64 {
    let doubt = 1.0 / (sample.truth.len() as f64 + 2.0);
    let elsewhere = doubt / (sample.labels - 1) as f64;
    let derivative = |slope: f64| {
        let rows = logits.rows().zip(sample.iter()).map(|(logits, (_, label, weight))| {
            let scaled: Vec<_> = logits.iter().map(|logit| slope * logit).collect();
            let target = |other| if other == label { 1.0 - doubt } else { elsewhere };
            let misses = softmax(&scaled).enumerate().map(|(other, p)| p - target(other));
            weight * misses.zip(logits).map(|(miss, logit)| miss * logit).sum::<f64>()
        });
        rows.sum::<f64>() + pull * (1.0 - 1.0 / slope)
    };
    let (mut low, mut high) = (FLATTEST_SLOPE, STEEPEST_SLOPE);
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        *(if derivative(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `count` rows for each (logits, label).
    fn calibration<const N: usize>(blocks: &[([f64; N], usize, usize)]) -> Calibration {
        let rows = blocks.iter().flat_map(|&(logits, label, count)| vec![(logits, label); count]);
        let (logits, truth): (Vec<_>, Vec<_>) = rows.unzip();
        let (values, weights) = (Matrix::new(N, logits.concat()), vec![1.0; truth.len()]);
        Calibration::fit(&values.clone(), &Sample { values, truth, weights, labels: N.max(2) })
    }

    /// The positive label's probability at a logit.
    fn fit(blocks: &[(f64, bool, usize)]) -> impl Fn(f64) -> f64 + use<> {
        let blocks: Vec<_> = blocks.iter().map(|&(x, label, n)| ([x], label.into(), n)).collect();
        let fitted = calibration(&blocks);
        move |logit| fitted.apply(&[logit])[1]
    }

    #[test]
    fn the_temperature_finds_the_share_that_is_right_and_keeps_the_order() {
        let logits = [9.0, 0.0, 0.0];
        let tamed = calibration(&[(logits, 0, 700), (logits, 1, 150), (logits, 2, 150)]);
        assert!((tamed.apply(&logits)[0] - 0.7).abs() < 0.01);
        let always_wrong = calibration(&[(logits, 1, 50), (logits, 2, 50)]).apply(&logits);
        assert!(always_wrong[1] < always_wrong[0] && always_wrong[0] < 0.5);
    }

    #[test]
    fn tames_an_overconfident_network() {
        let fitted = fit(&[(9., true, 800), (9., false, 200), (-9., true, 300), (-9., false, 700)]);
        assert!((fitted(9.0) - 0.8).abs() < 0.005 && (fitted(-9.0) - 0.3).abs() < 0.005);
    }

    #[test]
    fn a_perfect_split_earns_confidence_by_its_size() {
        for rows in [8, 98, 998] {
            let found = fit(&[(20.0, true, rows), (-20.0, false, rows)])(20.0);
            let doubt = 1.0 / (rows as f64 + 2.0);
            assert!((1.0 - found - doubt).abs() < 0.1 * doubt, "{found} from {rows} rows");
        }
    }

    #[test]
    fn never_reverses_the_order() {
        let fitted = fit(&[(-2.0, true, 10), (2.0, false, 10)]);
        assert!(fitted(-2.0) < fitted(2.0) && fitted(2.0) < 0.55);
    }
}
