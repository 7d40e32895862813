//! The linear model of more than two labels: softmax regression, drawn towards the anchor as
//! firmly as cross-validation within the training rows advises.

use super::Sample;
use super::anchor::{Agents, anchor};
use super::network::Layer;
use super::scaler::Scaler;
use crate::matrix::Matrix;
use crate::stats::{argmax, dot, log_sum_exp};

const PENALTIES: [f64; 6] = [256.0, 32.0, 8.0, 2.0, 0.5, 0.1];
/// Each step to a weaker penalty must lower the held-out rows' total loss by this much.
const PRICE_OF_FREEDOM: f64 = 1.0;
const FOLDS: usize = 4;
/// The penalty matters less the more rows there are, so this many are enough to choose it.
const CHOOSING_ROWS: usize = 2000;
const MOST_STEPS: usize = 500;
const MOST_HALVINGS: usize = 40;
/// Descent ends at a gradient of this length for each row.
const TOLERANCE: f64 = 1e-4;

/// `training` is standardised, by `scaler`.
pub(super) fn fit(training: &Sample, scaler: &Scaler, agents: &Agents) -> Layer {
    let penalty = choose_penalty(training, scaler, agents);
    let anchor = anchor(training, scaler, agents);
    let fitted = minimise(training, anchor.cells(), penalty, anchor.cells().to_vec());
    Layer::from_coefficients(&Matrix::new(anchor.width(), fitted))
}

fn choose_penalty(training: &Sample, scaler: &Scaler, agents: &Agents) -> f64 {
    let mut rows: Vec<_> = (0..training.truth.len()).collect();
    rows.sort_by_key(|&row| training.truth[row]);
    let rows: Vec<_> = rows.iter().step_by(rows.len().div_ceil(CHOOSING_ROWS)).copied().collect();
    let mut merits: Vec<_> =
        (0..PENALTIES.len()).map(|step| -PRICE_OF_FREEDOM * step as f64).collect();
    for fold in 0..FOLDS {
        let [kept, held] = [false, true].map(|is_held| {
            let places = (0..rows.len()).filter(|place| (place % FOLDS == fold) == is_held);
            training.select(&places.map(|place| rows[place]).collect::<Vec<_>>())
        });
        let anchor = anchor(&kept, scaler, agents);
        let mut coefficients = anchor.cells().to_vec();
        for (merit, penalty) in merits.iter_mut().zip(PENALTIES) {
            coefficients = minimise(&kept, anchor.cells(), penalty, coefficients);
            *merit -= objective(&held, anchor.cells(), 0.0, &coefficients).0;
        }
    }
    PENALTIES[argmax(&merits)]
}

/// Gradient descent with Barzilai and Borwein's step, halved until it goes downhill. Newton's
/// method would have to solve for up to 32 * 40 coefficients at each step.
fn minimise(sample: &Sample, anchor: &[f64], penalty: f64, mut at: Vec<f64>) -> Vec<f64> {
    let rows = sample.truth.len() as f64;
    let (mut value, mut gradient) = objective(sample, anchor, penalty, &at);
    let mut step = 1.0 / (rows + penalty);
    for _ in 0..MOST_STEPS {
        let steepness = dot(&gradient, &gradient);
        if steepness.sqrt() < TOLERANCE * rows {
            break;
        }
        let sizes = std::iter::successors(Some(step), |size| Some(size / 2.0));
        let downhill = sizes.take(MOST_HALVINGS).find_map(|size| {
            let trial: Vec<_> = at.iter().zip(&gradient).map(|(c, g)| c - size * g).collect();
            let (lower, slope) = objective(sample, anchor, penalty, &trial);
            (lower < value).then_some((size, trial, lower, slope))
        });
        let Some((size, trial, lower, slope)) = downhill else { break };
        step = size * steepness / (steepness - dot(&gradient, &slope));
        (at, value, gradient) = (trial, lower, slope);
    }
    at
}

/// The sum of weight * cross-entropy, plus penalty * |coefficients - anchor|^2 / 2, and its
/// gradient. The coefficients run label by label: the slopes, then the intercept.
fn objective(sample: &Sample, anchor: &[f64], penalty: f64, at: &[f64]) -> (f64, Vec<f64>) {
    let distances: Vec<_> = at.iter().zip(anchor).map(|(c, anchor)| c - anchor).collect();
    let mut value = penalty * dot(&distances, &distances) / 2.0;
    let mut gradient: Vec<_> = distances.iter().map(|distance| penalty * distance).collect();
    let inputs = sample.values.width();
    for (row, label, weight) in sample.iter() {
        let logits: Vec<_> = at.chunks(inputs + 1).map(|c| dot(c, row) + c[inputs]).collect();
        let total = log_sum_exp(&logits);
        value += weight * (total - logits[label]);
        for (other, slopes) in gradient.chunks_mut(inputs + 1).enumerate() {
            let miss = weight * ((logits[other] - total).exp() - f64::from(other == label));
            slopes.iter_mut().zip(row).for_each(|(slope, x)| *slope += miss * x);
            slopes[inputs] += miss;
        }
    }
    (value, gradient)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{labels, numbers, reference};

    #[test]
    fn matches_scikit_learn() {
        let case = &reference()["softmax_regression"];
        let sample = Sample {
            values: Matrix::new(3, numbers(&case["values"])),
            truth: labels(&case["truth"]),
            weights: numbers(&case["weights"]),
            labels: 4,
        };
        let found = minimise(&sample, &[0.0; 16], 1.0, vec![0.0; 16]);
        for (found, expected) in found.iter().zip(numbers(&case["coefficients"])) {
            assert!((found - expected).abs() < 0.005, "{found} is not {expected}");
        }
    }
}
