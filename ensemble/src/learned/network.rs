//! The network as plain numbers: Linear(n, 8), ReLU, Linear(8, 1). Only training needs burn.

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::Sample;
use crate::stats::{cross_entropy, dot};

const HIDDEN_UNITS: usize = 8;
/// How far a starting unit's direction strays from the linear model's, and its bend from the mean.
const START_SCATTER: f64 = 0.5;
const START_OUTPUT_WEIGHT: f64 = 0.05;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Network {
    pub(super) hidden: Layer,
    pub(super) output: Layer,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Layer {
    /// One row of input weights for each unit.
    pub(super) weights: Vec<Vec<f64>>,
    pub(super) biases: Vec<f64>,
}

impl Network {
    /// Units start in mirrored pairs. Since relu(x) - relu(-x) = x, the network starts as a linear
    /// model, and one unit of each pair is live for every row, so training cannot begin with dead
    /// units. The pairs point roughly along logistic regression's slopes, so that even a run that
    /// early stopping cuts short ranks rows about as well as that model.
    pub(super) fn start(training: &Sample, random: &mut impl Rng) -> Self {
        let parting = parting_direction(training);
        let scatter = START_SCATTER / (parting.len() as f64).sqrt();
        let mut hidden = Layer::default();
        let mut outputs = Vec::new();
        for _ in 0..HIDDEN_UNITS / 2 {
            let weights: Vec<_> = parting
                .iter()
                .map(|along| along + random.random_range(-scatter..scatter))
                .collect();
            let bias = random.random_range(-START_SCATTER..START_SCATTER);
            for sign in [1.0, -1.0] {
                hidden.weights.push(weights.iter().map(|weight| sign * weight).collect());
                hidden.biases.push(sign * bias);
                outputs.push(sign * START_OUTPUT_WEIGHT);
            }
        }
        let share = training.positive_share();
        let output = Layer { weights: vec![outputs], biases: vec![(share / (1.0 - share)).ln()] };
        Self { hidden, output }
    }

    pub(super) fn is_sound(&self, inputs: usize) -> bool {
        let units = self.hidden.biases.len();
        self.hidden.has_shape(inputs, units) && self.output.has_shape(units, 1)
    }

    pub(super) fn logit(&self, standardised: &[f64]) -> f64 {
        let units = self.hidden.weights.iter().zip(&self.hidden.biases);
        let activations = units.map(|(weights, bias)| (dot(weights, standardised) + bias).max(0.0));
        let weighted = activations.zip(&self.output.weights[0]).map(|(unit, weight)| unit * weight);
        weighted.sum::<f64>() + self.output.biases[0]
    }

    /// The weighted mean of the cross-entropy.
    pub(super) fn loss(&self, sample: &Sample) -> f64 {
        let losses = sample.iter().map(|(row, is_positive, weight)| {
            weight * cross_entropy(self.logit(row), f64::from(is_positive))
        });
        losses.sum::<f64>() / sample.weights.iter().sum::<f64>()
    }
}

impl Layer {
    fn has_shape(&self, inputs: usize, units: usize) -> bool {
        self.biases.len() == units
            && self.weights.len() == units
            && self.weights.iter().all(|weights| weights.len() == inputs)
    }
}

/// The linear model's slopes at length 1, or all zeros if it has none.
fn parting_direction(sample: &Sample) -> Vec<f64> {
    let slopes = &sample.regression()[..sample.values.width()];
    let length = dot(slopes, slopes).sqrt().max(f64::MIN_POSITIVE);
    slopes.iter().map(|slope| slope / length).collect()
}
