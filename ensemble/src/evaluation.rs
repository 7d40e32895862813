//! An ensemble's figures on labelled rows.

use std::collections::HashSet;

use serde::Serialize;

use crate::ensemble::{Ensemble, pretty_json};
use crate::error::{Result, require};
use crate::features::direction;
use crate::matrix::Matrix;
use crate::metrics::{Assessment, Ranked, chance_error};
use crate::predictions::{Guesses, Predictions, Trait};
use crate::scores::{Scores, namesake};
use crate::stats::{argmax, having, varies};
use crate::unseen::Seen;

/// The version of `metrics.json` and of an evaluation's JSON.
pub(crate) const FORMAT: u64 = 2;

/// How well an ensemble judged labelled rows. `Display` gives the figures as tables.
#[derive(Debug, Serialize)]
pub struct Evaluation {
    format: u64,
    pub(crate) labels: Vec<String>,
    pub(crate) threshold: Option<f64>,
    pub(crate) rows: Uncounted,
    pub(crate) test: Assessment,
    pub(crate) features: Vec<FeatureFigures>,
    pub(crate) errors_by: Vec<Trait>,
}

/// The rows that no figure counts.
#[derive(Debug, Serialize)]
pub(crate) struct Uncounted {
    #[serde(flatten)]
    left_out: LeftOut,
    #[serde(flatten)]
    pub(crate) seen: Seen,
}

/// The rows that can be neither learned from nor measured.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct LeftOut {
    pub(crate) unlabelled: usize,
    /// Labelled, but lacking a score.
    pub(crate) unscored: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct FeatureFigures {
    pub(crate) name: String,
    /// Among more than two labels, the one that `auc` sets against the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
    /// Of this feature alone, read in its fixed direction.
    pub(crate) auc: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) contribution: Option<f64>,
}

impl Ensemble {
    /// Judges the labelled rows and compares the verdicts with their labels. It leaves out those
    /// that a learned ensemble was fitted on, and their near-repeats, and refuses if none are left.
    pub fn evaluate(&self, scores: &Scores) -> Result<Evaluation> {
        let verdicts = self.judge_all(scores)?;
        let (labels, values) = (scores.truth(self.labels())?, scores.matrix(self.features())?);
        let judged = verdicts.zip(&labels).enumerate();
        let judged: Vec<_> = judged
            .filter_map(|(row, (verdict, label))| {
                Some((row, verdict.ok()?.probabilities, (*label)?))
            })
            .collect();
        require!(
            !judged.is_empty(),
            Scores,
            "no labelled row has the scores that the ensemble reads"
        );
        let left_out = LeftOut::announce(&labels, judged.len());
        let marks: Vec<_> =
            judged.iter().map(|&(row, ..)| scores.mark(row, values.row(row))).collect();
        let (stories, seen) = self.unseen_stories(scores, &marks)?;
        let unseen = judged.into_iter().zip(stories);
        let (rows, probabilities, truth, stories): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = unseen
            .filter_map(|((row, probabilities, label), story)| {
                Some((row, probabilities, label, story?))
            })
            .collect();

        let mut told = HashSet::new();
        let firsts = (0..rows.len()).filter(|&place| told.insert(stories[place]));
        let evidence = firsts.map(|place| (rows[place], probabilities[place][1]));
        scores.check_convention(self.labels(), evidence)?;
        if truth.iter().all(|&label| label == truth[0]) {
            let label = &self.labels()[truth[0]];
            tracing::warn!("every labelled row is {label}, so AUC and others are undefined");
        }
        let values = values.select(&rows);
        warn_of_chance(self.features(), self.labels(), &values, &truth);
        let features = FeatureFigures::of(self.features(), self.labels(), &values, &truth);
        let ours = Guesses::by_threshold(probabilities, self.binary_threshold());
        let predictions = Predictions::of_one_part(rows, truth, stories, values, ours);
        Ok(Evaluation {
            format: FORMAT,
            labels: self.labels().to_vec(),
            threshold: self.binary_threshold(),
            rows: Uncounted { left_out, seen },
            test: predictions.assess(&predictions.all(), self.labels()),
            features,
            errors_by: predictions.errors_by(scores),
        })
    }
}

impl Evaluation {
    /// How many labelled rows got no verdict.
    pub fn unscored(&self) -> usize {
        self.rows.left_out.unscored
    }

    /// The figures, under the same names as in `metrics.json`.
    pub fn to_json(&self) -> String {
        pretty_json(self)
    }
}

impl LeftOut {
    /// Counts them, given that `used` of the labelled rows have scores, and tells the user.
    pub(crate) fn announce(labels: &[Option<usize>], used: usize) -> Self {
        let (all, labelled) = (labels.len(), labels.iter().flatten().count());
        let (unlabelled, unscored) = (all - labelled, labelled - used);
        if unlabelled > 0 {
            tracing::info!("Left out for having no label: {unlabelled} of {all} rows.");
        }
        if unscored > 0 {
            tracing::warn!("left out for blank scores: {unscored} of {labelled} labelled rows");
        }
        Self { unlabelled, unscored }
    }
}

impl FeatureFigures {
    pub(crate) fn of(
        names: &[String],
        labels: &[String],
        values: &Matrix,
        truth: &[usize],
    ) -> Vec<Self> {
        let figures = names.iter().enumerate().map(|(feature, name)| {
            let (label, scores, truth) = directed(name, labels, values.column(feature), truth);
            let (label, auc) = (labels[label].clone(), Ranked::new(&scores, &truth).auc());
            let label = (labels.len() > 2).then_some(label);
            Self { name: name.clone(), label, auc, contribution: None }
        });
        figures.collect()
    }
}

/// The label that a feature speaks for: the positive one, or among more than two its namesake, or
/// else the one that it tells best from the rest. Then the rows in which the feature is not blank:
/// its values, signed so that high points to that label, and which rows have it.
fn directed(
    name: &str,
    labels: &[String],
    column: Vec<f64>,
    truth: &[usize],
) -> (usize, Vec<f64>, Vec<bool>) {
    let sign = direction(name);
    let filled = column.into_iter().zip(truth).filter(|(value, _)| !value.is_nan());
    let (scores, truth): (Vec<_>, Vec<_>) = filled.map(|(x, &label)| (sign * x, label)).unzip();
    let auc = |label| Ranked::new(&scores, &having(label, &truth)).auc().unwrap_or(0.0);
    let best = || argmax(&(0..labels.len()).map(auc).collect::<Vec<_>>());
    let label = if labels.len() == 2 { 1 } else { namesake(name, labels).unwrap_or_else(best) };
    (label, scores, having(label, &truth))
}

/// Warns of each feature whose AUC is not clearly above chance.
pub(crate) fn warn_of_chance(
    names: &[String],
    labels: &[String],
    values: &Matrix,
    truth: &[usize],
) {
    for (feature, name) in names.iter().enumerate() {
        let (_, scores, truth) = directed(name, labels, values.column(feature), truth);
        let Some(auc) = Ranked::new(&scores, &truth).auc() else { continue };
        let (rows, margin) = (truth.len(), 1.96 * chance_error(&truth));
        let finding = if !varies(&scores) {
            "is constant, and so no better than chance"
        } else if auc < 0.5 - margin {
            "is below chance: it points the wrong way"
        } else if margin >= 0.5 {
            "cannot be told from chance on so few rows"
        } else if auc <= 0.5 + margin {
            "is no better than chance"
        } else {
            continue;
        };
        tracing::warn!("`{name}` {finding} (AUC {auc:.3} on all {rows} labelled rows)");
    }
}
