//! The rows that can be learned from, and their division into parts.

use std::collections::HashMap;

use super::TrainSettings;
use super::grouping::{Grouping, Role};
use super::split::Splitter;
use crate::error::{Error, Result, require};
use crate::evaluation::LeftOut;
use crate::learned::Sample;
use crate::matrix::Matrix;
use crate::scores::{Mark, Scores, Stories, group_key, join_excerpts};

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
    pub(super) grouping: Option<Grouping>,
    pub(super) roles: Vec<Role>,
    /// Whether it may count in setting the threshold.
    pub(super) sets_threshold: Vec<bool>,
    /// The first that must be in the same part: of its story, or of its group. Where groups are
    /// left out one by one, the rest is divided by story alone, which takes no further groups.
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

impl Parts {
    pub(super) fn fitted(&self) -> [&[usize]; 2] {
        [&self.training, &self.validation]
    }
}

impl<'a> Examples<'a> {
    pub(super) fn gather(scores: &Scores, settings: &'a TrainSettings) -> Result<Self> {
        let labels = scores.label_names()?;
        require!(
            labels.len() == 2 || (settings.threshold.is_none() && settings.threshold_on.is_none()),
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
        if let Some(wordings) = scores.wordings() {
            join_excerpts(&mut links, &Vec::from_iter(rows.iter().map(|&row| wordings.get(row))));
        }
        let stories = links.firsts();
        let firsts = (0..rows.len()).filter(|&example| stories[example] == example);
        let evidence = firsts.map(|example| (rows[example], scores.mean_of_agents(rows[example])));
        scores.check_convention(&labels, evidence)?;
        let groups = scores.column(settings.group.as_deref())?;
        let grouping = groups.map(|groups| Grouping::of(groups, &rows));
        let roles = Role::of_each(scores, settings.role.as_deref(), &rows)?;
        if let Some(groups) = groups.filter(|_| !settings.leave_one_out) {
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
        let (column, wanted) = settings.threshold_on.clone().unzip();
        let standard = scores.column(column.as_deref())?.zip(wanted.as_deref().map(group_key));
        let counts = |(&row, &label): (&usize, &usize)| {
            label == 1
                || standard.as_ref().is_none_or(|(cells, it)| group_key(cells.get(row)) == *it)
        };
        let sets_threshold = rows.iter().zip(&truth).map(counts).collect();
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
            grouping,
            roles,
            sets_threshold,
            units,
            kinds,
        })
    }

    /// The one split that makes the saved ensemble.
    pub(super) fn split(&self) -> Result<Parts> {
        let TrainSettings { test_share: test, validation_share: validation, .. } = *self.settings;
        let mut shares = vec![(1.0 - test) * (1.0 - validation), (1.0 - test) * validation];
        shares.extend((test > 0.0).then_some(test));
        let mut rows = self.all();
        rows.retain(|&example| self.roles[example] != Role::Test);
        let mut parts = self.deal(&rows, &shares, "the parts of the split")?.into_iter();
        let [training, validation, test] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Ok(Parts { training, validation, test })
    }

    /// A part's rows, weighted so that each value of the `balance` column weighs the same.
    pub(super) fn sample(&self, values: &Matrix, part: &[usize]) -> Sample {
        let mut sizes = HashMap::<_, f64>::new();
        part.iter().for_each(|&example| *sizes.entry(self.kinds[example]).or_default() += 1.0);
        let each_kind = part.len() as f64 / sizes.len() as f64;
        Sample {
            values: values.select(part),
            truth: part.iter().map(|&example| self.truth[example]).collect(),
            weights: part.iter().map(|&example| each_kind / sizes[&self.kinds[example]]).collect(),
            labels: self.labels.len(),
        }
    }

    pub(super) fn all(&self) -> Vec<usize> {
        (0..self.rows.len()).collect()
    }

    /// The first label that none of these rows has.
    pub(super) fn lacking(&self, part: &[usize]) -> Option<usize> {
        (0..self.labels.len()).find(|&label| part.iter().all(|&it| self.truth[it] != label))
    }

    /// Three parts of these rows, for a baseline to score each by the other two. They are of whole
    /// groups where that leaves every label to learn from.
    pub(super) fn thirds(&self, examples: &[usize]) -> Vec<Vec<usize>> {
        let Self { truth, kinds, settings, .. } = self;
        let by =
            |units| Splitter { units, truth, kinds, seed: settings.seed }.deal(examples, &[1.0; 3]);
        let by_group = self.grouping.as_ref().map(|grouping| by(&grouping.of_example));
        let is_sound = |parts: &Vec<Vec<_>>| {
            (0..3).all(|out| {
                self.lacking(&[&parts[(out + 1) % 3][..], &parts[(out + 2) % 3]].concat()).is_none()
            })
        };
        by_group.filter(is_sound).unwrap_or_else(|| by(&self.stories))
    }

    pub(super) fn deal(
        &self,
        examples: &[usize],
        shares: &[f64],
        goal: &str,
    ) -> Result<Vec<Vec<usize>>> {
        let Self { units, truth, kinds, settings, .. } = self;
        let parts = Splitter { units, truth, kinds, seed: settings.seed }.deal(examples, shares);
        let Some(label) = parts.iter().filter_map(|part| self.lacking(part)).min() else {
            return Ok(parts);
        };
        let mut found: Vec<_> =
            examples.iter().filter(|&&e| truth[e] == label).map(|&e| units[e]).collect();
        found.sort_unstable();
        found.dedup();
        let unit = match settings.group.as_ref().filter(|_| !settings.leave_one_out) {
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
