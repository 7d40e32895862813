//! The rows that can be learned from, and their division into parts.

use std::collections::HashMap;

use super::TrainSettings;
use super::split::Splitter;
use crate::error::{Error, Result, require};
use crate::evaluation::LeftOut;
use crate::learned::Sample;
use crate::matrix::Matrix;
use crate::scores::{Mark, Scores, Stories, group_key};

/// Three to train on, one to validate and one to test.
const FEWEST_OF_A_LABEL: usize = 5;
/// Among many labels some are rare, and one row for each part has to do.
const FEWEST_AMONG_MANY: usize = 3;
const STEADY_ROWS: usize = 50;

/// The labelled rows that have every feature. Parts and folds are lists of positions in here.
pub(super) struct Examples<'a> {
    pub(super) settings: &'a TrainSettings,
    pub(super) features: Vec<String>,
    pub(super) labels: Vec<String>,
    /// Each example's row in the scores.
    pub(super) rows: Vec<usize>,
    pub(super) values: Matrix,
    pub(super) truth: Vec<usize>,
    pub(super) left_out: LeftOut,
    pub(super) marks: Vec<Mark>,
    /// The first of its repeats and near-repeats.
    pub(super) stories: Vec<usize>,
    /// The first that must be in the same part: of its story, or of its group.
    units: Vec<usize>,
    /// Numbers the values of the `balance` column; all 0 without one.
    kinds: Vec<usize>,
}

pub(super) struct Parts {
    pub(super) training: Vec<usize>,
    pub(super) validation: Vec<usize>,
    /// Empty with a test share of 0.
    pub(super) test: Vec<usize>,
}

impl<'a> Examples<'a> {
    pub(super) fn gather(scores: &Scores, settings: &'a TrainSettings) -> Result<Self> {
        let labels = scores.label_names()?;
        require!(
            labels.len() == 2 || settings.threshold.is_none(),
            Fit,
            "--threshold is for two labels; among these {} the likeliest is the verdict",
            labels.len()
        );
        let all_truth = scores.truth(&labels)?;
        let features = scores.feature_names(settings.features)?;
        let all_values = scores.matrix(&features)?;
        let (rows, truth): (Vec<_>, Vec<_>) = (0..scores.len())
            .filter(|&row| all_values.row(row).iter().all(|value| !value.is_nan()))
            .filter_map(|row| Some((row, all_truth[row]?)))
            .unzip();
        let left_out = LeftOut::announce(&all_truth, rows.len());
        require_enough(&truth, &labels)?;

        let values = all_values.select(&rows);
        let marks: Vec<_> =
            rows.iter().zip(values.rows()).map(|(&row, values)| scores.mark(row, values)).collect();
        let mut links = Stories::of(&Vec::from_iter(&marks), "kept in one part of the split").near;
        let stories = links.firsts();
        let firsts = (0..rows.len()).filter(|&example| stories[example] == example);
        let evidence = firsts.map(|example| (rows[example], scores.mean_of_agents(rows[example])));
        scores.check_convention(&labels, evidence)?;
        if let Some(groups) = scores.column(settings.group.as_deref())? {
            let group = |example: usize| group_key(groups.get(rows[example]));
            links.join_equal(|example| Some(group(example)).filter(|group| !group.is_empty()));
            let blank = rows.iter().filter(|&&row| groups.get(row).is_empty()).count();
            if blank > 0 {
                tracing::warn!("rows with a blank --group value each count as a group: {blank}");
            }
        }
        let balance = scores.column(settings.balance.as_deref())?;
        let mut numbers = HashMap::new();
        let kind = |&row: &usize| {
            let next = numbers.len();
            balance.map_or(0, |column| *numbers.entry(group_key(column.get(row))).or_insert(next))
        };
        let kinds = rows.iter().map(kind).collect();
        let units = links.firsts();
        Ok(Self {
            settings,
            features,
            labels,
            rows,
            values,
            truth,
            left_out,
            marks,
            stories,
            units,
            kinds,
        })
    }

    /// The one split that makes the saved ensemble.
    pub(super) fn split(&self) -> Result<Parts> {
        let TrainSettings { test_share: test, validation_share: validation, .. } = *self.settings;
        let mut shares = vec![(1.0 - test) * (1.0 - validation), (1.0 - test) * validation];
        shares.extend((test > 0.0).then_some(test));
        let mut parts = self.deal(&self.all(), &shares, "the parts of the split")?.into_iter();
        let [training, validation, test] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Ok(Parts { training, validation, test })
    }

    /// One split for each fold, with that fold as its test rows.
    pub(super) fn folds(&self, count: usize) -> Result<impl Iterator<Item = Result<Parts>>> {
        let rows = self.rows.len();
        require!(count <= rows / 2, Fit, "{rows} rows are too few for {count} folds");
        let folds = self.deal(&self.all(), &vec![1.0; count], &format!("{count} folds"))?;
        let share = self.settings.validation_share;
        Ok(folds.into_iter().map(move |test| {
            let mut rest = self.all();
            rest.retain(|example| test.binary_search(example).is_err());
            let mut parts = self.deal(&rest, &[1.0 - share, share], "a fold's two other parts")?;
            Ok(Parts { validation: parts.remove(1), training: parts.remove(0), test })
        }))
    }

    /// A part's rows, weighted so that each value of the `balance` column weighs the same.
    pub(super) fn sample(&self, part: &[usize]) -> Sample {
        let mut sizes = HashMap::<_, f64>::new();
        part.iter().for_each(|&example| *sizes.entry(self.kinds[example]).or_default() += 1.0);
        let each_kind = part.len() as f64 / sizes.len() as f64;
        Sample {
            values: self.values.select(part),
            truth: part.iter().map(|&example| self.truth[example]).collect(),
            weights: part.iter().map(|&example| each_kind / sizes[&self.kinds[example]]).collect(),
            labels: self.labels.len(),
        }
    }

    fn all(&self) -> Vec<usize> {
        (0..self.rows.len()).collect()
    }

    fn deal(&self, examples: &[usize], shares: &[f64], goal: &str) -> Result<Vec<Vec<usize>>> {
        let Self { units, truth, kinds, settings, .. } = self;
        let parts = Splitter { units, truth, kinds, seed: settings.seed }.deal(examples, shares);
        let is_everywhere =
            |label| parts.iter().all(|part| part.iter().any(|&e| truth[e] == label));
        let Some(label) = (0..self.labels.len()).find(|&label| !is_everywhere(label)) else {
            return Ok(parts);
        };
        let mut found: Vec<_> =
            examples.iter().filter(|&&e| truth[e] == label).map(|&e| units[e]).collect();
        found.sort_unstable();
        found.dedup();
        let unit = match &settings.group {
            Some(column) => format!("groups by `{column}` (those that share a story count as one)"),
            None => "different texts (near-repeats count as one)".to_owned(),
        };
        Err(Error::Fit(format!(
            "the {} rows cannot be spread over {goal}: that takes at least {} {unit}, and they have {}",
            self.labels[label],
            shares.len(),
            found.len()
        )))
    }
}

fn require_enough(truth: &[usize], labels: &[String]) -> Result<()> {
    let mut counts = vec![0; labels.len()];
    truth.iter().for_each(|&label| counts[label] += 1);
    let each: Vec<_> = counts.iter().zip(labels).map(|(n, label)| format!("{n} {label}")).collect();
    let found = format!("{} and {} rows", each[..each.len() - 1].join(", "), each[each.len() - 1]);
    let (fewest, others) = match labels.len() {
        2 => (FEWEST_OF_A_LABEL, "label"),
        _ => (FEWEST_AMONG_MANY, "labels"),
    };
    require!(
        counts.iter().filter(|&&count| count > 0).count() != 1,
        Fit,
        "there is only one class to learn from ({found} with scores); add rows of the other \
         {others}, or use --label-free"
    );
    require!(
        counts.iter().all(|&count| count >= fewest),
        Fit,
        "too few rows to train on: {found} have scores, and it takes at least {fewest} of each"
    );
    if truth.len() < STEADY_ROWS || counts.iter().any(|&count| count < FEWEST_OF_A_LABEL) {
        tracing::warn!("with only {found}, the verdicts and the figures are rough");
    }
    Ok(())
}
