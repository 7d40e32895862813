//! Logistic regression by Newton's method: the linear model, and the engine of Platt's calibration.

use crate::matrix::Matrix;
use crate::stats::{cross_entropy, dot, logistic};

const MOST_STEPS: usize = 100;
const MOST_HALVINGS: i32 = 40;
/// A step that lowers the objective by less than this share of it is the last.
const TOLERANCE: f64 = 1e-12;

/// Minimises the sum of weight * cross-entropy, plus |slopes - expected slopes|^2 / 2. With expected
/// slopes of 0 this is scikit-learn's default, and the penalty keeps a perfect split finite.
pub(super) struct Regression<'a> {
    pub(super) values: &'a Matrix,
    /// Between 0 and 1.
    pub(super) targets: &'a [f64],
    pub(super) weights: &'a [f64],
    pub(super) expected_slope: f64,
}

/// `coefficients` holds a slope for each value, then the intercept.
fn logit(coefficients: &[f64], row: &[f64]) -> f64 {
    dot(coefficients, row) + coefficients[row.len()]
}

impl Regression<'_> {
    /// The slopes, then the intercept.
    pub(super) fn fit(&self) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.values.width() + 1];
        let mut objective = self.objective(&coefficients);
        for _ in 0..MOST_STEPS {
            let step = self.newton_step(&coefficients);
            let mut trials = (0..MOST_HALVINGS).map(|halvings| {
                let moved = coefficients.iter().zip(&step);
                let trial: Vec<_> = moved.map(|(c, step)| c - step / 2f64.powi(halvings)).collect();
                (self.objective(&trial), trial)
            });
            let Some((lower, better)) = trials.find(|(value, _)| *value <= objective) else {
                break;
            };
            let is_settled = objective - lower <= TOLERANCE * objective;
            (objective, coefficients) = (lower, better);
            if is_settled {
                break;
            }
        }
        coefficients
    }

    fn rows(&self) -> impl Iterator<Item = (&[f64], (&f64, &f64))> {
        self.values.rows().zip(self.targets.iter().zip(self.weights))
    }

    fn objective(&self, coefficients: &[f64]) -> f64 {
        let losses =
            self.rows().map(|(row, (t, w))| w * cross_entropy(logit(coefficients, row), *t));
        let slopes = &coefficients[..self.values.width()];
        let penalties = slopes.iter().map(|slope| (slope - self.expected_slope).powi(2) / 2.0);
        losses.chain(penalties).sum()
    }

    fn newton_step(&self, coefficients: &[f64]) -> Vec<f64> {
        let size = coefficients.len();
        // Each equation is a row of the Hessian, then the gradient.
        let mut equations = vec![vec![0.0; size + 1]; size];
        for (slope, equation) in equations.iter_mut().enumerate().take(size - 1) {
            equation[slope] = 1.0;
            equation[size] = coefficients[slope] - self.expected_slope;
        }
        for (row, (target, weight)) in self.rows() {
            let p = logistic(logit(coefficients, row));
            let inputs = || row.iter().chain(&[1.0]);
            for (equation, x) in equations.iter_mut().zip(inputs()) {
                let curvature = weight * p * (1.0 - p) * x;
                equation.iter_mut().zip(inputs()).for_each(|(cell, y)| *cell += curvature * y);
                equation[size] += weight * (p - target) * x;
            }
        }
        solve(equations)
    }
}

/// Gauss-Jordan elimination. A positive definite system needs no pivoting.
fn solve(mut equations: Vec<Vec<f64>>) -> Vec<f64> {
    let size = equations.len();
    for pivot in 0..size {
        let unit: Vec<_> = equations[pivot].iter().map(|x| x / equations[pivot][pivot]).collect();
        for equation in &mut equations {
            let factor = equation[pivot];
            equation.iter_mut().zip(&unit).for_each(|(cell, unit)| *cell -= factor * unit);
        }
        equations[pivot] = unit;
    }
    equations.iter().map(|equation| equation[size]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{numbers, reference};

    #[test]
    fn matches_scikit_learn() {
        let case = &reference()["regression"];
        let expected = numbers(&case["coefficients"]);
        let regression = Regression {
            values: &Matrix::new(expected.len() - 1, numbers(&case["values"])),
            targets: &numbers(&case["truth"]),
            weights: &numbers(&case["weights"]),
            expected_slope: 0.0,
        };
        for (found, expected) in regression.fit().iter().zip(expected) {
            assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
        }
    }
}
