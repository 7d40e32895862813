//! Verdicts counted against labels, and their F1.

use super::ratio;
use crate::stats::mean;

/// How often the rows of each label got each verdict, or none. Labels count from 0, and one past
/// the last panics.
#[derive(Clone, Debug)]
pub struct Confusion {
    /// Indexed by label, then by verdict.
    pub(super) grid: Vec<Vec<u64>>,
    /// By label.
    unjudged: Vec<usize>,
}

impl Confusion {
    /// With no rows yet.
    pub fn new(labels: usize) -> Self {
        Self { grid: vec![vec![0; labels]; labels], unjudged: vec![0; labels] }
    }

    /// Counts a row. One without a verdict is a miss for its label.
    pub fn add(&mut self, label: usize, verdict: Option<usize>) {
        match verdict {
            Some(verdict) => self.grid[label][verdict] += 1,
            None => self.unjudged[label] += 1,
        }
    }

    /// The number of rows without a verdict.
    pub fn unjudged(&self) -> usize {
        self.unjudged.iter().sum()
    }

    /// The harmonic mean of a label's precision and recall. `None` if no row or verdict has it.
    pub fn f1(&self, label: usize) -> Option<f64> {
        let [hits, rows, chosen] = self.counts(label);
        f1(hits, rows + chosen - 2 * hits)
    }

    /// The mean over the labels that have an F1.
    pub fn macro_f1(&self) -> Option<f64> {
        let each: Vec<_> = (0..self.grid.len()).filter_map(|label| self.f1(label)).collect();
        (!each.is_empty()).then(|| mean(&each))
    }

    /// The rows that have this label and got it, all that have it, and all that got it.
    pub(super) fn counts(&self, label: usize) -> [u64; 3] {
        let rows = self.grid[label].iter().sum::<u64>() + self.unjudged[label] as u64;
        [self.grid[label][label], rows, self.grid.iter().map(|verdicts| verdicts[label]).sum()]
    }
}

/// F1 = 2 TP / (2 TP + FP + FN).
pub(super) fn f1(hits: u64, misses: u64) -> Option<f64> {
    ratio(2 * hits, 2 * hits + misses)
}

#[cfg(test)]
mod tests {
    use super::Confusion;

    #[test]
    fn a_row_without_a_verdict_counts_as_missed() {
        let mut confusion = Confusion::new(3);
        confusion.grid = vec![vec![3, 1, 0], vec![1, 1, 0], vec![0; 3]];
        [Some(1), None, None].into_iter().for_each(|verdict| confusion.add(1, verdict));
        assert_eq!([0, 1, 2].map(|label| confusion.f1(label)), [Some(0.75), Some(0.5), None]);
        assert_eq!((confusion.macro_f1(), confusion.unjudged()), (Some(0.625), 2));
    }
}
