//! How far one method is ahead of another on the same rows.
//!
//! Both are measured on each resample of the stories, and the interval is the middle 95% of the
//! differences. What the two get right or wrong together cancels, so it is narrower than their own.

use serde::Serialize;

use super::bootstrap::Draws;
use super::{Figures, Judged};
use crate::stats::{Sorted, mean};

/// Our figure less the other method's.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Lead {
    pub(crate) difference: f64,
    pub(crate) interval: [f64; 2],
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Leads {
    pub(crate) auc: Option<Lead>,
    pub(crate) accuracy: Option<Lead>,
    pub(crate) macro_f1: Option<Lead>,
}

/// A method's figures, as found and in each resample.
#[derive(Clone, Debug, Default)]
pub(crate) struct Resampled {
    pub(crate) found: Figures,
    /// In the order of [`Leads`].
    draws: Vec<[Option<f64>; 3]>,
}

fn compared(figures: &Figures) -> [Option<f64>; 3] {
    [figures.auc, figures.accuracy, figures.macro_f1]
}

impl Resampled {
    /// Of each method, on the same resamples. One that is `None` has no figures.
    pub(crate) fn of(mut methods: Vec<Option<Judged>>, stories: &[usize], seed: u64) -> Vec<Self> {
        let start = |judged: &Judged| Self { found: judged.figures(), draws: Vec::new() };
        let mut all: Vec<_> =
            methods.iter().map(|it| it.as_ref().map(start).unwrap_or_default()).collect();
        for copies in Draws::of(stories.iter().copied()).resamples(seed) {
            for (judged, resampled) in methods.iter_mut().zip(&mut all) {
                resampled.draws.extend(judged.as_mut().map(|judged| match judged {
                    Judged::Two(ranked) => {
                        ranked.resample(&copies);
                        compared(&ranked.main_figures())
                    }
                    Judged::Many(choices) => {
                        choices.resample(&copies);
                        compared(&choices.figures())
                    }
                }));
            }
        }
        all
    }

    /// Of each figure, over the parts in which it is defined. They must have different seeds.
    pub(crate) fn mean(parts: &[&Self]) -> Self {
        let average = |values: Vec<f64>| (!values.is_empty()).then(|| mean(&values));
        let found: Vec<_> = parts.iter().map(|part| part.found.clone()).collect();
        let count = parts.iter().map(|part| part.draws.len()).min().unwrap_or(0);
        let draw = |draw: usize| {
            std::array::from_fn(|figure| {
                let defined =
                    parts.iter().filter_map(|it| Some((it, compared(&it.found)[figure]?)));
                // A resample of a few rows may lack a label.
                average(defined.map(|(it, own)| it.draws[draw][figure].unwrap_or(own)).collect())
            })
        };
        Self { found: Figures::across(&found, average), draws: (0..count).map(draw).collect() }
    }

    pub(crate) fn leads(&self, other: &Self) -> Leads {
        let [auc, accuracy, macro_f1] = std::array::from_fn(|figure| {
            let difference = compared(&self.found)[figure]? - compared(&other.found)[figure]?;
            let pairs = self.draws.iter().zip(&other.draws);
            let gaps = pairs.filter_map(|(ours, theirs)| Some(ours[figure]? - theirs[figure]?));
            let gaps = Sorted::new(gaps.collect())?;
            Some(Lead { difference, interval: [0.025, 0.975].map(|end| gaps.quantile(end)) })
        });
        Leads { auc, accuracy, macro_f1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::both_labels;

    /// 400 stories, each `copies` times, of which those that `is_wrong` picks are misjudged.
    fn method(copies: usize, seed: u64, is_wrong: fn(usize) -> bool) -> Resampled {
        let stories: Vec<_> = (0..400 * copies).map(|row| row / copies).collect();
        let truth: Vec<_> = stories.iter().map(|story| story % 2).collect();
        let verdicts: Vec<_> =
            stories.iter().map(|&it| (it + usize::from(is_wrong(it))) % 2).collect();
        let rows: Vec<_> = verdicts.iter().map(|&it| both_labels([0.2, 0.8][it])).collect();
        Resampled::of(vec![Some(Judged::new(&rows, &truth, &verdicts))], &stories, seed).remove(0)
    }

    #[test]
    fn shared_errors_cancel_and_repeats_add_no_evidence() {
        // They differ on 5% of the stories, so the standard error is 0.011. Unpaired, it is 0.033.
        for copies in [1, 3] {
            let leads = method(copies, 0, |it| it < 120).leads(&method(copies, 0, |it| it < 140));
            let Lead { difference, interval: [low, high] } = leads.accuracy.unwrap();
            assert!((difference - 0.05).abs() < 1e-9);
            assert!((low - 0.03).abs() < 0.004 && (high - 0.072).abs() < 0.004, "{low} {high}");
        }
    }

    #[test]
    fn the_mean_of_four_parts_has_half_the_interval() {
        let mean = |is_wrong| {
            let parts = [1, 2, 3, 4].map(|seed| method(1, seed, is_wrong));
            Resampled::mean(&parts.each_ref())
        };
        let [low, high] =
            mean(|it| it < 120).leads(&mean(|it| it < 140)).accuracy.unwrap().interval;
        assert!((high - low - 0.0214).abs() < 0.003, "{low} {high}");
    }
}
