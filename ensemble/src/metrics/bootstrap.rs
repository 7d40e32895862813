//! Figures with 95% percentile intervals, from resampling the rows with replacement.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{Confusion, Figures, Ranked};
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
    pub(crate) confusion: Confusion,
    pub(crate) confusion_intervals: Confusion<Interval>,
    pub(crate) resamples: usize,
}

impl Assessment {
    /// The resamples have a seed of their own, so equal verdicts always get equal intervals.
    pub(crate) fn of(ranked: &Ranked, threshold: f64) -> Self {
        let rows = ranked.0.len();
        let resamples = if rows < MANY_ROWS { RESAMPLES } else { RESAMPLES / 5 };
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut resample = ranked.clone();
        let mut draw = |_| {
            let mut copies = vec![0; rows];
            (0..rows).for_each(|_| copies[random.random_range(0..rows)] += 1);
            resample.0.iter_mut().zip(copies).for_each(|(row, copies)| row.copies = copies);
            let confusion = resample.confusion(threshold);
            (resample.figures_of(&confusion), confusion.grid())
        };
        let (figures, grids): (Vec<_>, Vec<_>) = (0..resamples).map(&mut draw).unzip();
        let cell = |label: usize, verdict: usize| {
            interval(grids.iter().map(|grid| grid[label][verdict] as f64).collect())
        };
        Self {
            rows,
            figures: ranked.figures(threshold),
            intervals: Figures::across(&figures, interval),
            confusion: ranked.confusion(threshold),
            confusion_intervals: Confusion::from_grid([0, 1].map(|l| [cell(l, 0), cell(l, 1)])),
            resamples,
        }
    }
}

fn interval(values: Vec<f64>) -> Interval {
    Sorted::new(values).map(|sorted| [0.025, 0.975].map(|share| sorted.quantile(share)))
}
