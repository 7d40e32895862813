//! Fits word weights: a ridge regression on the share that each common term has of a text's terms.

use std::cmp::Reverse;

use half::f16;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ridge::{Problem, Row};
use crate::probes::head::LOGIT_SPREAD;
use crate::probes::vector::Packed;
use crate::probes::words::{Terms, WordHead};

/// Twice as many do no better, and each takes two bytes for every fold.
const MOST_TERMS: usize = 16_000;
/// A rarer term tells its texts and not their label.
const LEAST_TEXTS: usize = 3;

/// The terms of many texts, as a matrix.
pub(super) struct Counts {
    pub terms: Terms,
    /// The column after the terms' is constant, for the bias.
    rows: Vec<Vec<(u32, f32)>>,
    /// What a term's share is multiplied by in its column.
    scales: Vec<f32>,
}

impl Counts {
    pub fn new(texts: &[Vec<u32>]) -> Self {
        let mut holders = FxHashMap::<u32, usize>::default();
        for term in texts.iter().flat_map(FxHashSet::from_iter) {
            *holders.entry(*term).or_default() += 1;
        }
        let mut common: Vec<_> = holders.into_iter().filter(|it| it.1 >= LEAST_TEXTS).collect();
        common.sort_unstable_by_key(|&(term, holders)| (Reverse(holders), term));
        common.truncate(MOST_TERMS);
        common.sort_unstable();
        let terms = Terms(Packed(common.iter().map(|it| it.0).collect()));
        let rarity =
            |&(_, holders): &(_, usize)| (texts.len() as f32 / holders as f32).ln_1p().sqrt();
        let mut scales: Vec<f32> = common.iter().map(rarity).collect();

        let row = |text: &Vec<u32>| {
            let mut places: Vec<_> = terms.places(text).collect();
            places.sort_unstable();
            let share = |same: &[usize]| same.len() as f32 / text.len() as f32 * scales[same[0]];
            places.chunk_by(usize::eq).map(|same| (same[0] as u32, share(same))).collect()
        };
        let mut rows: Vec<Vec<_>> = texts.iter().map(row).collect();
        // So that the penalty means the same for sentences as for articles.
        let mut lengths: Vec<f32> =
            rows.iter().map(|row| row.iter().map(|(_, x)| x * x).sum()).collect();
        lengths.sort_by(f32::total_cmp);
        let unit =
            lengths.get(lengths.len() / 2).filter(|it| **it > 0.0).map_or(1.0, |it| it.sqrt());
        scales.iter_mut().for_each(|scale| *scale /= unit);
        for row in &mut rows {
            row.iter_mut().for_each(|(_, x)| *x /= unit);
            row.push((terms.len() as u32, 1.0));
        }
        Self { terms, rows, scales }
    }

    /// Fitted on these rows, each with its target and a weight. The weights sum to 1, and `ridge`
    /// counts in rows. It also gives the logit of every text.
    pub fn head(
        &self,
        fitted: impl Iterator<Item = (usize, f32, f32)>,
        ridge: f32,
    ) -> (WordHead, Vec<f32>) {
        let mut problem = Problem::default();
        fitted.for_each(|(row, target, weight)| problem.add(&self.rows[row], target, weight));
        let solution = problem.solve(ridge / problem.rows.len() as f32);
        let squares = problem.rows.iter().zip(&problem.weights);
        let variance: f32 = squares.map(|(row, weight)| weight * row.dot(&solution).powi(2)).sum();
        let gain = LOGIT_SPREAD / (variance + 1e-12).sqrt();
        let weight = |(b, scale): (&f32, &f32)| f16::from_f32((gain * b * scale).clamp(-6e4, 6e4));
        let weights = Packed(solution.iter().zip(&self.scales).map(weight).collect());
        let head = WordHead { bias: gain * solution[self.terms.len()], weights };
        (head, self.rows.iter().map(|row| gain * row.dot(&solution)).collect())
    }
}
