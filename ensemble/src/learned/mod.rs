//! The learned ensemble: scaler, network, calibration and threshold, in the order they apply.
//! More than two labels have no threshold: the likeliest is the verdict.

mod anchor;
mod calibration;
mod descent;
mod gradient;
mod logistic;
mod multinomial;
mod network;
mod scaler;
mod settings;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_many;
mod threshold;

use serde::{Deserialize, Serialize};

use crate::error::{Result, require};
use crate::matrix::Matrix;
use crate::stats::{
    HALF_STEP, between_steps, both_labels, having, logistic, logit, probability, reported,
};
pub(crate) use anchor::Agents;
use calibration::Calibration;
pub(crate) use descent::History;
use logistic::Regression;
use network::{Layer, Network};
use scaler::Scaler;
pub use settings::TrainSettings;
pub use threshold::ThresholdRule;

/// Labelled rows with no blanks, among them every label.
pub(crate) struct Sample {
    pub(crate) values: Matrix,
    /// Each row's label, counting from 0.
    pub(crate) truth: Vec<usize>,
    /// Their mean is 1.
    pub(crate) weights: Vec<f64>,
    pub(crate) labels: usize,
}

impl Sample {
    fn share(&self, label: usize) -> f64 {
        let rows = self.iter().filter(|row| row.1 == label).map(|(_, _, weight)| weight);
        rows.sum::<f64>() / self.weights.iter().sum::<f64>()
    }

    fn iter(&self) -> impl Iterator<Item = (&[f64], usize, f64)> {
        let labelled = self.values.rows().zip(&self.truth).zip(&self.weights);
        labelled.map(|((row, truth), weight)| (row, *truth, *weight))
    }

    /// The slopes and intercept of logistic regression on these rows, which have two labels.
    fn regression(&self) -> Vec<f64> {
        let Self { values, truth, weights, .. } = self;
        let targets: &Vec<_> = &truth.iter().map(|&label| label as f64).collect();
        Regression { values, targets, weights, expected_slope: 0.0 }.fit()
    }

    fn standardised(&self, scaler: &Scaler) -> Self {
        let (truth, weights) = (self.truth.clone(), self.weights.clone());
        Self { values: scaler.apply_all(&self.values), truth, weights, labels: self.labels }
    }

    fn select(&self, rows: &[usize]) -> Self {
        let (truth, weights) = rows.iter().map(|&row| (self.truth[row], self.weights[row])).unzip();
        Self { values: self.values.select(rows), truth, weights, labels: self.labels }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Learned {
    pub(crate) scaler: Scaler,
    network: Network,
    calibration: Calibration,
    /// Only for two labels.
    threshold: Option<f64>,
    /// Of two labels, the positive one's share of the rows that calibrated it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) positive_share: Option<f64>,
    /// The share that the probabilities are moved to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) prior: Option<f64>,
}

/// What one run of fitting gives.
pub(crate) struct Fitted {
    pub(crate) network: Learned,
    /// Had logistic regression taken the network's place, and all else stayed the same.
    pub(crate) linear: Learned,
    pub(crate) history: History,
}

/// The scaler, the standardised training and validation rows, and logistic regression on the former.
fn start(samples: [&Sample; 2], agents: &Agents) -> Result<(Scaler, [Sample; 2], Layer)> {
    let scaler = Scaler::fit(&samples[0].values);
    require!(
        scaler.deviations.iter().any(|&deviation| deviation > 0.0),
        Fit,
        "the scores are constant: every training row has the same ones, so there is nothing to \
         learn from"
    );
    let [training, validation] = samples.map(|rows| rows.standardised(&scaler));
    let linear = match training.labels {
        2 => Layer::from_coefficients(&Matrix::new(
            training.values.width() + 1,
            training.regression(),
        )),
        _ => multinomial::fit(&training, &scaler, agents),
    };
    Ok((scaler, [training, validation], linear))
}

impl Learned {
    pub(crate) fn fit(
        training: &Sample,
        validation: &Sample,
        agents: &Agents,
        settings: &TrainSettings,
    ) -> Result<Fitted> {
        let (scaler, [training, validation], linear) = start([training, validation], agents)?;
        let (network, history) = descent::descend(&linear, &training, &validation, settings)?;
        let finish = |network| Self::calibrated(scaler.clone(), network, &validation, settings);
        Ok(Fitted { network: finish(network), linear: finish(Network::equal_to(&linear)), history })
    }

    /// Just [`Fitted::linear`].
    pub(crate) fn fit_linear(
        training: &Sample,
        validation: &Sample,
        agents: &Agents,
        settings: &TrainSettings,
    ) -> Result<Self> {
        let (scaler, [_, validation], linear) = start([training, validation], agents)?;
        Ok(Self::calibrated(scaler, Network::equal_to(&linear), &validation, settings))
    }

    /// Adds the calibration and, for two labels, the threshold on its probabilities.
    fn calibrated(
        scaler: Scaler,
        network: Network,
        validation: &Sample,
        settings: &TrainSettings,
    ) -> Self {
        let logits = validation.values.rows().flat_map(|row| network.logits(row));
        let logits = Matrix::new(network.output.biases.len(), logits);
        let calibration = Calibration::fit(&logits, validation);
        let threshold = (validation.labels == 2).then(|| {
            let positive: Vec<_> = logits.rows().map(|row| calibration.apply(row)[1]).collect();
            let rule = settings.threshold.unwrap_or_default();
            rule.apply(&positive, &having(1, &validation.truth), &validation.weights)
        });
        let positive_share = (validation.labels == 2).then(|| validation.share(1));
        Self { scaler, network, calibration, threshold, positive_share, prior: None }
    }

    /// The same, with the threshold that these rows of two labels give.
    pub(crate) fn with_threshold_of(self, rows: &Sample, rule: ThresholdRule) -> Self {
        let positive: Vec<_> = rows.values.rows().map(|row| self.probabilities(row)[1]).collect();
        Self {
            threshold: Some(rule.apply(&positive, &having(1, &rows.truth), &rows.weights)),
            ..self
        }
    }

    pub(crate) fn is_sound(&self, features: usize, labels: usize) -> bool {
        let (outputs, decides) = match self.calibration {
            Calibration::Platt { .. } => {
                (1, labels == 2 && self.threshold.is_some_and(|from| (0.0..=1.0).contains(&from)))
            }
            Calibration::Temperature { temperature } => {
                (labels, labels > 2 && self.threshold.is_none() && temperature > 0.0)
            }
        };
        [&self.scaler.means, &self.scaler.deviations].iter().all(|list| list.len() == features)
            && self.network.is_sound(features, outputs)
            && decides
            && (self.prior.is_none() || self.positive_share.and(self.threshold).is_some())
    }

    /// What the prior adds to the log odds, if anything.
    fn shift(&self) -> Option<f64> {
        Some(logit(self.prior?) - logit(self.positive_share?)).filter(|&shift| shift != 0.0)
    }

    /// On the scale of [`probabilities`](Self::probabilities).
    pub(crate) fn threshold(&self) -> Option<f64> {
        let plain = self.threshold?;
        Some(self.shift().map_or(plain, |shift| between_steps(logistic(logit(plain) + shift))))
    }

    /// One for each label.
    pub(crate) fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let standardised: Vec<_> = self.scaler.apply(row).collect();
        let logits = self.network.logits(&standardised);
        let plain = self.calibration.apply(&logits);
        let (Some(shift), Some(cut), &Calibration::Platt { slope, intercept }) =
            (self.shift(), self.threshold(), &self.calibration)
        else {
            return plain;
        };
        // Rounding to millionths must not carry a row across the threshold.
        let moved = probability(slope * logits[0] + intercept + shift);
        let (lowest, highest) = match Some(plain[1]) >= self.threshold {
            true => (cut + HALF_STEP, 1.0),
            false => (0.0, cut - HALF_STEP),
        };
        both_labels(reported(moved.clamp(lowest, highest)))
    }
}
