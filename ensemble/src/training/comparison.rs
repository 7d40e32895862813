//! The network beside simpler methods, on one split and across folds.

use serde::Serialize;

use super::examples::{Examples, Parts};
use crate::error::Result;
use crate::label_free::{HighestZ, LabelFree};
use crate::learned::{Fitted, Learned, Sample};
use crate::metrics::{Figures, Judged};
use crate::scores::namesakes;
use crate::stats::{both_labels, deviation, mean};

pub(crate) const METHOD_NAMES: [&str; 3] = ["network", "linear model", "label-free"];

/// One result for each method.
#[derive(Debug, Serialize)]
pub(crate) struct Methods<T> {
    network: T,
    linear: T,
    label_free: T,
}

impl<T> Methods<T> {
    /// In the order of [`METHOD_NAMES`].
    pub(crate) fn list(&self) -> [&T; 3] {
        [&self.network, &self.linear, &self.label_free]
    }

    fn from_fn(result: impl FnMut(usize) -> T) -> Self {
        let [network, linear, label_free] = std::array::from_fn(result);
        Self { network, linear, label_free }
    }
}

/// Every method's figures on the test rows, having been fitted without them.
pub(super) fn compare(examples: &Examples, parts: &Parts, fitted: &Fitted) -> Methods<Figures> {
    let [training, test] = [&parts.training, &parts.test].map(|part| examples.sample(part));
    let threshold = (test.labels == 2).then_some(LabelFree::THRESHOLD);
    let unlabelled = label_free(examples, &training, &test);
    Methods {
        network: judge(&fitted.network, &test).figures(),
        linear: judge(&fitted.linear, &test).figures(),
        // Where it cannot be fitted it judges no row, and so has no figures.
        label_free: unlabelled
            .map(|rows| Judged::new(&rows, &test.truth, threshold).figures())
            .unwrap_or_default(),
    }
}

fn judge(model: &Learned, test: &Sample) -> Judged {
    let rows: Vec<_> = test.values.rows().map(|row| model.probabilities(row)).collect();
    Judged::new(&rows, &test.truth, model.threshold())
}

/// The test rows' probabilities. The sum is told the share of positives, and nothing else about
/// the labels.
fn label_free(examples: &Examples, training: &Sample, test: &Sample) -> Option<Vec<Vec<f64>>> {
    if training.labels > 2 {
        let agents = namesakes(&examples.labels, &examples.features)?;
        let rule = HighestZ::fit(&training.values.keep_columns(&agents)).ok()?;
        return Some(
            test.values.keep_columns(&agents).rows().map(|r| rule.judge(r, None).0).collect(),
        );
    }
    let prior = training.truth.iter().sum::<usize>() as f64 / training.truth.len() as f64;
    let sum = LabelFree::fit(&training.values, &examples.features, prior).ok()?;
    test.values.rows().map(|row| Some(both_labels(sum.judge(row, None).ok()?.0))).collect()
}

#[derive(Debug, Serialize)]
pub(crate) struct CrossValidation {
    pub(crate) mean: Methods<Figures>,
    pub(crate) deviation: Methods<Figures>,
    pub(crate) folds: Vec<Fold>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Fold {
    rows: usize,
    #[serde(flatten)]
    figures: Methods<Figures>,
}

/// Each fold is judged by a scaler, network, calibration and threshold made from the others.
pub(super) fn cross_validate(examples: &Examples, count: usize) -> Result<CrossValidation> {
    let run = |parts: Result<Parts>| {
        let parts = parts?;
        let fitted = super::fit(examples, &parts)?;
        Ok(Fold { rows: parts.test.len(), figures: compare(examples, &parts, &fitted) })
    };
    let folds = examples.folds(count)?.map(run).collect::<Result<Vec<_>>>()?;
    let across = |summary: fn(&[f64]) -> f64, fewest: usize| {
        Methods::from_fn(|method| {
            let runs: Vec<_> =
                folds.iter().map(|fold| fold.figures.list()[method].clone()).collect();
            Figures::across(&runs, |values| (values.len() >= fewest).then(|| summary(&values)))
        })
    };
    Ok(CrossValidation { mean: across(mean, 1), deviation: across(deviation, 2), folds })
}
