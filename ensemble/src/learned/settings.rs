//! The choices that training leaves to the user.

use serde::Serialize;

use super::threshold::ThresholdRule;
use crate::error::{Result, require};
use crate::features::FeatureSet;

/// How to train. The columns named here must be among those that the scores were read with.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TrainSettings {
    /// The columns to learn from. The default is the agents, or the cues where no model ran.
    pub features: Option<FeatureSet>,
    /// The most passes over the training rows.
    pub epochs: usize,
    /// Adam's learning rate.
    pub learning_rate: f64,
    /// How many epochs without a lower validation loss end training.
    pub patience: usize,
    /// Rows in each step. The default is a 32nd of the training rows, and at least 16.
    pub batch_size: Option<usize>,
    /// Fixes the split, the starting weights and the order of the rows.
    pub seed: u64,
    /// The share of the rows held out for the figures. With 0 there are none.
    pub test_share: f64,
    /// The share of the other rows that stops training, calibrates and sets the threshold.
    pub validation_share: f64,
    /// A column, such as the outlet, none of whose values may straddle two parts of the split.
    pub group: Option<String>,
    /// A column, such as the corpus, each of whose values gets the same weight in fitting.
    pub balance: Option<String>,
    /// Also cross-validate, in this many folds.
    pub folds: Option<usize>,
    /// Cross-validate with each value of `group` as a fold. No further rows are held out.
    pub leave_one_out: bool,
    /// With `leave_one_out`, a column that says `train` for rows that are only learned from, and
    /// `test` for rows that are only measured.
    pub role: Option<String>,
    /// How the threshold between two labels is set. The default is Youden's J.
    pub threshold: Option<ThresholdRule>,
    /// A column and a value. Of the negative rows, only those that have it set the threshold.
    pub threshold_on: Option<(String, String)>,
}

impl Default for TrainSettings {
    fn default() -> Self {
        Self {
            features: None,
            epochs: 200,
            learning_rate: 0.005,
            patience: 20,
            batch_size: None,
            seed: 42,
            test_share: 0.2,
            validation_share: 0.2,
            group: None,
            balance: None,
            folds: None,
            leave_one_out: false,
            role: None,
            threshold: None,
            threshold_on: None,
        }
    }
}

impl TrainSettings {
    /// The names of the columns that these settings read.
    pub fn columns(&self) -> Vec<String> {
        self.clone().columns_mut().map(|name| name.clone()).collect()
    }

    /// The same, to rename them.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let named = [&mut self.group, &mut self.role, &mut self.balance].into_iter().flatten();
        named.chain(self.threshold_on.as_mut().map(|(column, _)| column))
    }

    /// Refuses settings that no rows could make right.
    pub fn check(&self) -> Result<()> {
        let Self { learning_rate: rate, test_share: test, validation_share: validation, .. } =
            *self;
        for (flag, value, least) in [
            ("epochs", Some(self.epochs), 1),
            ("patience", Some(self.patience), 1),
            ("batch-size", self.batch_size, 1),
            ("folds", self.folds, 2),
        ] {
            require!(value.is_none_or(|n| n >= least), Fit, "--{flag} must be at least {least}");
        }
        require!(
            !self.leave_one_out || (self.group.is_some() && self.folds.is_none()),
            Fit,
            "--leave-one-out takes --group, and no --folds"
        );
        require!(
            self.leave_one_out || self.role.is_none(),
            Fit,
            "--role takes groups that are left out one by one"
        );
        require!(
            rate > 0.0 && rate <= 10.0,
            Fit,
            "--learning-rate must be above 0 and at most 10, not {rate}"
        );
        require!(
            (0.0..1.0).contains(&test),
            Fit,
            "--test-share must be at least 0 and below 1, not {test}"
        );
        require!(
            validation > 0.0 && validation < 1.0,
            Fit,
            "--validation-share must be above 0 and below 1, not {validation}"
        );
        if let Some(ThresholdRule::FalsePositiveRate(rate)) = self.threshold {
            require!(
                (0.0..1.0).contains(&rate),
                Fit,
                "the rate in --threshold must be at least 0 and below 1, not {rate}; 5% is fpr=0.05"
            );
        }
        Ok(())
    }
}
