//! One run of training: split the labelled rows, fit, and measure on the rows held out.

mod comparison;
mod examples;
mod held_out;
mod split;

use serde::Serialize;

use crate::ensemble::{Ensemble, Origin, Rule};
use crate::error::Result;
use crate::evaluation::{FORMAT, LeftOut, warn_of_chance};
use crate::identity::Identity;
use crate::learned::{Agents, Fitted, History, Learned, ThresholdRule, TrainSettings};
use crate::scores::{SPLIT_COLUMNS, SPLIT_FILE, Scores};
use comparison::cross_validate;
pub(crate) use comparison::{CrossValidation, METHOD_NAMES, Methods};
use examples::{Examples, Parts};
pub(crate) use held_out::HeldOut;

/// A trained ensemble and all that was measured on the way. `Display` gives the figures as tables.
#[derive(Debug)]
pub struct Training {
    ensemble: Ensemble,
    parts: Vec<Option<&'static str>>,
    pub(crate) record: Record,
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

/// Learns an ensemble from the labelled rows. The same scores and settings give the same result.
pub fn train(scores: &Scores, settings: &TrainSettings) -> Result<Training> {
    settings.check()?;
    let examples = Examples::gather(scores, settings)?;
    let split = examples.split()?;
    let fitted = fit(&examples, &split)?;
    warn_of_few_negatives(&examples, &split);
    warn_of_chance(&examples.features, &examples.labels, &examples.values, &examples.truth);
    let held_out =
        (!split.test.is_empty()).then(|| HeldOut::of(scores, &examples, &split, &fitted));
    let cross_validation =
        settings.folds.map(|count| cross_validate(&examples, count)).transpose()?;

    let mut parts = vec![None; scores.len()];
    let seen = [&split.training[..], &split.validation].concat();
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
        identity: ensemble.identity().clone(),
        settings: settings.clone(),
        history,
    };
    Ok(Training { ensemble, parts, record })
}

fn fit(examples: &Examples, parts: &Parts) -> Result<Fitted> {
    let [training, validation] = [&parts.training, &parts.validation].map(|p| examples.sample(p));
    let agents = Agents::guess(&examples.labels, &examples.features);
    Learned::fit(&training, &validation, &agents, examples.settings)
}

/// A threshold just above n negative rows still flags about one in n + 1 of later ones.
fn warn_of_few_negatives(examples: &Examples, parts: &Parts) {
    let Some(ThresholdRule::FalsePositiveRate(rate)) = examples.settings.threshold else { return };
    let negatives = parts.validation.iter().filter(|&&row| examples.truth[row] == 0).count();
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
