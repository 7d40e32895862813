//! One run of training: split the labelled rows, fit, and measure on the rows held out.

mod baselines;
mod cross_validation;
mod examples;
mod exposure;
mod fitting;
mod folds;
mod grouping;
mod held_out;
mod split;

use std::cell::LazyCell;

use serde::Serialize;

use crate::ensemble::{Ensemble, Origin, Rule};
use crate::error::{Error, Result};
use crate::evaluation::{FORMAT, LeftOut, warn_of_chance};
use crate::identity::Identity;
use crate::learned::{Fitted, History, ThresholdRule, TrainSettings};
use crate::provenance::Provenance;
use crate::scores::{SPLIT_COLUMNS, SPLIT_FILE, Scores};
use baselines::Baselines;
pub use cross_validation::Round;
pub(crate) use cross_validation::{CrossValidation, Fold};
use examples::{Examples, Parts};
pub(crate) use exposure::Exposure;
pub use grouping::Role;
pub(crate) use held_out::{HeldOut, Tested};

/// A trained ensemble and all that was measured on the way. `Display` gives the figures as tables.
#[derive(Debug)]
pub struct Training {
    ensemble: Ensemble,
    parts: Vec<Option<&'static str>>,
    pub(crate) record: Record,
    pub(crate) provenance: Provenance,
}

/// The contents of `metrics.json`.
#[derive(Debug, Serialize)]
pub(crate) struct Record {
    format: u64,
    pub(crate) labels: Vec<String>,
    pub(crate) threshold: Option<f64>,
    pub(crate) rows: RowCounts,
    #[serde(flatten)]
    pub(crate) held_out: Option<HeldOut>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cross_validation: Option<CrossValidation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) probes: Option<Exposure>,
    pub(crate) identity: Identity,
    pub(crate) settings: TrainSettings,
    pub(crate) history: History,
}

#[derive(Debug, Serialize)]
pub(crate) struct RowCounts {
    pub(crate) training: usize,
    pub(crate) validation: usize,
    pub(crate) test: usize,
    #[serde(flatten)]
    left_out: LeftOut,
}

impl Record {
    /// The test rows and the folds, as far as there are any, each with a word for its rows.
    pub(crate) fn tested(&self) -> impl Iterator<Item = (&'static str, &Tested)> {
        let test = self.held_out.iter().map(|it| ("test", &it.tested));
        test.chain(self.cross_validation.iter().map(|it| ("out-of-fold", &it.pooled)))
    }

    /// What a fold is called.
    pub(crate) fn fold_word(&self) -> &str {
        self.settings.group.as_deref().filter(|_| self.settings.leave_one_out).unwrap_or("fold")
    }
}

/// Learns an ensemble from the labelled rows. The same scores and settings give the same result.
pub fn train(scores: &Scores, settings: &TrainSettings) -> Result<Training> {
    run::<Error>(scores, settings, None)
}

/// As [`train`], for agents that are themselves fitted to these labels. In each fold of the
/// cross-validation, `refit` fits them anew and gives their scores, row for row.
pub fn train_refitting<E: From<Error>>(
    scores: &Scores,
    settings: &TrainSettings,
    mut refit: impl FnMut(&Round) -> std::result::Result<Scores, E>,
) -> std::result::Result<Training, E> {
    run(scores, settings, Some(&mut refit))
}

fn run<E: From<Error>>(
    scores: &Scores,
    settings: &TrainSettings,
    refit: Option<cross_validation::Refit<E>>,
) -> std::result::Result<Training, E> {
    settings.check()?;
    let test_share = if settings.leave_one_out { 0.0 } else { settings.test_share };
    let settings = &TrainSettings { test_share, ..settings.clone() };
    let examples = Examples::gather(scores, settings)?;
    let (split, folds) = (examples.split()?, examples.folds()?);
    let fitted = examples.fit(&examples.values, &examples.features, &split)?;
    warn_of_few_negatives(&examples, &split);
    warn_of_chance(&examples.features, &examples.labels, &examples.values, &examples.truth);
    let probes = Exposure::of(scores, &examples, refit.is_some());
    let baselines = LazyCell::new(|| Baselines::new(scores, &examples));
    let held_out =
        (!split.test.is_empty()).then(|| HeldOut::of(scores, &baselines, &split, &fitted));
    let cross_validation =
        (!folds.is_empty()).then(|| CrossValidation::of(scores, &baselines, folds, refit));
    let cross_validation = cross_validation.transpose()?;
    drop(baselines);

    let mut parts = vec![None; scores.len()];
    let seen = split.fitted().concat();
    let named =
        [("training", split.training), ("validation", split.validation), ("test", split.test)];
    let [training, validation, test] = named.map(|(name, part)| {
        part.iter().for_each(|&example| parts[examples.rows[example]] = Some(name));
        part.len()
    });
    let Fitted { network, history, .. } = fitted;
    let seen_rows: Vec<_> = seen.iter().map(|&example| examples.rows[example]).collect();
    let mut ensemble =
        Ensemble::new(scores, &seen_rows, examples.features, Rule::Network(network))?;
    ensemble.origin = Origin::Training(seen.iter().map(|&it| examples.marks[it].clone()).collect());
    let record = Record {
        format: FORMAT,
        labels: ensemble.labels().to_vec(),
        threshold: ensemble.binary_threshold(),
        rows: RowCounts { training, validation, test, left_out: examples.left_out },
        held_out,
        cross_validation,
        probes,
        identity: ensemble.identity().clone(),
        settings: settings.clone(),
        history,
    };
    Ok(Training { ensemble, parts, record, provenance: Provenance::default() })
}

/// A threshold just above n negative rows still flags about one in n + 1 of later ones.
fn warn_of_few_negatives(examples: &Examples, parts: &Parts) {
    let Some(ThresholdRule::FalsePositiveRate(rate)) = examples.settings.threshold else { return };
    let negatives =
        examples.threshold_part(parts).iter().filter(|&&row| examples.truth[row] == 0).count();
    if rate * (negatives as f64) < 1.0 {
        tracing::warn!(
            "{negatives} {} validation rows cannot show a false-positive rate as low as {rate}: \
             expect up to about 1 in {}; add rows, or raise --validation-share",
            examples.labels[0],
            negatives + 1
        );
    }
}

impl Training {
    /// Where in an ensemble's folder [`Ensemble::evaluate`] looks for the
    /// [`split_table`](Self::split_table), as CSV.
    pub const SPLIT_FILE: &str = SPLIT_FILE;

    /// Has its [`documents`](Self::documents) say how it was made.
    pub fn with_provenance(self, provenance: Provenance) -> Self {
        Self { provenance, ..self }
    }

    /// The trained ensemble.
    pub fn ensemble(&self) -> &Ensemble {
        &self.ensemble
    }

    /// `training`, `validation` or `test` for a row of the scores; `None` if it was left out.
    pub fn part(&self, row: usize) -> Option<&'static str> {
        self.parts.get(row).copied().flatten()
    }

    /// A header, then for each row of the scores that it was trained on: its part, and what it is
    /// known by when it comes again.
    pub fn split_table(&self, scores: &Scores) -> Result<impl Iterator<Item = [String; 5]>> {
        let values = scores.matrix(self.ensemble.features())?;
        let rows = (0..scores.len()).map(move |row| {
            let part = self.part(row);
            let values = if part.is_some() { values.row(row) } else { &[] };
            scores.mark(row, values).into_cells(part.unwrap_or_default())
        });
        Ok([SPLIT_COLUMNS.map(String::from)].into_iter().chain(rows))
    }
}
