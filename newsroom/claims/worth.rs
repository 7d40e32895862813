//! How much a sentence resembles the claims that fact-checkers pick.
//!
//! worth = logistic(bias + the sum of its terms' weights / the root of their number)
//!
//! Its terms are its distinct words and pairs of words. Loading the `checkworthy` panel's model
//! would take longer than all else that `claims` does.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use crate::newsroom::entailment::head::logistic;

/// scripts/retrain_claims.py writes them. The bias is under the term for a sentence's start.
static WEIGHTS: LazyLock<HashMap<&str, f64>> = LazyLock::new(|| {
    let lines = include_str!("../../data/claims/worth.tsv").lines();
    let pairs = lines.filter_map(|line| line.split_once('\t'));
    pairs.map(|(term, weight)| (term, weight.parse().expect("a test reads them"))).collect()
});
const START: &str = "^";

pub(super) fn worth(sentence: &str) -> f64 {
    let sentence = sentence.to_lowercase();
    let words = sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words = words.map(|it| if it.starts_with(|c: char| c.is_ascii_digit()) { "0" } else { it });
    let (mut terms, mut last) = (BTreeSet::new(), START);
    for word in words {
        terms.extend([word.to_owned(), format!("{last} {word}")]);
        last = word;
    }
    let sum: f64 = terms.iter().filter_map(|term| WEIGHTS.get(term.as_str())).sum();
    logistic(WEIGHTS[START] + sum / (terms.len().max(1) as f64).sqrt())
}

#[cfg(test)]
mod tests {
    use super::worth;

    #[test]
    fn figures_and_effects_are_worth_more_than_wishes_and_small_talk() {
        for claim in ["Crime rose 40 percent under the last governor.", "Tap water causes cancer."]
        {
            assert!(worth(claim) > 0.5, "{claim}");
        }
        for other in ["I think we should all be kinder.", "Thank you so much for coming.", ""] {
            assert!(worth(other) < 0.5, "{other}");
        }
    }
}
