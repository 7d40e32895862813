//! Word weights: what a text's plain words and word pairs add to a probe. They know phrases that
//! the mean of a small model's states blurs, and they err on other texts than it does.

use half::f16;
use newsjury_text::{phrase_key, words};
use serde::{Deserialize, Serialize};

use super::vector::Packed;

/// The hashes of a sentence's words, and of each with the one before it.
pub(super) fn terms(sentence: &str) -> Vec<u32> {
    let keys: Vec<u64> = words(sentence).map(|word| word.key).collect();
    let pairs = keys.windows(2).map(|pair| phrase_key(pair[0], pair[1]));
    keys.iter().copied().chain(pairs).map(|key| (key ^ key >> 32) as u32).collect()
}

/// The terms that have a weight, rising.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Terms(pub Packed<u32>);

impl Terms {
    pub fn len(&self) -> usize {
        self.0.0.len()
    }

    /// The place of each of these terms that is known, as often as it occurs.
    pub fn places<'a>(&'a self, terms: &'a [u32]) -> impl Iterator<Item = usize> + 'a {
        terms.iter().filter_map(|term| self.0.0.binary_search(term).ok())
    }
}

/// A weight for each known term.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct WordHead {
    pub bias: f32,
    pub weights: Packed<f16>,
}

impl WordHead {
    /// The bias, and the mean weight of all of a sentence's terms.
    pub fn logit(&self, known: &Terms, terms: &[u32]) -> f32 {
        let sum: f32 = known.places(terms).map(|place| self.weights.0[place].to_f32()).sum();
        self.bias + sum / terms.len().max(1) as f32
    }

    pub fn suits(&self, known: &Terms) -> bool {
        self.bias.is_finite() && self.weights.0.len() == known.len()
    }
}

/// The word weights of probes.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Words {
    /// Of each agent's logit. The states give the rest.
    pub share: f32,
    pub terms: Terms,
    /// One fitted without each fold, and last one fitted on all rows.
    pub heads: Vec<WordHead>,
}

impl Words {
    pub fn is_consistent(&self, folds: usize) -> bool {
        (0.0..=1.0).contains(&self.share)
            && self.heads.len() == folds + 1
            && self.heads.iter().all(|head| head.suits(&self.terms))
    }
}
