//! The gradient of a batch's loss, by backpropagation.
//!
//! burn's autodiff gives the same, as a test in `descent.rs` holds. But it is quick only where
//! burn-ndarray is optimised, and that alone takes ten minutes: every operation is compiled for every
//! type of number. So the arithmetic for each row is here, and burn's is for each weight.

use ndarray::{Array2, ArrayView1, Axis};

use super::Sample;
use super::network::{Layer, Network};
use crate::stats::{logistic, softmax};

/// Of the sum, over the `batch`, of weight * cross-entropy / `divisor`. It has the network's shape.
pub(super) fn gradient(
    network: &Network,
    sample: &Sample,
    batch: &[usize],
    divisor: f64,
) -> Network {
    let (hidden, output) = (weights(&network.hidden), weights(&network.output));
    let inputs = Array2::from_shape_fn((batch.len(), hidden.ncols()), |(place, feature)| {
        sample.values.row(batch[place])[feature]
    });
    let sums = inputs.dot(&hidden.t()) + ArrayView1::from(&network.hidden.biases);
    let activations = sums.mapv_into(|sum| sum.max(0.0));

    // Each logit becomes the loss's slope along it: weight * (probability - truth).
    let mut misses = activations.dot(&output.t()) + ArrayView1::from(&network.output.biases);
    for (mut logits, &row) in misses.rows_mut().into_iter().zip(batch) {
        let (truth, weight) = (sample.truth[row], sample.weights[row] / divisor);
        if sample.labels == 2 {
            logits[0] = weight * (logistic(logits[0]) - truth as f64);
        } else {
            for (label, probability) in softmax(&logits.to_vec()).enumerate() {
                logits[label] = weight * (probability - f64::from(label == truth));
            }
        }
    }
    // Only the units that are live for a row share in its miss.
    let mut shares = misses.dot(&output);
    shares.zip_mut_with(&activations, |share, &activation| *share *= f64::from(activation > 0.0));
    Network { hidden: of_layer(&inputs, &shares), output: of_layer(&activations, &misses) }
}

fn weights(layer: &Layer) -> Array2<f64> {
    let shape = (layer.weights.len(), layer.weights[0].len());
    Array2::from_shape_fn(shape, |(unit, input)| layer.weights[unit][input])
}

/// `slopes` has, for each row, the loss's slope along each of the layer's outputs.
fn of_layer(inputs: &Array2<f64>, slopes: &Array2<f64>) -> Layer {
    let weights = slopes.t().dot(inputs).rows().into_iter().map(|unit| unit.to_vec()).collect();
    Layer { weights, biases: slopes.sum_axis(Axis(0)).to_vec() }
}
