//! What rows that were held out say about a trained network.

use serde::Serialize;

use super::baselines::Baselines;
use super::examples::Parts;
use crate::evaluation::FeatureFigures;
use crate::learned::{Fitted, Learned};
use crate::matrix::Matrix;
use crate::metrics::Assessment;
use crate::predictions::{Methods, Mistake, Predictions, Standing, Trait};
use crate::scores::Scores;
use crate::stats::mean;

/// Of the test rows, or of all folds together.
#[derive(Debug, Serialize)]
pub(crate) struct Tested {
    pub(crate) test: Assessment,
    pub(crate) comparison: Methods<Standing>,
    pub(crate) errors_by: Vec<Trait>,
    #[serde(skip)]
    pub(crate) mistakes: Vec<Mistake>,
    #[serde(skip)]
    pub(crate) predictions: Predictions,
}

impl Tested {
    pub(super) fn of(scores: &Scores, labels: &[String], predictions: Predictions) -> Self {
        let all = predictions.all();
        Self {
            test: predictions.assess(&all, labels),
            comparison: predictions.resampled(&all, 0).standings(),
            errors_by: predictions.errors_by(scores),
            mistakes: predictions.mistakes(scores),
            predictions,
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct HeldOut {
    #[serde(flatten)]
    pub(crate) tested: Tested,
    pub(crate) features: Vec<FeatureFigures>,
}

impl HeldOut {
    pub(super) fn of(
        scores: &Scores,
        baselines: &Baselines,
        parts: &Parts,
        fitted: &Fitted,
    ) -> Self {
        let examples = baselines.examples;
        let predictions = baselines.predict(&examples.values, parts, fitted);
        let Predictions { values, truth, ours, .. } = &predictions;
        let mut features = FeatureFigures::of(&examples.features, &examples.labels, values, truth);
        for (feature, figures) in features.iter_mut().enumerate() {
            figures.contribution =
                Some(contribution(&fitted.network, values, &ours.probabilities, feature));
        }
        Self { tested: Tested::of(scores, &examples.labels, predictions), features }
    }
}

/// The mean distance that the probability moves when the feature is held at its training mean.
/// With more than two labels, that is the probability that passes from some labels to others.
fn contribution(
    network: &Learned,
    values: &Matrix,
    probabilities: &[Vec<f64>],
    feature: usize,
) -> f64 {
    let moves = values.rows().zip(probabilities).map(|(row, before)| {
        let mut row = row.to_vec();
        row[feature] = network.scaler.means[feature];
        match (&network.probabilities(&row)[..], &before[..]) {
            ([_, after], [_, before]) => (after - before).abs(),
            (after, _) => after.iter().zip(before).map(|(a, b)| (a - b).abs() / 2.0).sum(),
        }
    });
    mean(&moves.collect::<Vec<_>>())
}
