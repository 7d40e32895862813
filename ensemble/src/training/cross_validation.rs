//! Each fold is judged by a scaler, network, calibration, threshold and baselines made from the others.

use serde::Serialize;

use super::baselines::Baselines;
use super::examples::Examples;
use super::folds::Division;
use super::held_out::Tested;
use crate::error::{Error, Result, require};
use crate::features::is_cue;
use crate::matrix::Matrix;
use crate::metrics::{Figures, Interval, Resampled};
use crate::predictions::{Method, Methods, Predictions, Standing, pick};
use crate::scores::Scores;
use crate::stats::deviation;

/// One fold, for [`train_refitting`](crate::train_refitting). Rows are those of the scores, from 0.
#[derive(Debug)]
#[non_exhaustive]
pub struct Round {
    /// The folds that are done.
    pub done: usize,
    /// All folds.
    pub count: usize,
    /// The only rows that the agents may be fitted on. Each needs scores from weights that were
    /// fitted without it, since the ensemble learns from those.
    pub fitted: Vec<usize>,
    /// These need scores too.
    pub tested: Vec<usize>,
}

pub(super) type Refit<'a, E> = &'a mut dyn FnMut(&Round) -> std::result::Result<Scores, E>;

#[derive(Debug, Serialize)]
pub(crate) struct CrossValidation {
    /// Of each figure, over the folds in which it is defined.
    pub(crate) mean: Methods<Standing>,
    pub(crate) deviation: Methods<Figures>,
    pub(crate) folds: Vec<Fold>,
    #[serde(flatten)]
    pub(crate) pooled: Tested,
}

#[derive(Debug, Serialize)]
pub(crate) struct Fold {
    pub(crate) name: String,
    pub(crate) rows: usize,
    pub(crate) rows_by_label: Vec<u64>,
    pub(crate) errors_by_label: Vec<u64>,
    pub(crate) fitted_rows: usize,
    pub(crate) repeats_withheld: usize,
    pub(crate) threshold: Option<f64>,
    /// Of the ensemble's AUC.
    pub(crate) auc_interval: Interval,
    #[serde(flatten)]
    pub(crate) methods: Methods<Standing>,
    /// For a fold with just one of two labels, which has no AUC of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) auc_against_other_folds: Option<Methods<Option<f64>>>,
}

impl CrossValidation {
    /// There is at least one division.
    pub(super) fn of<E: From<Error>>(
        scores: &Scores,
        baselines: &Baselines,
        divisions: Vec<Division>,
        mut refit: Option<Refit<E>>,
    ) -> std::result::Result<Self, E> {
        let (examples, count) = (baselines.examples, divisions.len());
        let (mut parts, mut folds, mut resampled) = (Vec::new(), Vec::new(), Vec::new());
        for (done, division) in divisions.into_iter().enumerate() {
            let split = &division.parts;
            let mut fitted = pick(&examples.rows, &split.fitted().concat());
            fitted.sort_unstable();
            let round = Round { done, count, fitted, tested: pick(&examples.rows, &split.test) };
            let values = match &mut refit {
                Some(refit) => refitted(examples, &round, &refit(&round)?)?,
                None => examples.values.clone(),
            };
            let fitted = examples.fit(&values, &examples.features, split)?;
            let own = baselines.predict(&values, split, &fitted);
            let all = own.all();
            let methods = own.resampled(&all, 1 + done as u64);
            folds.push(Fold {
                name: division.name,
                rows: all.len(),
                rows_by_label: own.count(&all),
                errors_by_label: own.count(all.iter().filter(|&&place| own.is_wrong(place))),
                fitted_rows: round.fitted.len(),
                repeats_withheld: division.repeats,
                threshold: fitted.network.threshold(),
                auc_interval: own.assess(&all, &examples.labels).intervals.auc,
                methods: methods.standings(),
                auc_against_other_folds: None,
            });
            parts.push(own);
            resampled.push(methods);
        }
        let first = parts.remove(0);
        let pooled = parts.into_iter().fold(first, Predictions::append);
        for (number, fold) in folds.iter_mut().enumerate() {
            fold.auc_against_other_folds = against_others(&pooled, number, &fold.rows_by_label);
        }
        // A baseline that failed in any fold has no mean.
        let of_each = pooled
            .each(|method, _| Vec::from_iter(resampled.iter().filter_map(|it| it.get(method))));
        let spread = |_: &Method, folds: &Vec<&Resampled>| {
            let found: Vec<_> = folds.iter().map(|fold| fold.found.clone()).collect();
            Figures::across(&found, |values| (values.len() > 1).then(|| deviation(&values)))
        };
        Ok(Self {
            mean: of_each.map(|_, folds| Resampled::mean(folds)).standings(),
            deviation: of_each.map(spread),
            folds,
            pooled: Tested::of(scores, &examples.labels, pooled),
        })
    }
}

/// The examples' values, with the agents' taken from `anew`.
fn refitted(examples: &Examples, round: &Round, anew: &Scores) -> Result<Matrix> {
    let agents: Vec<_> = examples.features.iter().filter(|it| !is_cue(it)).cloned().collect();
    require!(!agents.is_empty(), Fit, "the ensemble reads no agents, so there are none to refit");
    let scored = anew.matrix(&agents)?;
    let is_scored = |&row: &usize| row < anew.len() && !scored.row(row).iter().any(|x| x.is_nan());
    require!(
        anew.len() > examples.rows[examples.rows.len() - 1]
            && round.fitted.iter().chain(&round.tested).all(is_scored),
        Scores,
        "some rows of a fold got no scores from the agents that were fitted for it"
    );
    // The agents come before the cues.
    let rows = examples.rows.iter().zip(examples.values.rows());
    let cells = rows.flat_map(|(&row, old)| scored.row(row).iter().chain(&old[agents.len()..]));
    Ok(Matrix::new(examples.features.len(), cells.copied()))
}

/// Each method's AUC on a fold's rows and all rows of the label that it lacks.
fn against_others(all: &Predictions, fold: usize, sizes: &[u64]) -> Option<Methods<Option<f64>>> {
    let lacking = sizes.iter().position(|&rows| rows == 0).filter(|_| sizes.len() == 2)?;
    let mut places = all.all();
    places.retain(|&place| all.folds[place] == fold || all.truth[place] == lacking);
    Some(all.each(|method, guesses| {
        all.judged(guesses, &places).figures().auc.filter(|_| method.has_probabilities())
    }))
}
