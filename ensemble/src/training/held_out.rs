//! What the test rows say about a trained network.

use serde::Serialize;

use super::comparison::{Methods, compare};
use super::examples::{Examples, Parts};
use crate::evaluation::FeatureFigures;
use crate::learned::{Fitted, Learned};
use crate::matrix::Matrix;
use crate::metrics::{Assessment, Figures, Judged};
use crate::scores::Scores;
use crate::stats::{choose, mean};

const WORST_ERRORS: usize = 15;

#[derive(Debug, Serialize)]
pub(crate) struct HeldOut {
    pub(crate) test: Assessment,
    pub(crate) features: Vec<FeatureFigures>,
    pub(crate) comparison: Methods<Figures>,
    #[serde(skip)]
    pub(crate) judged: Judged,
    #[serde(skip)]
    pub(crate) worst_errors: Vec<Mistake>,
}

#[derive(Debug)]
pub(crate) struct Mistake {
    pub(crate) id: String,
    pub(crate) excerpt: String,
    pub(crate) label: usize,
    pub(crate) verdict: usize,
    /// Of the positive label, or of the verdict where there are more than two.
    pub(crate) probability: f64,
    pub(crate) values: Vec<f64>,
}

impl HeldOut {
    pub(super) fn of(scores: &Scores, examples: &Examples, parts: &Parts, fitted: &Fitted) -> Self {
        let network = &fitted.network;
        let test = examples.sample(&parts.test);
        let probabilities: Vec<_> =
            test.values.rows().map(|row| network.probabilities(row)).collect();
        let judged = Judged::new(&probabilities, &test.truth, network.threshold());

        let mut features =
            FeatureFigures::of(&examples.features, &examples.labels, &test.values, &test.truth);
        for (feature, figures) in features.iter_mut().enumerate() {
            figures.contribution =
                Some(contribution(network, &test.values, &probabilities, feature));
        }

        let verdict = |row: usize| choose(&probabilities[row], network.threshold());
        let miss = |&row: &usize| -probabilities[row][test.truth[row]];
        let is_wrong = |&row: &usize| verdict(row) != test.truth[row];
        let mut wrong: Vec<_> = (0..probabilities.len()).filter(is_wrong).collect();
        wrong.sort_by(|a, b| miss(b).total_cmp(&miss(a)));
        let mistake = |row: usize| {
            let source = examples.rows[parts.test[row]];
            Mistake {
                id: scores.id(source).to_owned(),
                excerpt: scores.excerpt(source).to_owned(),
                label: test.truth[row],
                verdict: verdict(row),
                probability: probabilities[row][if test.labels == 2 { 1 } else { verdict(row) }],
                values: test.values.row(row).to_vec(),
            }
        };
        let stories: Vec<_> = parts.test.iter().map(|&example| examples.stories[example]).collect();
        Self {
            test: judged.assess(&examples.labels, &stories),
            features,
            comparison: compare(examples, parts, fitted),
            judged,
            worst_errors: wrong.into_iter().take(WORST_ERRORS).map(mistake).collect(),
        }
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
