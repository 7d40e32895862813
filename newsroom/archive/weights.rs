//! From features to a probability: three logistic regressions, which scripts/fit_matcher.py fits.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::newsroom::entailment::head::Head;

pub(super) const FILE: &str = include_str!("../../data/archive/matcher.json");

pub(super) static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| serde_json::from_str(FILE).expect("what ships is valid"));

#[derive(Deserialize)]
pub(super) struct Weights {
    /// From this probability on, a candidate is a match.
    pub threshold: f64,
    /// Added to the log-odds for the parts of a longer text, of which some always share a subject
    /// with some fact-check. They count only as far as the part does not entail the claim.
    pub headline_shift: f64,
    pub sentence_shift: f64,
    /// For two texts in one language.
    pub terms: Head,
    /// For two languages, which share only names and numbers.
    pub meaning: Head,
    /// For English, which the cross-encoder reads.
    pub reranked: Head,
}
