//! Platt's calibration: P = logistic(slope * logit + intercept), fitted on the validation rows.
//!
//! Platt, "Probabilistic outputs for support vector machines", 1999.

use serde::{Deserialize, Serialize};

use super::Sample;
use super::logistic::Regression;
use crate::matrix::Matrix;
use crate::stats::{dot, probability};

/// A few unlucky validation rows may flatten the probabilities, but not reverse their order.
const FLATTEST_SLOPE: f64 = 0.05;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Calibration {
    slope: f64,
    intercept: f64,
}

impl Calibration {
    /// The targets are (n + 1) / (n + 2) for n positives and 1 / (m + 2) for m negatives, not 1 and
    /// 0, so a perfect split earns only the confidence that its size supports. The slope is drawn
    /// towards 1, which trusts the training rows where the validation rows are few.
    pub(super) fn fit(logits: &[f64], validation: &Sample) -> Self {
        let Sample { truth, weights, .. } = validation;
        let doubt = |label| 1.0 / (truth.iter().filter(|&&t| t == label).count() as f64 + 2.0);
        let soft = [doubt(false), 1.0 - doubt(true)];
        let targets: &Vec<_> = &truth.iter().map(|&label| soft[usize::from(label)]).collect();
        let values = &Matrix::new(1, logits.iter().copied());
        let fitted = Regression { values, targets, weights, expected_slope: 1.0 }.fit();
        if fitted[0] >= FLATTEST_SLOPE {
            return Self { slope: fitted[0], intercept: fitted[1] };
        }
        let share = validation.positive_share();
        let centre = dot(logits, weights) / weights.iter().sum::<f64>();
        let intercept = (share / (1.0 - share)).ln() - FLATTEST_SLOPE * centre;
        Self { slope: FLATTEST_SLOPE, intercept }
    }

    pub(super) fn apply(&self, logit: f64) -> f64 {
        probability(self.slope * logit + self.intercept)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `count` rows for each (logit, label).
    fn fit(blocks: &[(f64, bool, usize)]) -> Calibration {
        let rows = blocks.iter().flat_map(|&(logit, label, count)| vec![(logit, label); count]);
        let (logits, truth): (Vec<_>, Vec<_>) = rows.unzip();
        let (values, weights) = (Matrix::new(1, logits.clone()), vec![1.0; truth.len()]);
        Calibration::fit(&logits, &Sample { values, truth, weights })
    }

    #[test]
    fn tames_an_overconfident_network() {
        let fitted = fit(&[(9., true, 800), (9., false, 200), (-9., true, 300), (-9., false, 700)]);
        assert!(
            (fitted.apply(9.0) - 0.8).abs() < 0.005 && (fitted.apply(-9.0) - 0.3).abs() < 0.005
        );
    }

    #[test]
    fn a_perfect_split_earns_confidence_by_its_size() {
        for rows in [8, 98, 998] {
            let found = fit(&[(20.0, true, rows), (-20.0, false, rows)]).apply(20.0);
            let doubt = 1.0 / (rows as f64 + 2.0);
            assert!((1.0 - found - doubt).abs() < 0.1 * doubt, "{found} from {rows} rows");
        }
    }

    #[test]
    fn never_reverses_the_order() {
        let fitted = fit(&[(-2.0, true, 10), (2.0, false, 10)]);
        assert!(fitted.apply(-2.0) < fitted.apply(2.0) && fitted.apply(2.0) < 0.55);
    }
}
