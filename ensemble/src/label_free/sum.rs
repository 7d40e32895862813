//! The robust-z sum of one set of rows.

use serde::{Deserialize, Serialize};

use crate::matrix::Matrix;
use crate::stats::{NOISE, Sorted, mean, probability, varies};

const Z_LIMIT: f64 = 5.0;
/// A normal distribution's IQR over its mean absolute deviation.
const IQR_PER_MEAN_DEVIATION: f64 = 1.6907;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sum {
    rows: usize,
    /// One for each feature; `None` for a feature that this sum leaves out.
    terms: Vec<Option<Term>>,
    cut: f64,
    spread: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Term {
    direction: f64,
    median: f64,
    spread: f64,
}

impl Sum {
    /// Fits the features that have a direction, on the rows in which none of them is blank.
    /// `None` if those rows are fewer than `fewest_rows`, or all have the same sum.
    pub(super) fn fit(
        values: &Matrix,
        directions: &[Option<f64>],
        prior: f64,
        fewest_rows: usize,
    ) -> Option<Self> {
        let is_full = |row: &&[f64]| {
            row.iter().zip(directions).all(|(value, used)| used.is_none() || !value.is_nan())
        };
        let rows: Vec<_> = values.rows().filter(is_full).collect();
        if rows.len() < fewest_rows {
            return None;
        }
        let term = |(feature, direction): (usize, &Option<f64>)| {
            let direction = (*direction)?;
            let column = Sorted::new(rows.iter().map(|row| row[feature]).collect())?;
            Some(Term { direction, median: column.quantile(0.5), spread: spread(&column) })
        };
        let terms: Vec<_> = directions.iter().enumerate().map(term).collect();
        let sums = Sorted::new(rows.iter().map(|row| total(&terms, row)).collect())?;
        let spread = spread(&sums);
        (spread > 0.0).then(|| Self { rows: rows.len(), terms, cut: cut(&sums, prior), spread })
    }

    pub(super) fn is_sound(&self, features: usize) -> bool {
        self.terms.len() == features && self.spread > 0.0
    }

    /// P = logistic((s - q) / (0.5 * IQR of s)), or `None` if the row lacks one of the terms.
    pub(super) fn probability(&self, row: &[f64]) -> Option<f64> {
        let has_all = self.terms.iter().zip(row).all(|(term, x)| term.is_none() || !x.is_nan());
        has_all.then(|| probability((total(&self.terms, row) - self.cut) / (0.5 * self.spread)))
    }
}

/// s = the sum of direction * z, where z = (x - median) / IQR, clipped to [-5, 5].
/// A feature that never varied has no scale, and adds nothing.
fn total(terms: &[Option<Term>], row: &[f64]) -> f64 {
    let terms = terms.iter().zip(row).filter_map(|(term, value)| Some((term.as_ref()?, value)));
    terms
        .filter(|(term, _)| term.spread > 0.0)
        .map(|(term, x)| {
            term.direction * ((x - term.median) / term.spread).clamp(-Z_LIMIT, Z_LIMIT)
        })
        .sum()
}

/// The IQR. A rare cue's is 0, and then this is the IQR of a normal distribution with the same mean
/// absolute deviation from the median: the cue keeps its say, and more of it still counts for more.
/// Noise is never the unit, so it has no say.
fn spread(values: &Sorted) -> f64 {
    if !varies(values.values()) {
        return 0.0;
    }
    let iqr = values.quantile(0.75) - values.quantile(0.25);
    if iqr > NOISE {
        return iqr;
    }
    let median = values.quantile(0.5);
    let distances: Vec<_> = values.values().iter().map(|value| (value - median).abs()).collect();
    (IQR_PER_MEAN_DEVIATION * mean(&distances)).max(NOISE)
}

/// q = the (1 - prior) quantile of s. Where several rows tie at q, it moves into the gap above or
/// below them, whichever flags a share nearer the prior, so that no block of rows sits on the fence.
fn cut(sums: &Sorted, prior: f64) -> f64 {
    let (quantile, sums) = (sums.quantile(1.0 - prior), sums.values());
    let start = sums.partition_point(|&sum| sum < quantile);
    let end = sums.partition_point(|&sum| sum <= quantile);
    if end - start < 2 {
        return quantile;
    }
    let miss = |gap: &usize| (1.0 - *gap as f64 / sums.len() as f64 - prior).abs();
    let gaps = [start, end].into_iter().filter(|gap| (1..sums.len()).contains(gap));
    let nearest = gaps.min_by(|a, b| miss(a).total_cmp(&miss(b)));
    nearest.map_or(quantile, |gap| sums[gap - 1].midpoint(sums[gap]))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const DIRECTIONS: [Option<f64>; 2] = [Some(1.0), Some(-1.0)];

    fn fit(rows: &[[f64; 2]], prior: f64) -> Option<Sum> {
        Sum::fit(&Matrix::new(2, rows.iter().flatten().copied()), &DIRECTIONS, prior, 5)
    }

    #[test]
    fn follows_the_formula() {
        // Medians 3 and 30, IQRs 2 and 20. The sums are 0, -1, 0.5, -0.5 and, clipped, 5.
        let rows = [[1.0, 10.0], [2.0, 40.0], [3.0, 20.0], [4.0, 50.0], [99.0, 30.0]];
        let sum = fit(&rows, 0.25).unwrap();
        assert_eq!((sum.cut, sum.spread), (0.5, 1.0));
        assert_eq!(sum.probability(&rows[4]), Some(probability(9.0)));
        assert_eq!(sum.probability(&[1.0, f64::NAN]), None);
    }

    #[test]
    fn a_rare_cue_still_counts_and_ties_stay_off_the_fence() {
        let mut rows = vec![[0.0, 1.0]; 8];
        rows.extend([[0.01, 1.0], [0.02, 1.0]]);
        let sum = fit(&rows, 0.5).unwrap();
        let [none, some, more] = [0, 8, 9].map(|row| sum.probability(&rows[row]).unwrap());
        assert!(none < 0.5 && 0.5 < some && some < more, "{none} {some} {more}");
    }

    #[test]
    fn equal_rows_have_no_statistics() {
        assert!(fit(&[[0.1, 0.7]; 9], 0.5).is_none());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn flags_the_prior_share(rows in vec([0.0..1.0, 0.0..1.0], 20..200), prior in 0.05..0.95) {
            let sum = fit(&rows, prior).unwrap();
            let flagged = rows.iter().filter(|row| sum.probability(*row) >= Some(0.5)).count();
            prop_assert!((flagged as f64 - prior * rows.len() as f64).abs() <= 1.0);
        }

        #[test]
        fn ignores_units_and_row_order(
            rows in vec([0.0..1.0, 0.0..1.0], 5..60),
            scale in 0.1..100.0,
            shift in -10.0..10.0,
        ) {
            let convert = |[a, b]: [f64; 2]| [a * scale + shift, b];
            let converted: Vec<_> = rows.iter().rev().copied().map(convert).collect();
            let (plain, other) = (fit(&rows, 0.3).unwrap(), fit(&converted, 0.3).unwrap());
            for row in rows {
                let (a, b) = (plain.probability(&row), other.probability(&convert(row)));
                prop_assert!((a.unwrap() - b.unwrap()).abs() < 2e-6);
            }
        }

        #[test]
        fn moves_in_each_direction_and_is_never_certain(
            rows in vec([0.0..1.0, 0.0..1.0], 5..60),
            step in 0.0..1e6,
        ) {
            let (sum, [a, b]) = (fit(&rows, 0.5).unwrap(), rows[0]);
            let [low, middle, high] =
                [[a, b + step], [a, b], [a + step, b]].map(|row| sum.probability(&row).unwrap());
            prop_assert!(0.0 < low && low <= middle && middle <= high && high < 1.0);
        }
    }
}
