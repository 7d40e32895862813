//! The network as plain numbers: Linear, ReLU, Linear. Only training needs burn.
//!
//! Two labels take 8 hidden units and one output. K > 2 labels and N features take 2 (N + K) hidden
//! units and K outputs.

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::Sample;
use crate::matrix::Matrix;
use crate::stats::{cross_entropy, dot, log_sum_exp, logit};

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
    /// units.
    pub(super) fn start(linear: &Layer, training: &Sample, random: &mut impl Rng) -> Self {
        if training.labels == 2 {
            return Self::along(&linear.weights[0], training.share(1), random);
        }
        // The further pairs have no say at first: they are room for what no linear model can learn.
        let (mut network, inputs) = (Self::equal_to(linear), training.values.width());
        let reach = (3.0 / inputs as f64).sqrt();
        for _ in 0..training.labels {
            let weights: Vec<_> = (0..inputs).map(|_| random.random_range(-reach..reach)).collect();
            network.hidden.push_pair(&weights, random.random_range(-START_SCATTER..START_SCATTER));
            network.output.weights.iter_mut().for_each(|output| output.extend([0.0; 2]));
        }
        network
    }

    /// The linear model itself, with a pair of units for each feature.
    pub(super) fn equal_to(linear: &Layer) -> Self {
        let (mut hidden, inputs) = (Layer::default(), linear.weights[0].len());
        for input in 0..inputs {
            hidden.push_pair(&(0..inputs).map(|i| f64::from(i == input)).collect::<Vec<_>>(), 0.0);
        }
        let mirrored = |slopes: &Vec<f64>| slopes.iter().flat_map(|&s| [s, -s]).collect();
        let weights = linear.weights.iter().map(mirrored).collect();
        Self { hidden, output: Layer { weights, biases: linear.biases.clone() } }
    }

    /// The pairs point roughly along logistic regression's slopes, so that even a run that early
    /// stopping cuts short ranks rows about as well as that model.
    fn along(slopes: &[f64], share: f64, random: &mut impl Rng) -> Self {
        let length = dot(slopes, slopes).sqrt().max(f64::MIN_POSITIVE);
        let parting: Vec<_> = slopes.iter().map(|slope| slope / length).collect();
        let scatter = START_SCATTER / (parting.len() as f64).sqrt();
        let mut hidden = Layer::default();
        let mut outputs = Vec::new();
        for _ in 0..HIDDEN_UNITS / 2 {
            let weights: Vec<_> = parting
                .iter()
                .map(|along| along + random.random_range(-scatter..scatter))
                .collect();
            hidden.push_pair(&weights, random.random_range(-START_SCATTER..START_SCATTER));
            outputs.extend([START_OUTPUT_WEIGHT, -START_OUTPUT_WEIGHT]);
        }
        let output = Layer { weights: vec![outputs], biases: vec![logit(share)] };
        Self { hidden, output }
    }

    pub(super) fn is_sound(&self, inputs: usize, outputs: usize) -> bool {
        let units = self.hidden.biases.len();
        self.hidden.has_shape(inputs, units) && self.output.has_shape(units, outputs)
    }

    pub(super) fn logits(&self, standardised: &[f64]) -> Vec<f64> {
        let activations: Vec<_> = self.hidden.apply(standardised).map(|x| x.max(0.0)).collect();
        self.output.apply(&activations).collect()
    }

    /// The weighted mean of the cross-entropy.
    pub(super) fn loss(&self, sample: &Sample) -> f64 {
        let losses = sample.iter().map(|(row, label, weight)| match &self.logits(row)[..] {
            &[logit] => weight * cross_entropy(logit, label as f64),
            logits => weight * (log_sum_exp(logits) - logits[label]),
        });
        losses.sum::<f64>() / sample.weights.iter().sum::<f64>()
    }
}

impl Layer {
    /// Each row holds one unit's weights, then its bias.
    pub(super) fn from_coefficients(coefficients: &Matrix) -> Self {
        let inputs = coefficients.width() - 1;
        let units = coefficients.rows().map(|unit| (unit[..inputs].to_vec(), unit[inputs]));
        let (weights, biases) = units.unzip();
        Self { weights, biases }
    }

    fn apply(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        self.weights.iter().zip(&self.biases).map(|(weights, bias)| dot(weights, inputs) + bias)
    }

    fn push_pair(&mut self, weights: &[f64], bias: f64) {
        for sign in [1.0, -1.0] {
            self.weights.push(weights.iter().map(|weight| sign * weight).collect());
            self.biases.push(sign * bias);
        }
    }

    fn has_shape(&self, inputs: usize, units: usize) -> bool {
        self.biases.len() == units
            && self.weights.len() == units
            && self.weights.iter().all(|weights| weights.len() == inputs)
    }
}
