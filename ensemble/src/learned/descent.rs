//! Trains the network with burn: Adam on minibatches, stopped early by the validation loss.

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::optim::{Adam, AdamConfig, AdamState, Optimizer};
use burn::tensor::{Device, Tensor, TensorData};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::Sample;
use super::gradient::gradient;
use super::network::{Layer, Network};
use super::settings::TrainSettings;
use crate::error::{Result, require};

/// Batches grow with the rows, so an epoch is a similar number of steps at any size, one learning
/// rate and one patience suit all sizes, and time stays linear in the rows.
const STEPS_PER_EPOCH: usize = 32;
const SMALLEST_BATCH: usize = 16;
/// With many rows the loss creeps down for ever. Gains below this do not renew the patience.
const SMALLEST_GAIN: f64 = 1e-4;
/// The best of many epochs beats the start on a few rows by luck alone. So with more than two labels
/// it must make the validation rows e^4 times as likely as the linear model does.
const CLEAR_GAIN: f64 = 4.0;

/// The losses after each epoch.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct History {
    /// Counts from 1. With more than two labels, 0 is the linear model that training starts from.
    pub(crate) best_epoch: usize,
    /// That model's validation loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) starting_loss: Option<f64>,
    pub(crate) training_loss: Vec<f64>,
    pub(crate) validation_loss: Vec<f64>,
}

#[derive(Module, Debug)]
struct Trainee {
    hidden: Linear,
    output: Linear,
}

/// What Adam remembers of a layer's weights and of its biases.
type Moments = (Option<AdamState<2>>, Option<AdamState<1>>);

#[expect(deprecated, reason = "burn steers new projects to its flex backend")]
fn device() -> Device {
    Device::ndarray()
}

/// The network of the epoch with the lowest validation loss. Both samples are standardised.
pub(super) fn descend(
    linear_model: &Layer,
    training: &Sample,
    validation: &Sample,
    settings: &TrainSettings,
) -> Result<(Network, History)> {
    // burn's own generator is shared by the whole process, so it would not repeat beside a thread.
    let mut random = ChaCha8Rng::seed_from_u64(settings.seed);
    let mut best = Network::start(linear_model, training, &mut random);
    let mut trainee = Trainee::of(&best, &device());
    let (adam, mut moments) = (AdamConfig::new().build(), <[Moments; 2]>::default());
    let mut order: Vec<_> = (0..training.truth.len()).collect();
    let batch_size = (settings.batch_size)
        .unwrap_or_else(|| order.len().div_ceil(STEPS_PER_EPOCH).max(SMALLEST_BATCH))
        .min(order.len());
    let starting_loss = (training.labels > 2).then(|| best.loss(validation));
    let mut history = History { starting_loss, ..History::default() };
    let margin = CLEAR_GAIN / validation.truth.len() as f64;
    let mut lowest = starting_loss.map_or(f64::INFINITY, |loss| loss - margin);
    let (mut gain_epoch, mut gain_loss) = (0, f64::INFINITY);
    for epoch in 1..=settings.epochs {
        order.shuffle(&mut random);
        for batch in order.chunks(batch_size) {
            // A short last batch must not count each of its rows for more.
            let slopes = gradient(&trainee.network(), training, batch, batch_size as f64);
            trainee = trainee.step(&adam, settings.learning_rate, &slopes, &mut moments);
        }
        let network = trainee.network();
        let loss = network.loss(validation);
        require!(
            loss.is_finite(),
            Fit,
            "training diverged in epoch {epoch}; lower --learning-rate"
        );
        history.training_loss.push(network.loss(training));
        history.validation_loss.push(loss);
        if loss < lowest {
            (best, lowest, history.best_epoch) = (network, loss, epoch);
        }
        if loss < gain_loss - SMALLEST_GAIN {
            (gain_epoch, gain_loss) = (epoch, loss);
        } else if epoch - gain_epoch >= settings.patience {
            break;
        }
    }
    Ok((best, history))
}

impl Trainee {
    fn of(network: &Network, device: &Device) -> Self {
        let [hidden, output] = [&network.hidden, &network.output].map(|layer| {
            let (weights, biases) = tensors(layer, device);
            Linear { weight: Param::from_tensor(weights), bias: Some(Param::from_tensor(biases)) }
        });
        Self { hidden, output }
    }

    fn network(&self) -> Network {
        Network { hidden: layer(&self.hidden), output: layer(&self.output) }
    }

    /// Tensor by tensor, since burn's step for a whole module is compiled here for every rank.
    fn step(self, adam: &Adam, rate: f64, slopes: &Network, moments: &mut [Moments; 2]) -> Self {
        let step = |Linear { weight, bias }, slopes: &Layer, moments: &mut Moments| {
            let (weights, biases) = tensors(slopes, &device());
            let weight = stepped(adam, rate, weight, weights, &mut moments.0);
            Linear { weight, bias: bias.map(|it| stepped(adam, rate, it, biases, &mut moments.1)) }
        };
        Self {
            hidden: step(self.hidden, &slopes.hidden, &mut moments[0]),
            output: step(self.output, &slopes.output, &mut moments[1]),
        }
    }
}

fn stepped<const D: usize>(
    adam: &Adam,
    rate: f64,
    parameter: Param<Tensor<D>>,
    slopes: Tensor<D>,
    moments: &mut Option<AdamState<D>>,
) -> Param<Tensor<D>> {
    parameter.map(|mut values| {
        (values, *moments) = adam.step(rate, values, slopes, moments.take());
        values
    })
}

fn tensor<const D: usize>(
    cells: impl Iterator<Item = f64>,
    shape: [usize; D],
    device: &Device,
) -> Tensor<D> {
    Tensor::from_data(TensorData::new(cells.map(|cell| cell as f32).collect(), shape), device)
}

/// burn keeps a layer's weights input by input, and we keep them unit by unit.
fn tensors(layer: &Layer, device: &Device) -> (Tensor<2>, Tensor<1>) {
    let (inputs, units) = (layer.weights[0].len(), layer.biases.len());
    let weights = (0..inputs).flat_map(|input| layer.weights.iter().map(move |unit| unit[input]));
    (
        tensor(weights, [inputs, units], device),
        tensor(layer.biases.iter().copied(), [units], device),
    )
}

fn layer(linear: &Linear) -> Layer {
    let numbers = |data: TensorData| data.iter::<f64>().collect::<Vec<_>>();
    let biases: Vec<_> =
        linear.bias.iter().flat_map(|bias| numbers(bias.val().into_data())).collect();
    let by_input = numbers(linear.weight.val().into_data());
    let unit = |unit| by_input.iter().skip(unit).step_by(biases.len()).copied().collect();
    Layer { weights: (0..biases.len()).map(unit).collect(), biases }
}

#[cfg(test)]
mod tests {
    use burn::tensor::activation::{log_sigmoid, log_softmax, relu};
    use rand::Rng;

    use super::*;
    use crate::matrix::Matrix;

    /// The sum of weight * ((1 - t) x - ln logistic(x)): binary cross-entropy on the logit x.
    /// With more than two labels, the sum of -weight * ln softmax(x) at each row's label.
    fn total_loss(trainee: &Trainee, sample: &Sample, device: &Device) -> Tensor<1> {
        let (rows, labels) = (sample.truth.len(), sample.labels);
        let cells = sample.values.cells().iter().copied();
        let inputs = tensor(cells, [rows, sample.values.width()], device);
        let logits = trainee.output.forward(relu(trainee.hidden.forward(inputs)));
        let weights = tensor(sample.weights.iter().copied(), [rows, 1], device);
        let losses = if labels == 2 {
            let is_negative = sample.truth.iter().map(|&truth| f64::from(truth == 0));
            tensor(is_negative, [rows, 1], device) * logits.clone() - log_sigmoid(logits)
        } else {
            let one_hot = |&truth: &usize| (0..labels).map(move |label| f64::from(label == truth));
            let targets = tensor(sample.truth.iter().flat_map(one_hot), [rows, labels], device);
            -(log_softmax(logits, 1) * targets).sum_dim(1)
        };
        (losses * weights).sum()
    }

    #[test]
    fn the_gradient_is_that_of_burns_autodiff() {
        let (mut random, device) = (ChaCha8Rng::seed_from_u64(1), device().autodiff());
        let mut numbers =
            |count| Vec::from_iter((0..count).map(|_| random.random_range(-2.0..2.0)));
        for (labels, inputs, units, outputs) in [(2, 4, 8, 1), (2, 1, 8, 1), (3, 5, 16, 3)] {
            let [hidden, output] = [(inputs, units), (units, outputs)].map(|(from, to)| {
                Layer::from_coefficients(&Matrix::new(from + 1, numbers((from + 1) * to)))
            });
            let network = Network { hidden, output };
            let sample = Sample {
                values: Matrix::new(inputs, numbers(40 * inputs)),
                truth: (0..40).map(|row| row % labels).collect(),
                weights: numbers(40).into_iter().map(f64::abs).collect(),
                labels,
            };
            let trainee = Trainee::of(&network, &device);
            for batch in [vec![7], (3..40).rev().step_by(3).chain([4, 5]).collect()] {
                let ours = gradient(&network, &sample, &batch, 16.0);
                let burns =
                    (total_loss(&trainee, &sample.select(&batch), &device) / 16.0).backward();
                for (ours, linear) in
                    [(ours.hidden, &trainee.hidden), (ours.output, &trainee.output)]
                {
                    let (weights, biases) = tensors(&ours, &super::device());
                    let bias = linear.bias.as_ref().unwrap().val();
                    assert_near(weights, linear.weight.val().grad(&burns).unwrap());
                    assert_near(biases, bias.grad(&burns).unwrap());
                }
            }
        }
    }

    fn assert_near<const D: usize>(ours: Tensor<D>, burns: Tensor<D>) {
        assert_eq!(ours.dims(), burns.dims());
        let [ours, burns] = [ours, burns].map(|it| Vec::from_iter(it.into_data().iter::<f64>()));
        let is_near = ours.iter().zip(&burns).all(|(a, b)| (a - b).abs() < 1e-5);
        assert!(is_near, "{ours:?} is not {burns:?}");
    }
}
