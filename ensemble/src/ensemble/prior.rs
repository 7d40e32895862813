//! Probabilities for rows in which the positive label has another share than in training.
//!
//! By Bayes' rule, every row's log odds move by logit(prior) - logit(share in calibration).

use std::path::Path;

use serde_json::Value;

use super::{Ensemble, Origin, Rule};
use crate::error::{Error, Result, require};
use crate::stats::require_share;

impl Ensemble {
    /// The same ensemble, with probabilities for rows of which `prior` is the share that has the
    /// positive label. The [`threshold`](Self::threshold) moves with them, so no verdict changes.
    /// It must be a learned one of two labels.
    pub fn with_prior(&self, prior: f64) -> Result<Self> {
        require_share(prior)?;
        let (labels, mut moved) = (self.labels().len(), self.clone());
        require!(labels == 2, Fit, "--prior is for two labels, and this ensemble has {labels}");
        let Rule::Network(learned) = &mut moved.stored.rule else {
            return Err(Error::Fit(
                "a label-free ensemble keeps the prior that it was fitted with; leave out --prior, \
                 or run `ensemble train --label-free` with the new one"
                    .into(),
            ));
        };
        learned.positive_share.get_or_insert_with(|| self.unstored_share());
        learned.prior = Some(prior);
        moved.stored.format = super::file::FORMAT_WITH_PRIOR;
        Ok(moved)
    }

    /// For a file that names no share. Those that ship were calibrated on about a half.
    fn unstored_share(&self) -> f64 {
        let Origin::Folder(folder) = &self.origin else { return 0.5 };
        tested_share(folder, self.threshold()).unwrap_or_else(|| {
            tracing::warn!(
                "{} does not say what share of its rows were {}, so --prior starts from a half; \
                 train it again to store the share",
                folder.display(),
                self.labels()[1]
            );
            0.5
        })
    }
}

/// The split is stratified, so the test rows have the share of the others.
fn tested_share(folder: &Path, threshold: f64) -> Option<f64> {
    let metrics: Value =
        serde_json::from_slice(&std::fs::read(folder.join("metrics.json")).ok()?).ok()?;
    let test = &metrics["test"];
    let count = |cell: &str| test["confusion"][cell].as_f64();
    let share = (count("true_positives")? + count("false_negatives")?) / test["rows"].as_f64()?;
    (metrics["threshold"] == threshold && require_share(share).is_ok()).then_some(share)
}
