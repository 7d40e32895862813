//! Trains the network with burn: Adam on minibatches, stopped early by the validation loss.

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::activation::{log_sigmoid, log_softmax, relu};
use burn::tensor::{Device, Tensor, TensorData};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::Sample;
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

#[expect(deprecated, reason = "burn steers new projects to its flex backend")]
fn device() -> Device {
    Device::ndarray().autodiff()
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
    let device = device();
    let mut best = Network::start(linear_model, training, &mut random);
    let mut trainee =
        Trainee { hidden: linear(&best.hidden, &device), output: linear(&best.output, &device) };
    let mut adam = AdamConfig::new().init();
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
            let loss = trainee.total_loss(training, batch, &device) / batch_size as f32;
            let gradients = GradientsParams::from_grads(loss.backward(), &trainee);
            trainee = adam.step(settings.learning_rate, trainee, gradients);
        }
        let network = Network { hidden: layer(&trainee.hidden), output: layer(&trainee.output) };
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
    /// The sum of weight * ((1 - t) x - ln logistic(x)): binary cross-entropy on the logit x.
    /// With more than two labels, the sum of -weight * ln softmax(x) at each row's label.
    fn total_loss(&self, sample: &Sample, batch: &[usize], device: &Device) -> Tensor<1> {
        let cells = batch.iter().flat_map(|&row| sample.values.row(row)).copied();
        let inputs = tensor(cells, [batch.len(), sample.values.width()], device);
        let column = |cell: &dyn Fn(usize) -> f64| {
            tensor(batch.iter().map(|&row| cell(row)), [batch.len(), 1], device)
        };
        let logits = self.output.forward(relu(self.hidden.forward(inputs)));
        if let labels @ 3.. = sample.labels {
            let targets = batch.iter().flat_map(|&row| {
                (0..labels).map(move |l| sample.weights[row] * f64::from(l == sample.truth[row]))
            });
            return -(log_softmax(logits, 1) * tensor(targets, [batch.len(), labels], device))
                .sum();
        }
        let is_negative = column(&|row| f64::from(sample.truth[row] == 0));
        let weights = column(&|row| sample.weights[row]);
        ((is_negative * logits.clone() - log_sigmoid(logits)) * weights).sum()
    }
}

fn tensor<const D: usize>(
    cells: impl Iterator<Item = f64>,
    shape: [usize; D],
    device: &Device,
) -> Tensor<D> {
    Tensor::from_data(TensorData::new(cells.map(|cell| cell as f32).collect(), shape), device)
}

/// burn keeps a layer's weights input by input, and we keep them unit by unit.
fn linear(layer: &Layer, device: &Device) -> Linear {
    let (inputs, units) = (layer.weights[0].len(), layer.biases.len());
    let weights = (0..inputs).flat_map(|input| layer.weights.iter().map(move |unit| unit[input]));
    Linear {
        weight: Param::from_tensor(tensor(weights, [inputs, units], device)),
        bias: Some(Param::from_tensor(tensor(layer.biases.iter().copied(), [units], device))),
    }
}

fn layer(linear: &Linear) -> Layer {
    let numbers = |data: TensorData| data.iter::<f64>().collect::<Vec<_>>();
    let biases: Vec<_> =
        linear.bias.iter().flat_map(|bias| numbers(bias.val().into_data())).collect();
    let by_input = numbers(linear.weight.val().into_data());
    let unit = |unit| by_input.iter().skip(unit).step_by(biases.len()).copied().collect();
    Layer { weights: (0..biases.len()).map(unit).collect(), biases }
}
