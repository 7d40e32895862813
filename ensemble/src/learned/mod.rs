//! The learned ensemble: scaler, network, calibration and threshold, in the order they apply.

mod calibration;
mod descent;
mod logistic;
mod network;
mod scaler;
#[cfg(test)]
mod tests;
mod threshold;

use serde::{Deserialize, Serialize};

use crate::error::{Result, require};
use crate::matrix::Matrix;
use crate::training::TrainSettings;
use calibration::Calibration;
pub(crate) use descent::History;
use logistic::Regression;
use network::Network;
use scaler::Scaler;

/// Labelled rows with no blanks, among them both labels.
pub(crate) struct Sample {
    pub(crate) values: Matrix,
    pub(crate) truth: Vec<bool>,
    /// Their mean is 1.
    pub(crate) weights: Vec<f64>,
}

impl Sample {
    pub(crate) fn positive_share(&self) -> f64 {
        let positives = self.iter().filter(|row| row.1).map(|(_, _, weight)| weight);
        positives.sum::<f64>() / self.weights.iter().sum::<f64>()
    }

    fn iter(&self) -> impl Iterator<Item = (&[f64], bool, f64)> {
        let labelled = self.values.rows().zip(&self.truth).zip(&self.weights);
        labelled.map(|((row, truth), weight)| (row, *truth, *weight))
    }

    /// The slopes and intercept of logistic regression on these rows.
    fn regression(&self) -> Vec<f64> {
        let Self { values, truth, weights } = self;
        let targets: &Vec<_> = &truth.iter().copied().map(f64::from).collect();
        Regression { values, targets, weights, expected_slope: 0.0 }.fit()
    }

    fn standardised(&self, scaler: &Scaler) -> Self {
        let values = scaler.apply_all(&self.values);
        Self { values, truth: self.truth.clone(), weights: self.weights.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Learned {
    pub(crate) scaler: Scaler,
    network: Network,
    calibration: Calibration,
    pub(crate) threshold: f64,
}

impl Learned {
    pub(crate) fn fit(
        training: &Sample,
        validation: &Sample,
        settings: &TrainSettings,
    ) -> Result<(Self, History)> {
        let scaler = Scaler::fit(&training.values);
        require!(
            scaler.deviations.iter().any(|&deviation| deviation > 0.0),
            Fit,
            "the scores are constant: every training row has the same ones, so there is nothing to \
             learn from"
        );
        let validation = validation.standardised(&scaler);
        let (network, history) =
            descent::descend(&training.standardised(&scaler), &validation, settings)?;
        let (calibration, threshold) = calibrate(|row| network.logit(row), &validation);
        Ok((Self { scaler, network, calibration, threshold }, history))
    }

    pub(crate) fn is_sound(&self, features: usize) -> bool {
        [&self.scaler.means, &self.scaler.deviations].iter().all(|list| list.len() == features)
            && self.network.is_sound(features)
            && (0.0..=1.0).contains(&self.threshold)
    }

    pub(crate) fn probability(&self, row: &[f64]) -> f64 {
        let standardised: Vec<_> = self.scaler.apply(row).collect();
        self.calibration.apply(self.network.logit(&standardised))
    }
}

/// The `test` rows' probabilities and the threshold, had logistic regression taken the network's
/// place and all else stayed the same.
pub(crate) fn linear_model(
    training: &Sample,
    validation: &Sample,
    test: &Matrix,
) -> (Vec<f64>, f64) {
    let scaler = Scaler::fit(&training.values);
    let coefficients = training.standardised(&scaler).regression();
    let logit = |row: &[f64]| logistic::logit(&coefficients, row);
    let (calibration, threshold) = calibrate(logit, &validation.standardised(&scaler));
    (scaler.apply_all(test).rows().map(|row| calibration.apply(logit(row))).collect(), threshold)
}

/// The calibration, and the threshold on its probabilities: one half where none beats chance.
fn calibrate(logit: impl Fn(&[f64]) -> f64, validation: &Sample) -> (Calibration, f64) {
    let logits: Vec<_> = validation.values.rows().map(logit).collect();
    let calibration = Calibration::fit(&logits, validation);
    let probabilities: Vec<_> = logits.iter().map(|&logit| calibration.apply(logit)).collect();
    let threshold = threshold::youden(&probabilities, &validation.truth, &validation.weights);
    (calibration, threshold.unwrap_or(0.5))
}
