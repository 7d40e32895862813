//! Verdicts without labels: each feature's direction is fixed in advance, the rows supply its scale,
//! and the expected share of positives sets the threshold. More than two labels need an agent each.

mod highest;
mod sum;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::features::{FeatureSet, direction, is_cue, needs_word_lists};
use crate::matrix::Matrix;
use crate::scores::{Scores, group_key};
use crate::stats::require_share;
pub(crate) use highest::{HighestZ, fit_highest};
use sum::Sum;

const FEWEST_ROWS: usize = 5;
/// Quartiles of fewer rows are too rough to prefer to the statistics of all rows.
pub(crate) const STEADY_ROWS: usize = 20;

/// How to fit label-free statistics.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LabelFreeSettings {
    /// The columns to sum. The default is the agents, or the cues where no model ran.
    pub features: Option<FeatureSet>,
    /// The expected share of the positive label, which two labels cannot do without. Among K more,
    /// 1 / K says that they are equally common; with none, no row is compared with another.
    pub prior: Option<f64>,
    /// A column, such as the language, whose every value gets statistics of its own.
    pub per: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LabelFree {
    prior: f64,
    pub(crate) per: Option<String>,
    all_rows: Sums,
    groups: BTreeMap<String, Sums>,
}

/// Dropping a blank cue from the sum would count it as average. So a row without word lists is
/// judged by a sum of its own, against the other rows' sums of the same features.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Sums {
    whole: Option<Sum>,
    without_word_lists: Option<Sum>,
}

/// The features and their statistics.
pub(crate) fn fit_sum(
    scores: &Scores,
    positive: &str,
    LabelFreeSettings { features: set, prior, per }: &LabelFreeSettings,
) -> Result<(Vec<String>, LabelFree)> {
    let prior = prior.ok_or_else(|| {
        Error::Fit(format!(
            "the label-free sum flags a fixed share of the rows, so it must be told that share; \
             give the one that you expect to be {positive}, as in --prior 0.1, or apply saved \
             statistics with --ensemble DIR"
        ))
    })?;
    require_share(prior)?;
    let features = scores.feature_names(*set)?;
    let has_word_lists = features.iter().any(|feature| needs_word_lists(feature));
    let has_agents = features.iter().any(|feature| !is_cue(feature));
    require!(
        set.is_some() || has_agents || has_word_lists || !scores.has_other_labels(),
        Fit,
        "these scores hold only cues, which point to unreliable news and need not suit this panel's \
         labels; extract the scores with a model, or insist with --features cues"
    );
    let values = scores.matrix(&features)?;
    let mut statistics = LabelFree::fit(&values, &features, prior)?;
    statistics.per = per.as_deref().map(group_key);
    statistics.groups = fit_groups(scores, &values, per.as_deref(), |rows| {
        Some(Sums::fit(rows, &features, prior, STEADY_ROWS))
            .filter(|sums| sums.iter().next().is_some())
    })?;
    Ok((features, statistics))
}

/// The statistics of each value of the `per` column that has rows enough for them.
fn fit_groups<T>(
    scores: &Scores,
    values: &Matrix,
    per: Option<&str>,
    fit: impl Fn(&Matrix) -> Option<T>,
) -> Result<BTreeMap<String, T>> {
    let Some(column) = scores.column(per)? else { return Ok(BTreeMap::new()) };
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for row in 0..scores.len() {
        members.entry(group_key(column.get(row))).or_default().push(row);
    }
    let groups = members.into_iter();
    let groups: BTreeMap<_, _> =
        groups.filter_map(|(group, rows)| Some((group, fit(&values.select(&rows))?))).collect();
    if groups.is_empty() {
        tracing::warn!("no value of the --per column has {STEADY_ROWS} rows of scores");
    }
    Ok(groups)
}

/// Says why no statistics could be fitted to these rows.
fn unfit(values: &Matrix) -> Error {
    let scored = values.rows().filter(|row| row.iter().any(|x| !x.is_nan())).count();
    Error::Fit(if scored < FEWEST_ROWS {
        format!(
            "the label-free mode compares rows with each other and needs at least {FEWEST_ROWS} \
             with scores, not {scored}; save the statistics of a larger set with `ensemble train \
             --label-free`, and apply them with --ensemble"
        )
    } else {
        "the scores are constant, or too few rows have all of them, so no row stands out".to_owned()
    })
}

/// The note for a row whose value in the `per` column has no statistics of its own.
fn group_note(per: Option<&String>, has_own: bool) -> Option<String> {
    let column = per.filter(|_| !has_own)?;
    Some(format!("judged against all rows: too few rows share its {column}"))
}

impl LabelFree {
    /// The prior is in the sum's cut, where the probability is one half.
    pub(crate) const THRESHOLD: f64 = 0.5;

    pub(crate) fn fit(values: &Matrix, features: &[String], prior: f64) -> Result<Self> {
        let all_rows = Sums::fit(values, features, prior, FEWEST_ROWS);
        if all_rows.iter().next().is_none() {
            return Err(unfit(values));
        }
        Ok(Self { prior, per: None, all_rows, groups: BTreeMap::new() })
    }

    pub(crate) fn is_sound(&self, features: usize) -> bool {
        let mut sums = self.groups.values().chain([&self.all_rows]).flat_map(Sums::iter);
        sums.all(|sum| sum.is_sound(features))
    }

    /// The probability, and a note of what it had to do without.
    pub(crate) fn judge(&self, row: &[f64], group: Option<&str>) -> Result<(f64, Option<String>)> {
        let own = group.and_then(|group| self.groups.get(&group_key(group))?.judge(row));
        let (probability, lists_note) =
            own.or_else(|| self.all_rows.judge(row)).ok_or_else(|| {
                Error::Unscored(
                    "no word lists for its language, and no other feature varies".to_owned(),
                )
            })?;
        let group_note = group_note(self.per.as_ref(), own.is_some());
        let notes: Vec<_> = lists_note.into_iter().chain(group_note.as_deref()).collect();
        Ok((probability, (!notes.is_empty()).then(|| notes.join("; "))))
    }
}

impl Sums {
    fn fit(values: &Matrix, features: &[String], prior: f64, fewest_rows: usize) -> Self {
        let fit = |is_used: fn(&str) -> bool| {
            let directions = features.iter().map(|name| is_used(name).then(|| direction(name)));
            Sum::fit(values, &directions.collect::<Vec<_>>(), prior, fewest_rows)
        };
        let uses_lists = features.iter().any(|feature| needs_word_lists(feature));
        Self {
            whole: fit(|_| true),
            without_word_lists: uses_lists.then(|| fit(|name| !needs_word_lists(name))).flatten(),
        }
    }

    fn iter(&self) -> impl Iterator<Item = &Sum> {
        self.whole.iter().chain(&self.without_word_lists)
    }

    fn judge(&self, row: &[f64]) -> Option<(f64, Option<&'static str>)> {
        if let Some(probability) = self.whole.as_ref().and_then(|sum| sum.probability(row)) {
            return Some((probability, None));
        }
        let probability = self.without_word_lists.as_ref()?.probability(row)?;
        Some((probability, Some("judged without the cues that need word lists for its language")))
    }
}
