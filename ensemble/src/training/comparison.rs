//! The network beside simpler methods, on one split and across folds.

use serde::Serialize;

use super::examples::{Examples, Parts};
use crate::error::Result;
use crate::label_free::LabelFree;
use crate::learned::{Learned, linear_model};
use crate::metrics::{Figures, Ranked};
use crate::stats::{deviation, mean};

pub(crate) const METHOD_NAMES: [&str; 3] = ["network", "linear model", "label-free sum"];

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

/// Every method's figures on the test rows, having been fitted without them. The label-free sum is
/// told the share of positives, and nothing else about the labels.
pub(super) fn compare(examples: &Examples, parts: &Parts, network: &Learned) -> Methods<Figures> {
    let [training, validation, test] =
        [&parts.training, &parts.validation, &parts.test].map(|part| examples.sample(part));
    let figures = |probabilities: &[f64], threshold| {
        Ranked::new(probabilities, &test.truth).figures(threshold)
    };
    let by_network: Vec<_> = test.values.rows().map(|row| network.probability(row)).collect();
    let (by_linear, linear_threshold) = linear_model(&training, &validation, &test.values);
    let prior = training.truth.iter().filter(|&&t| t).count() as f64 / training.truth.len() as f64;
    let by_sum = LabelFree::fit(&training.values, &examples.features, prior).and_then(|sum| {
        test.values.rows().map(|row| Ok(sum.judge(row, None)?.0)).collect::<Result<Vec<_>>>()
    });
    Methods {
        network: figures(&by_network, network.threshold),
        linear: figures(&by_linear, linear_threshold),
        // Where the sum cannot be fitted it judges no row, and so has no figures.
        label_free: figures(&by_sum.unwrap_or_default(), LabelFree::THRESHOLD),
    }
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
        let (network, _) = super::fit(examples, &parts)?;
        Ok(Fold { rows: parts.test.len(), figures: compare(examples, &parts, &network) })
    };
    let folds = examples.folds(count)?.map(run).collect::<Result<Vec<_>>>()?;
    let across = |summary: fn(&[f64]) -> f64| {
        Methods::from_fn(|method| {
            let runs: Vec<_> =
                folds.iter().map(|fold| fold.figures.list()[method].clone()).collect();
            Figures::across(&runs, |values| (!values.is_empty()).then(|| summary(&values)))
        })
    };
    Ok(CrossValidation { mean: across(mean), deviation: across(deviation), folds })
}
