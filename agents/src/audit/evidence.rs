//! The one test that every candidate for a giveaway must pass.
//!
//! With p the share of one label's rows that have a feature and q the share of the other rows, the
//! feature must be strong, p - q ≥ 0.4, or nearly exclusive, p ≥ 0.15 and p ≥ 20 q. It must also be
//! no accident: G ≥ 2 ln(m / 0.01), where G = 2 Σ O ln(O / E) over the 2 × 2 table and m is the
//! number of tests made. Since P(G > g) ≤ exp(-g / 2), that is Bonferroni's bound at 1%.

use super::report::{Giveaway, Kind};

const STRONG_GAP: f64 = 0.4;
const EXCLUSIVE_SHARE: f64 = 0.15;
pub(super) const EXCLUSIVE_RATIO: f64 = 20.0;
const FALSE_ALARM_RATE: f64 = 0.01;

/// The labels of the rows under test.
pub(super) struct Sample<'a> {
    pub(super) labels: Vec<usize>,
    /// The number of rows with each label.
    pub(super) sizes: Vec<usize>,
    names: &'a [String],
}

#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub(super) label: usize,
    share: f64,
    share_elsewhere: f64,
}

impl Evidence {
    pub(super) fn gap(self) -> f64 {
        (self.share - self.share_elsewhere).abs()
    }

    /// Whether a row with `label` is on the side that has the feature.
    pub(super) fn is_shown_by(self, label: usize) -> bool {
        (label == self.label) == (self.share > self.share_elsewhere)
    }
}

impl<'a> Sample<'a> {
    pub(super) fn new(labels: Vec<usize>, names: &'a [String]) -> Self {
        let mut sizes = vec![0; names.len()];
        labels.iter().for_each(|&label| sizes[label] += 1);
        Self { labels, sizes, names }
    }

    /// The label best set apart by a feature that `counts[label]` rows have, if any passes.
    pub(super) fn test(&self, counts: &[usize], candidates: usize) -> Option<Evidence> {
        let total: usize = counts.iter().sum();
        let by_label = counts.iter().enumerate();
        let passed =
            by_label.filter_map(|(it, &own)| self.test_label(it, own, total - own, candidates));
        passed.max_by(|one, other| one.gap().total_cmp(&other.gap()))
    }

    /// Tests a feature that `own` rows with `label` have, and `others` of the rest.
    pub(super) fn test_label(
        &self,
        label: usize,
        own: usize,
        others: usize,
        candidates: usize,
    ) -> Option<Evidence> {
        let (size, rest) = (self.sizes[label], self.labels.len() - self.sizes[label]);
        if size == 0 || rest == 0 {
            return None;
        }
        let (p, q) = (own as f64 / size as f64, others as f64 / rest as f64);
        // Between two labels, a lack in one is found as a presence in the other.
        let is_lacking =
            || q - p >= STRONG_GAP && self.sizes.iter().filter(|&&it| it > 0).count() > 2;
        let is_exclusive = p >= EXCLUSIVE_SHARE && p >= EXCLUSIVE_RATIO * q;
        let is_telling = p - q >= STRONG_GAP || is_exclusive || is_lacking();
        let is_sure = || {
            let tests = (candidates * self.sizes.len()) as f64;
            g_statistic([[own, size - own], [others, rest - others]])
                >= 2.0 * (tests / FALSE_ALARM_RATE).ln()
        };
        (is_telling && is_sure()).then_some(Evidence { label, share: p, share_elsewhere: q })
    }

    pub(super) fn giveaway(
        &self,
        evidence: Evidence,
        kind: Kind,
        place: &str,
        feature: String,
    ) -> Giveaway {
        let Evidence { label, share, share_elsewhere } = evidence;
        let (place, label) = (place.to_owned(), self.names[label].clone());
        Giveaway { kind, place, feature, label, share, share_elsewhere, example: None }
    }
}

fn g_statistic(table: [[usize; 2]; 2]) -> f64 {
    let table = table.map(|row| row.map(|count| count as f64));
    let total: f64 = table.iter().flatten().sum();
    let term = |(row, column): (usize, usize)| {
        let observed = table[row][column];
        let expected =
            (table[row][0] + table[row][1]) * (table[0][column] + table[1][column]) / total;
        if observed > 0.0 { observed * (observed / expected).ln() } else { 0.0 }
    };
    2.0 * [(0, 0), (0, 1), (1, 0), (1, 1)].map(term).iter().sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::{Sample, g_statistic};

    #[test]
    fn a_perfect_split_of_n_rows_has_g_of_2_n_ln_2() {
        assert!((g_statistic([[10, 0], [0, 10]]) - 40.0 * 2f64.ln()).abs() < 1e-9);
        assert!(g_statistic([[3, 6], [10, 20]]).abs() < 1e-9);
    }

    #[test]
    fn a_feature_must_be_both_telling_and_sure() {
        let names = ["a", "b", "c"].map(String::from);
        let found = |rows: usize, counts: &[usize]| {
            let labels = (0..rows * counts.len()).map(|row| row / rows).collect();
            Sample::new(labels, &names[..counts.len()]).test(counts, 1000).map(|it| it.label)
        };
        assert_eq!(found(1000, &[200, 800]), Some(1));
        assert_eq!(found(1000, &[200, 2]), Some(0));
        assert_eq!(found(1000, &[900, 900, 0]), Some(2));
        assert_eq!(found(1000, &[300, 600]), None);
        assert_eq!(found(4, &[4, 0]), None);
    }
}
