//! Figures with 95% percentile intervals, from resampling the rows with replacement.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{Choices, Confusion, Figures, LabelFigures, Ranked};
use crate::stats::Sorted;

const RESAMPLES: usize = 1000;
/// From here on intervals are about a point wide, and a fifth of the resamples places them well enough.
const MANY_ROWS: usize = 20_000;

/// `None` where no resample defines the figure.
pub(crate) type Interval = Option<[f64; 2]>;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Assessment {
    pub(crate) rows: usize,
    #[serde(flatten)]
    pub(crate) figures: Figures,
    pub(crate) intervals: Figures<Interval>,
    #[serde(flatten)]
    pub(crate) breakdown: Breakdown,
    pub(crate) resamples: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Breakdown {
    Two { confusion: Confusion, confusion_intervals: Confusion<Interval> },
    Many { confusion: Vec<Vec<u64>>, per_label: Vec<LabelFigures> },
}

impl Assessment {
    pub(super) fn of(ranked: &Ranked, threshold: f64) -> Self {
        let (rows, mut resample) = (ranked.0.len(), ranked.clone());
        let measure = |copies: Vec<u32>| {
            resample.0.iter_mut().zip(copies).for_each(|(row, copies)| row.copies = copies);
            let confusion = resample.confusion(threshold);
            (resample.figures_of(&confusion), confusion.grid())
        };
        let (figures, grids): (Vec<_>, Vec<_>) = resamples(rows).map(measure).unzip();
        let cell = |label: usize, verdict: usize| {
            interval(grids.iter().map(|grid| grid[label][verdict] as f64).collect())
        };
        let breakdown = Breakdown::Two {
            confusion: ranked.confusion(threshold),
            confusion_intervals: Confusion::from_grid([0, 1].map(|l| [cell(l, 0), cell(l, 1)])),
        };
        Self::new(rows, ranked.figures(threshold), &figures, breakdown)
    }

    pub(super) fn of_choices(choices: &Choices, labels: &[String]) -> Self {
        let (rows, mut resample) = (choices.top.0.len(), choices.clone());
        let measure = |copies: Vec<u32>| {
            resample.resample(&copies);
            resample.figures()
        };
        let figures: Vec<_> = resamples(rows).map(measure).collect();
        let (confusion, per_label) = (choices.confusion(), choices.per_label(labels));
        Self::new(rows, choices.figures(), &figures, Breakdown::Many { confusion, per_label })
    }

    fn new(rows: usize, figures: Figures, resampled: &[Figures], breakdown: Breakdown) -> Self {
        let intervals = Figures::across(resampled, interval);
        Self { rows, figures, intervals, breakdown, resamples: resampled.len() }
    }
}

/// How often each row is drawn, in each resample. They have a seed of their own, so equal verdicts
/// always get equal intervals.
fn resamples(rows: usize) -> impl Iterator<Item = Vec<u32>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    (0..if rows < MANY_ROWS { RESAMPLES } else { RESAMPLES / 5 }).map(move |_| {
        let mut copies = vec![0; rows];
        (0..rows).for_each(|_| copies[random.random_range(0..rows)] += 1);
        copies
    })
}

fn interval(values: Vec<f64>) -> Interval {
    Sorted::new(values).map(|sorted| [0.025, 0.975].map(|share| sorted.quantile(share)))
}
