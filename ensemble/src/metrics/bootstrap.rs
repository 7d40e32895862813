//! Figures with 95% intervals: each spans its score interval and the percentile interval from
//! resampling with replacement.

use std::collections::HashMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::score::Evidence;
use super::{Choices, Figures, Interval, LabelFigures, Ranked, TwoByTwo, ratio};
use crate::stats::Sorted;

const RESAMPLES: usize = 1000;
/// From here on intervals are about a point wide, and a fifth of the resamples places them well enough.
const MANY_ROWS: usize = 20_000;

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
    Two { confusion: TwoByTwo, confusion_intervals: TwoByTwo<Interval> },
    Many { confusion: Vec<Vec<u64>>, per_label: Vec<LabelFigures> },
}

impl Assessment {
    pub(super) fn of(ranked: &Ranked, stories: &[usize]) -> Self {
        let (rows, mut resample) = (ranked.0.len(), ranked.clone());
        let draws = Draws::of(ranked.0.iter().map(|row| stories[row.source]));
        let measure = |copies: Vec<u32>| {
            resample.0.iter_mut().zip(copies).for_each(|(row, copies)| row.copies = copies);
            (resample.figures(), resample.confusion().grid())
        };
        let (figures, grids): (Vec<_>, Vec<_>) = draws.resamples(0).map(measure).unzip();
        let confusion = ranked.confusion();
        let cell = |label: usize, verdict: usize| {
            let share = ratio(confusion.grid()[label][verdict], rows as u64);
            let ends = draws.evidence().share(share, rows as u64)?.map(|end| end * rows as f64);
            Some(widen(ends, grids.iter().map(|grid| grid[label][verdict] as f64)))
        };
        let confusion_intervals = TwoByTwo::from_grid([0, 1].map(|l| [cell(l, 0), cell(l, 1)]));
        let breakdown = Breakdown::Two { confusion, confusion_intervals };
        let least = draws.evidence().of_two(ranked);
        Self::new(rows, ranked.figures(), &least, &figures, breakdown)
    }

    pub(super) fn of_choices(choices: &Choices, labels: &[String], stories: &[usize]) -> Self {
        let (draws, mut resample) = (Draws::of(stories.iter().copied()), choices.clone());
        let measure = |copies: Vec<u32>| {
            resample.resample(&copies);
            resample.figures()
        };
        let figures: Vec<_> = draws.resamples(0).map(measure).collect();
        let (confusion, per_label) = (choices.confusion().grid, choices.per_label(labels));
        let (least, breakdown) =
            (draws.evidence().of_choices(choices), Breakdown::Many { confusion, per_label });
        Self::new(stories.len(), choices.figures(), &least, &figures, breakdown)
    }

    fn new(
        rows: usize,
        figures: Figures,
        least: &Figures<Interval>,
        resampled: &[Figures],
        breakdown: Breakdown,
    ) -> Self {
        let intervals = Figures::from_fn(|figure| {
            Some(widen(least.list()[figure]?, resampled.iter().filter_map(|it| it.list()[figure])))
        });
        Self { rows, figures, intervals, breakdown, resamples: resampled.len() }
    }
}

/// Draws whole stories, since their repeats are right or wrong together.
pub(super) struct Draws {
    /// Numbered from 0, in the order of their first rows.
    story_of_row: Vec<usize>,
    stories: usize,
}

impl Draws {
    pub(super) fn of(stories: impl Iterator<Item = usize>) -> Self {
        let mut numbers = HashMap::new();
        let number = |story| {
            let next = numbers.len();
            *numbers.entry(story).or_insert(next)
        };
        Self { story_of_row: stories.map(number).collect(), stories: numbers.len() }
    }

    fn evidence(&self) -> Evidence {
        Evidence(self.stories as f64 / self.story_of_row.len() as f64)
    }

    /// How often each row is drawn, in each resample. The seed is not the user's, so equal
    /// verdicts always get equal intervals.
    pub(super) fn resamples(&self, seed: u64) -> impl Iterator<Item = Vec<u32>> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let count = if self.story_of_row.len() < MANY_ROWS { RESAMPLES } else { RESAMPLES / 5 };
        (0..count).map(move |_| {
            let mut copies = vec![0; self.stories];
            (0..self.stories).for_each(|_| copies[random.random_range(0..self.stories)] += 1);
            self.story_of_row.iter().map(|&story| copies[story]).collect()
        })
    }
}

/// An interval, widened to hold the middle 95% of a figure's resampled values.
fn widen([low, high]: [f64; 2], resampled: impl Iterator<Item = f64>) -> [f64; 2] {
    Sorted::new(resampled.collect()).map_or([low, high], |sorted| {
        [low.min(sorted.quantile(0.025)), high.max(sorted.quantile(0.975))]
    })
}
