//! Seeded, stratified splits in which rows that belong together stay together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::scores::MOST_LABELS;

/// A kind with fewer units than this cannot be spread evenly, and trying would starve the small parts.
const FEWEST_UNITS_OF_A_KIND: usize = 10;

/// What a split must know of each row.
pub(super) struct Splitter<'a> {
    pub(super) units: &'a [usize],
    pub(super) truth: &'a [usize],
    /// Each kind of row is spread over the parts like each label.
    pub(super) kinds: &'a [usize],
    pub(super) seed: u64,
}

/// A kind and a label. The kinds that are too small to spread share `None`.
type Stratum = (Option<usize>, usize);

impl Splitter<'_> {
    /// Every row's stratum, going by the units among `rows`.
    fn strata(&self, rows: &[usize]) -> Vec<Stratum> {
        let key = |row: usize| (self.kinds[row], self.truth[row]);
        let mut units = HashMap::<_, HashSet<_>>::new();
        for &row in rows {
            let found = units.entry(key(row)).or_default();
            if found.len() < FEWEST_UNITS_OF_A_KIND {
                found.insert(self.units[row]);
            }
        }
        units.retain(|_, found| found.len() == FEWEST_UNITS_OF_A_KIND);
        let stratum = |(kind, label)| (units.contains_key(&(kind, label)).then_some(kind), label);
        (0..self.truth.len()).map(key).map(stratum).collect()
    }

    /// Deals `rows` into one part for each of the positive `shares`. Every part gets every label
    /// if the units allow it.
    pub(super) fn deal(&self, rows: &[usize], shares: &[f64]) -> Vec<Vec<usize>> {
        let strata = self.strata(rows);
        let stratum = |row: usize| strata[row];
        let mut rows = rows.to_vec();
        rows.sort_by_key(|&row| (self.units[row], stratum(row)));
        let mut units: Vec<_> = rows.chunk_by(|&a, &b| self.units[a] == self.units[b]).collect();
        units.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        // Large units go first, so that small ones can even things out. The order is only rough,
        // or the seed would have no say among groups of different sizes.
        units.sort_by_key(|unit| Reverse(unit.len().ilog2()));

        let labels_of =
            |unit: &[usize]| unit.iter().map(|&row| self.truth[row]).collect::<BTreeSet<_>>();
        let mut units_left = [0; MOST_LABELS];
        units.iter().flat_map(|unit| labels_of(unit)).for_each(|label| units_left[label] += 1);
        let mut totals = BTreeMap::<_, f64>::new();
        rows.iter().for_each(|&row| *totals.entry(stratum(row)).or_default() += 1.0);
        let mut parts = vec![Part::default(); shares.len()];
        for unit in units {
            let labels = labels_of(unit);
            let lacking = |label: usize| parts.iter().filter(|part| !part.labels[label]).count();
            // The last units of a label go to the parts that still lack it.
            let needs = |part: &Part| {
                labels.iter().filter(|&&l| !part.labels[l] && units_left[l] <= lacking(l)).count()
            };
            let blocks = || unit.chunk_by(|&a, &b| stratum(a) == stratum(b));
            // How much the unit would add to the sum over strata of count^2 / wanted count, which
            // is least when every part holds its share of every stratum.
            let cost = |part: usize| -> f64 {
                let costs = blocks().map(|block| {
                    let (stratum, added) = (stratum(block[0]), block.len() as f64);
                    let held = parts[part].counts.get(&stratum).copied().unwrap_or_default();
                    added * (2.0 * held + added) / (shares[part] * totals[&stratum])
                });
                costs.sum()
            };
            let chosen = (0..parts.len()).min_by(|&a, &b| {
                needs(&parts[b]).cmp(&needs(&parts[a])).then(cost(a).total_cmp(&cost(b)))
            });
            let part = &mut parts[chosen.unwrap_or_default()];
            for block in blocks() {
                *part.counts.entry(stratum(block[0])).or_default() += block.len() as f64;
            }
            part.rows.extend(unit);
            for label in labels {
                part.labels[label] = true;
                units_left[label] -= 1;
            }
        }
        parts.iter_mut().for_each(|part| part.rows.sort_unstable());
        parts.into_iter().map(|part| part.rows).collect()
    }
}

#[derive(Clone, Default)]
struct Part {
    rows: Vec<usize>,
    counts: BTreeMap<Stratum, f64>,
    labels: [bool; MOST_LABELS],
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const SHARES: [f64; 3] = [0.64, 0.16, 0.2];

    fn deal(units: &[usize], truth: &[usize], seed: u64) -> Vec<Vec<usize>> {
        let rows: Vec<_> = (0..units.len()).collect();
        Splitter { units, truth, kinds: &vec![0; rows.len()], seed }.deal(&rows, &SHARES)
    }

    #[test]
    fn three_groups_of_each_label_are_enough() {
        let (units, truth): (Vec<_>, Vec<_>) = (0..60).map(|row| (row / 10, row / 30)).unzip();
        for part in deal(&units, &truth, 1) {
            assert_eq!((part.len(), part.iter().filter(|&&row| truth[row] == 1).count()), (20, 10));
        }
    }

    #[test]
    fn three_rows_of_a_rare_label_reach_every_part() {
        let (units, truth): (Vec<_>, Vec<_>) = (0..200).map(|row| (row, (row / 3).min(31))).unzip();
        for part in deal(&units, &truth, 1) {
            assert_eq!(part.iter().map(|&row| truth[row]).collect::<HashSet<_>>().len(), 32);
        }
    }

    #[test]
    fn kinds_are_spread_unless_they_are_the_groups() {
        let (rows, truth): (Vec<_>, Vec<_>) = (0..1250).map(|row| (row, row % 2)).unzip();
        let kinds: &Vec<_> = &rows.iter().map(|row| row / 50).collect();
        let deal = |units| Splitter { units, truth: &truth, kinds, seed: 1 }.deal(&rows, &SHARES);
        let of_first_kind = |part: &Vec<usize>| part.iter().filter(|&&row| row < 50).count();
        assert!(deal(&rows).iter().map(of_first_kind).eq([32, 8, 10]));
        assert!(deal(kinds).iter().map(Vec::len).eq([800, 200, 250]));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn single_rows_are_stratified(sizes in proptest::collection::vec(10..200usize, 2..6), seed: u64) {
            let truth = sizes.iter().enumerate().flat_map(|(label, &size)| vec![label; size]);
            let (units, truth): (Vec<_>, Vec<_>) = truth.enumerate().unzip();
            let parts = deal(&units, &truth, seed);
            for (part, share) in parts.iter().zip(SHARES) {
                for (label, &all) in sizes.iter().enumerate() {
                    let held = part.iter().filter(|&&row| truth[row] == label).count();
                    prop_assert!((held as f64 - share * all as f64).abs() <= 1.0);
                }
            }
            prop_assert_ne!(parts, deal(&units, &truth, seed ^ 1));
        }

        #[test]
        fn every_row_is_dealt_once_and_no_unit_is_cut(
            rows in proptest::collection::vec((0..30usize, 0..4usize), 1..200),
            seed: u64,
        ) {
            let (units, truth): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let parts = deal(&units, &truth, seed);
            let mut homes = HashMap::new();
            for (part, rows) in parts.iter().enumerate() {
                prop_assert!(rows.iter().all(|&row| *homes.entry(units[row]).or_insert(part) == part));
            }
            let mut dealt = parts.concat();
            dealt.sort_unstable();
            prop_assert!(dealt.into_iter().eq(0..units.len()));
        }
    }
}
