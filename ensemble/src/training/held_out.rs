//! What the test rows say about a trained network.

use serde::Serialize;

use super::comparison::{Methods, compare};
use super::examples::{Examples, Parts};
use crate::evaluation::FeatureFigures;
use crate::learned::Learned;
use crate::matrix::Matrix;
use crate::metrics::{Assessment, Figures, Ranked};
use crate::scores::Scores;
use crate::stats::mean;

const WORST_ERRORS: usize = 15;

#[derive(Debug, Serialize)]
pub(crate) struct HeldOut {
    pub(crate) test: Assessment,
    pub(crate) features: Vec<FeatureFigures>,
    pub(crate) comparison: Methods<Figures>,
    #[serde(skip)]
    pub(crate) ranked: Ranked,
    #[serde(skip)]
    pub(crate) worst_errors: Vec<Mistake>,
}

#[derive(Debug)]
pub(crate) struct Mistake {
    pub(crate) id: String,
    pub(crate) excerpt: String,
    pub(crate) is_positive: bool,
    pub(crate) probability: f64,
    pub(crate) values: Vec<f64>,
}

impl HeldOut {
    pub(super) fn of(
        scores: &Scores,
        examples: &Examples,
        parts: &Parts,
        network: &Learned,
    ) -> Self {
        let test = examples.sample(&parts.test);
        let probabilities: Vec<_> =
            test.values.rows().map(|row| network.probability(row)).collect();
        let ranked = Ranked::new(&probabilities, &test.truth);

        let mut features = FeatureFigures::of(&examples.features, &test.values, &test.truth);
        for (feature, figures) in features.iter_mut().enumerate() {
            figures.contribution =
                Some(contribution(network, &test.values, &probabilities, feature));
        }

        let miss = |&row: &usize| (probabilities[row] - f64::from(test.truth[row])).abs();
        let is_wrong = |&row: &usize| (probabilities[row] >= network.threshold) != test.truth[row];
        let mut wrong: Vec<_> = (0..probabilities.len()).filter(is_wrong).collect();
        wrong.sort_by(|a, b| miss(b).total_cmp(&miss(a)));
        let mistake = |row: usize| {
            let source = examples.rows[parts.test[row]];
            Mistake {
                id: scores.id(source).to_owned(),
                excerpt: scores.excerpt(source).to_owned(),
                is_positive: test.truth[row],
                probability: probabilities[row],
                values: test.values.row(row).to_vec(),
            }
        };
        Self {
            test: Assessment::of(&ranked, network.threshold),
            features,
            comparison: compare(examples, parts, network),
            ranked,
            worst_errors: wrong.into_iter().take(WORST_ERRORS).map(mistake).collect(),
        }
    }
}

/// The mean distance that the probability moves when the feature is held at its training mean.
fn contribution(network: &Learned, values: &Matrix, probabilities: &[f64], feature: usize) -> f64 {
    let moves = values.rows().zip(probabilities).map(|(row, probability)| {
        let mut row = row.to_vec();
        row[feature] = network.scaler.means[feature];
        (network.probability(&row) - probability).abs()
    });
    mean(&moves.collect::<Vec<_>>())
}
