//! The baseline that needs no language model: logistic regression on words and word pairs.
//!
//! It is scikit-learn's `TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)` and
//! `LogisticRegression(C=10, class_weight="balanced", solver="liblinear")`, except that a single
//! letter is a word too. The regression is solved by coordinate descent on its dual: Yu, Huang and
//! Lin, "Dual coordinate descent methods for logistic regression and maximum entropy models", 2011.

use newsjury_text::{phrase_key, words};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::stats::logistic;

const LEAST_TEXTS: usize = 2;
const COST: f64 = 10.0;
const MOST_PASSES: usize = 100;
/// A pass in which no row's logit is further than this from its optimum is the last.
const TOLERANCE: f64 = 0.01;
const BISECTIONS: usize = 24;

/// A text's terms, by their place in the vocabulary, each with its value.
type Row = Vec<(u32, f32)>;

/// The terms of some texts, each with 1 + ln(its count).
pub(crate) struct Terms {
    rows: Vec<Row>,
    vocabulary: usize,
}

impl Terms {
    pub(crate) fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut rows: Vec<_> = texts.map(hashed_terms).collect();
        let mut all: Vec<_> = rows.iter().flatten().map(|term| term.0).collect();
        all.sort_unstable();
        let common = all.chunk_by(u32::eq).filter(|holders| holders.len() >= LEAST_TEXTS);
        let known: Vec<_> = common.map(|holders| holders[0]).collect();
        for row in &mut rows {
            let place = |&(hash, value): &(u32, f32)| {
                Some((known.binary_search(&hash).ok()? as u32, value))
            };
            *row = row.iter().filter_map(place).collect();
        }
        Self { rows, vocabulary: known.len() }
    }

    /// For each of the `scored` texts, the logit of each of the `labels` against the rest. The
    /// vocabulary and all weights come from the `fitted` texts alone.
    pub(crate) fn logits(
        &self,
        [fitted, scored]: [&[usize]; 2],
        truth: &[usize],
        labels: &[usize],
    ) -> Vec<Vec<f64>> {
        let mut holders = vec![0; self.vocabulary];
        fitted.iter().flat_map(|&row| &self.rows[row]).for_each(|it| holders[it.0 as usize] += 1);
        let rarity = |&holders: &usize| {
            let rarity = ((1 + fitted.len()) as f32 / (1 + holders) as f32).ln() + 1.0;
            if holders >= LEAST_TEXTS { rarity } else { 0.0 }
        };
        let rarities: Vec<_> = holders.iter().map(rarity).collect();
        let vector = |&row: &usize| -> Row {
            let weighted =
                self.rows[row].iter().map(|&(term, x)| (term, x * rarities[term as usize]));
            let terms = weighted.filter(|term| term.1 > 0.0);
            let length = terms.clone().map(|term| term.1 * term.1).sum::<f32>().sqrt();
            // The last column is constant, for the intercept.
            terms
                .map(|(term, x)| (term, x / length))
                .chain([(self.vocabulary as u32, 1.0)])
                .collect()
        };
        let rows: Vec<_> = fitted.iter().map(vector).collect();
        let regression = |&label: &usize| {
            let has_it: Vec<_> = fitted.iter().map(|&row| truth[row] == label).collect();
            regression(&rows, &has_it, self.vocabulary + 1)
        };
        let weights: Vec<_> = labels.iter().map(regression).collect();
        let logits = |row: Row| weights.iter().map(|weights| dot(&row, weights)).collect();
        scored.iter().map(vector).map(logits).collect()
    }
}

fn hashed_terms(text: &str) -> Row {
    let keys: Vec<_> = words(text).map(|word| word.key).collect();
    let pairs = keys.windows(2).map(|pair| phrase_key(pair[0], pair[1]));
    let mut terms: Vec<_> =
        keys.iter().copied().chain(pairs).map(|key| (key ^ key >> 32) as u32).collect();
    terms.sort_unstable();
    terms.chunk_by(u32::eq).map(|same| (same[0], 1.0 + (same.len() as f32).ln())).collect()
}

fn dot(row: &Row, weights: &[f32]) -> f64 {
    row.iter().map(|&(term, x)| x * weights[term as usize]).sum::<f32>().into()
}

/// The w that minimises |w|² / 2 + Σ c·ln(1 + e^(−y w·x)), with y = ±1. It is Σ a·y·x, where each
/// row's a = c·logistic(−y w·x). Each step settles one row's a, with the others held.
fn regression(rows: &[Row], is_positive: &[bool], width: usize) -> Vec<f32> {
    let sizes = [false, true].map(|side| is_positive.iter().filter(|&&it| it == side).count());
    let costs = sizes.map(|size| COST * rows.len() as f64 / (2 * size) as f64);
    let squares: Vec<f32> = rows.iter().map(|row| row.iter().map(|it| it.1 * it.1).sum()).collect();
    let (mut weights, mut shares) = (vec![0.0; width], vec![0.0; rows.len()]);
    let (mut order, mut random) = (Vec::from_iter(0..rows.len()), ChaCha8Rng::seed_from_u64(0));
    for _ in 0..MOST_PASSES {
        order.shuffle(&mut random);
        let mut largest_step = 0.0;
        for &row in &order {
            let (sign, cost) = if is_positive[row] { (1.0, costs[1]) } else { (-1.0, costs[0]) };
            let square = f64::from(squares[row]);
            let without_it = sign * dot(&rows[row], &weights) - square * shares[row];
            let (mut low, mut high) = (0.0, cost * logistic(-without_it));
            for _ in 0..BISECTIONS {
                let middle = f64::midpoint(low, high);
                let is_short = middle < cost * logistic(-without_it - square * middle);
                *(if is_short { &mut low } else { &mut high }) = middle;
            }
            let step = low - std::mem::replace(&mut shares[row], low);
            let factor = (sign * step) as f32;
            rows[row].iter().for_each(|&(term, x)| weights[term as usize] += factor * x);
            largest_step = f64::max(largest_step, square * step.abs());
        }
        if largest_step < TOLERANCE {
            break;
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{labels, numbers, reference};

    #[test]
    fn matches_scikit_learn() {
        let case = &reference()["tf_idf"];
        let texts = case["texts"].as_array().unwrap().iter().map(|text| text.as_str().unwrap());
        let (truth, expected) = (labels(&case["truth"]), numbers(&case["logits"]));
        let rows: Vec<_> = (0..truth.len()).collect();
        let (fitted, scored) = rows.split_at(truth.len() - expected.len());
        let found = Terms::of(texts).logits([fitted, scored], &truth, &[1]);
        for (found, expected) in found.iter().zip(expected) {
            assert!((found[0] - expected).abs() < 0.02, "{found:?} is not {expected}");
        }
    }
}
