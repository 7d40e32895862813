//! What the ensemble and its baselines made of rows that none of them was fitted on.

mod errors;
mod methods;

use crate::matrix::Matrix;
use crate::metrics::{Assessment, Figures, Judged, Resampled};
use crate::stats::choose;
pub(crate) use errors::{BLANK, Mistake, Trait};
pub(crate) use methods::{Method, Methods, Standing};

/// One method's probabilities and verdict for each row.
#[derive(Debug)]
pub(crate) struct Guesses {
    pub(crate) probabilities: Vec<Vec<f64>>,
    pub(crate) verdicts: Vec<usize>,
}

impl Guesses {
    pub(crate) fn by_threshold(probabilities: Vec<Vec<f64>>, threshold: Option<f64>) -> Self {
        let verdicts = probabilities.iter().map(|row| choose(row, threshold)).collect();
        Self { probabilities, verdicts }
    }

    /// That of the positive label, or of the verdict where there are more than two.
    pub(crate) fn probability(&self, place: usize) -> f64 {
        let all = &self.probabilities[place];
        all[if all.len() == 2 { 1 } else { self.verdicts[place] }]
    }
}

/// Each list has one item for each tested row. A place is a position in these lists.
#[derive(Debug)]
pub(crate) struct Predictions {
    /// In the scores.
    pub(crate) rows: Vec<usize>,
    pub(crate) truth: Vec<usize>,
    /// A number that repeats share.
    pub(crate) stories: Vec<usize>,
    pub(crate) folds: Vec<usize>,
    /// What the ensemble read.
    pub(crate) values: Matrix,
    pub(crate) ours: Guesses,
    /// `None` for one that could not be fitted, in any fold.
    pub(crate) baselines: Methods<Option<Guesses>>,
}

impl Predictions {
    pub(crate) fn of_one_part(
        rows: Vec<usize>,
        truth: Vec<usize>,
        stories: Vec<usize>,
        values: Matrix,
        ours: Guesses,
    ) -> Self {
        let (folds, baselines) = (vec![0; rows.len()], Methods(Vec::new()));
        Self { rows, truth, stories, folds, values, ours, baselines }
    }

    /// Adds another part, of the same methods, as the next fold.
    pub(crate) fn append(mut self, next: Self) -> Self {
        let fold = self.folds.last().map_or(0, |last| last + 1);
        self.folds.extend(next.rows.iter().map(|_| fold));
        self.rows.extend(next.rows);
        self.truth.extend(next.truth);
        self.stories.extend(next.stories);
        self.values.append(&next.values);
        let join = |mut first: Guesses, second: Guesses| {
            first.probabilities.extend(second.probabilities);
            first.verdicts.extend(second.verdicts);
            first
        };
        self.ours = join(self.ours, next.ours);
        for ((_, first), (_, second)) in self.baselines.0.iter_mut().zip(next.baselines.0) {
            *first = first.take().zip(second).map(|(first, second)| join(first, second));
        }
        self
    }

    pub(crate) fn labels(&self) -> usize {
        self.ours.probabilities[0].len()
    }

    pub(crate) fn all(&self) -> Vec<usize> {
        (0..self.rows.len()).collect()
    }

    /// How many of these rows have each label.
    pub(crate) fn count<'a>(&self, places: impl IntoIterator<Item = &'a usize>) -> Vec<u64> {
        let mut counts = vec![0; self.labels()];
        places.into_iter().for_each(|&place| counts[self.truth[place]] += 1);
        counts
    }

    pub(crate) fn judged(&self, guesses: &Guesses, places: &[usize]) -> Judged {
        let Guesses { probabilities, verdicts } = guesses;
        let [truth, verdicts] = [&self.truth, verdicts].map(|all| pick(all, places));
        Judged::new(&pick(probabilities, places), &truth, &verdicts)
    }

    pub(crate) fn assess(&self, places: &[usize], labels: &[String]) -> Assessment {
        self.judged(&self.ours, places).assess(labels, &pick(&self.stories, places))
    }

    /// What `measure` makes of the ensemble, and then of each baseline. It is the default for one
    /// that could not be fitted.
    pub(crate) fn each<T: Default>(&self, measure: impl Fn(&Method, &Guesses) -> T) -> Methods<T> {
        let baselines = self.baselines.0.iter().map(|(method, it)| (method, it.as_ref()));
        let all = [(&Method::Network, Some(&self.ours))].into_iter().chain(baselines);
        let result = |(method, guesses): (&Method, Option<&Guesses>)| {
            (method.clone(), guesses.map(|it| measure(method, it)).unwrap_or_default())
        };
        Methods(all.map(result).collect())
    }

    /// Every method on the same resamples of these rows.
    pub(crate) fn resampled(&self, places: &[usize], seed: u64) -> Methods<Resampled> {
        let stories = pick(&self.stories, places);
        let is_mixed = places.iter().any(|&place| self.truth[place] != self.truth[places[0]]);
        let judged = self.each(|_, guesses| Some(self.judged(guesses, places)));
        let (methods, judged): (Vec<_>, _) = judged.0.into_iter().unzip();
        let mut all: Vec<_> =
            methods.into_iter().zip(Resampled::of(judged, &stories, seed)).collect();
        for (method, resampled) in &mut all {
            let Figures { accuracy, precision, recall, f1, macro_f1, .. } = resampled.found;
            if !is_mixed {
                // Precision would be perfect, and macro-F1 at most a half, whatever the verdicts.
                let recall = recall.filter(|_| self.labels() == 2);
                resampled.found = Figures { accuracy, recall, ..Figures::default() };
            } else if !method.has_probabilities() {
                resampled.found =
                    Figures { accuracy, precision, recall, f1, macro_f1, ..Figures::default() };
            }
        }
        Methods(all)
    }
}

pub(crate) fn pick<T: Clone>(all: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| all[place].clone()).collect()
}
