//! The linear model of more than two labels: softmax regression, drawn towards the anchor as
//! firmly as cross-validation within the training rows advises.

use super::Sample;
use super::anchor::{Agents, anchor};
use super::network::Layer;
use super::scaler::Scaler;
use crate::matrix::Matrix;
use crate::stats::{argmax, dot, log_sum_exp};

/// From firm to loose, for each label's own coefficients and for the others. Its own are its
/// intercept and its agent's slope: they are few, and they correct an agent that leans, so they are
/// freed first.
const PENALTIES: [[f64; 2]; 7] =
    [[256.0, 256.0], [2.0, 256.0], [0.3, 256.0], [0.3, 16.0], [0.3, 4.0], [0.3, 1.0], [0.1, 0.1]];
/// How much the held-out rows' total loss must fall to leave the first penalties, and for each
/// step beyond the second.
const PRICE_OF_LEAVING: f64 = 2.5;
const PRICE_OF_A_STEP: f64 = 0.5;
const FOLDS: usize = 4;
/// The penalty matters less the more rows there are, so this many are enough to choose it.
const CHOOSING_ROWS: usize = 2000;
const MOST_STEPS: usize = 500;
const MOST_HALVINGS: usize = 40;
/// Descent ends at a gradient of this length for each row.
const TOLERANCE: f64 = 1e-4;

/// The sum of penalty * (coefficient - anchor)^2 / 2. Coefficients run label by label: the slopes,
/// then the intercept.
struct Pull<'a> {
    anchor: &'a [f64],
    penalties: Vec<f64>,
}

impl<'a> Pull<'a> {
    fn new(anchor: &'a Matrix, [own, others]: [f64; 2]) -> Self {
        let penalty = |(place, &coefficient): (usize, &f64)| {
            if coefficient != 0.0 || place + 1 == anchor.width() { own } else { others }
        };
        let penalties = anchor.rows().flat_map(|row| row.iter().enumerate().map(penalty)).collect();
        Self { anchor: anchor.cells(), penalties }
    }
}

/// `training` is standardised, by `scaler`.
pub(super) fn fit(training: &Sample, scaler: &Scaler, agents: &Agents) -> Layer {
    let penalties = choose_penalties(training, scaler, agents);
    let anchor = anchor(training, scaler, agents);
    let fitted = minimise(training, &Pull::new(&anchor, penalties), anchor.cells().to_vec());
    Layer::from_coefficients(&Matrix::new(anchor.width(), fitted))
}

fn choose_penalties(training: &Sample, scaler: &Scaler, agents: &Agents) -> [f64; 2] {
    let mut rows: Vec<_> = (0..training.truth.len()).collect();
    rows.sort_by_key(|&row| training.truth[row]);
    let rows: Vec<_> = rows.iter().step_by(rows.len().div_ceil(CHOOSING_ROWS)).copied().collect();
    let prices =
        (1..PENALTIES.len()).map(|step| PRICE_OF_LEAVING + PRICE_OF_A_STEP * (step - 1) as f64);
    let mut merits: Vec<_> = [0.0].into_iter().chain(prices).map(|price| -price).collect();
    for fold in 0..FOLDS {
        let [kept, held] = [false, true].map(|is_held| {
            let places = (0..rows.len()).filter(|place| (place % FOLDS == fold) == is_held);
            training.select(&places.map(|place| rows[place]).collect::<Vec<_>>())
        });
        let anchor = anchor(&kept, scaler, agents);
        let mut coefficients = anchor.cells().to_vec();
        for (merit, penalties) in merits.iter_mut().zip(PENALTIES) {
            coefficients = minimise(&kept, &Pull::new(&anchor, penalties), coefficients);
            *merit -= objective(&held, &Pull::new(&anchor, [0.0; 2]), &coefficients).0;
        }
    }
    PENALTIES[argmax(&merits)]
}

/// Gradient descent with Barzilai and Borwein's step, halved until it goes downhill. Newton's
/// method would have to solve for up to 32 * 40 coefficients at each step.
fn minimise(sample: &Sample, pull: &Pull, mut at: Vec<f64>) -> Vec<f64> {
    let rows = sample.truth.len() as f64;
    // Dividing by a rough curvature lets firm and loose coefficients settle at the same pace.
    let from_rows = rows / (4 * sample.labels) as f64;
    let ((mut value, mut gradient), mut step) = (objective(sample, pull, &at), 1.0);
    for _ in 0..MOST_STEPS {
        if dot(&gradient, &gradient).sqrt() < TOLERANCE * rows {
            break;
        }
        let uphill: Vec<_> = gradient
            .iter()
            .zip(&pull.penalties)
            .map(|(g, penalty)| g / (penalty + from_rows))
            .collect();
        let sizes = std::iter::successors(Some(step), |size| Some(size / 2.0));
        let found = sizes.take(MOST_HALVINGS).find_map(|size| {
            let trial: Vec<_> = at.iter().zip(&uphill).map(|(c, up)| c - size * up).collect();
            let (lower, slope) = objective(sample, pull, &trial);
            (lower < value).then_some((size, trial, lower, slope))
        });
        let Some((size, trial, lower, slope)) = found else { break };
        step = size / (1.0 - dot(&uphill, &slope) / dot(&uphill, &gradient));
        (at, value, gradient) = (trial, lower, slope);
    }
    at
}

/// The pull plus the sum of weight * cross-entropy, and its gradient.
fn objective(sample: &Sample, pull: &Pull, at: &[f64]) -> (f64, Vec<f64>) {
    let distances: Vec<_> = at.iter().zip(pull.anchor).map(|(c, anchor)| c - anchor).collect();
    let mut gradient: Vec<_> = distances.iter().zip(&pull.penalties).map(|(d, p)| d * p).collect();
    let mut value = dot(&distances, &gradient) / 2.0;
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
        let found = minimise(
            &sample,
            &Pull { anchor: &[0.0; 16], penalties: vec![1.0; 16] },
            vec![0.0; 16],
        );
        for (found, expected) in found.iter().zip(numbers(&case["coefficients"])) {
            assert!((found - expected).abs() < 0.005, "{found} is not {expected}");
        }
    }
}
