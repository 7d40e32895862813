//! How soon a story should be looked at. It orders a list, and is no probability.
//!
//! z = concern + 1.5 · (worth − ½) + 0.7 · ln(copies)
//!
//! The concern is the log of the odds of the risk over those of the threshold, so no prior moves
//! it. The priority is 90 · logistic(z), or 90 + 10 · logistic(z) for a refuted claim.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::newsroom::entailment::head::logistic;

const WORTH_WEIGHT: f64 = 1.5;
const COPY_WEIGHT: f64 = 0.7;
/// Beyond this, a sound wire report would climb past what reads as unreliable.
const MOST_COPIES: usize = 20;
const REFUTED_FROM: f64 = 90.0;
/// Between the undecided and most of what reads as reliable.
const UNJUDGED: f64 = -2.0;
const NOT_NEWS: f64 = -7.0;
/// Added for another fact-check, to a concern that is at least the threshold's.
const FACT_CHECKED: f64 = 1.0;

/// What the writing gives grounds for.
#[derive(Clone, Copy)]
pub(super) enum Concern {
    Risk { probability: f64, threshold: f64 },
    Unjudged,
    NotNews,
}

/// The fact-check that an article may be at odds with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cited {
    None,
    Other,
    Refuted,
}

/// An article's priority before its copies count.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Urgency {
    is_refuted: bool,
    log_odds: f64,
}

fn logit(share: f64) -> f64 {
    let share = share.clamp(0.001, 0.999);
    (share / (1.0 - share)).ln()
}

impl Urgency {
    /// `worth` is the check-worthiness of its top claim, from 0 to 1.
    pub(super) fn new(concern: Concern, cited: Cited, worth: f64) -> Self {
        let concern = match concern {
            Concern::Risk { probability, threshold } => logit(probability) - logit(threshold),
            Concern::Unjudged => UNJUDGED,
            Concern::NotNews => NOT_NEWS,
        };
        let concern = if cited == Cited::Other { concern.max(0.0) + FACT_CHECKED } else { concern };
        let log_odds = concern + WORTH_WEIGHT * (worth - 0.5);
        Self { is_refuted: cited == Cited::Refuted, log_odds }
    }

    /// From 0 to 100, for a story of so many articles.
    pub(crate) fn priority(self, copies: usize) -> f64 {
        let recurrence = COPY_WEIGHT * (copies.clamp(1, MOST_COPIES) as f64).ln();
        let share = logistic(self.log_odds + recurrence);
        match self.is_refuted {
            true => REFUTED_FROM + (100.0 - REFUTED_FROM) * share,
            false => REFUTED_FROM * share,
        }
    }

    /// An article that has none comes lowest.
    pub(crate) fn order(one: Option<Self>, other: Option<Self>) -> Ordering {
        one.partial_cmp(&other).unwrap_or(Ordering::Equal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn priority(probability: f64, cited: Cited, worth: f64, copies: usize) -> f64 {
        Urgency::new(Concern::Risk { probability, threshold: 0.75 }, cited, worth).priority(copies)
    }

    #[test]
    fn each_sign_raises_it_and_a_refuted_claim_outranks_all() {
        let plain = priority(0.75, Cited::None, 0.5, 1);
        assert_eq!(plain, 45.0);
        for raised in [
            priority(0.8, Cited::None, 0.5, 1),
            priority(0.01, Cited::Other, 0.5, 1),
            priority(0.75, Cited::None, 0.6, 1),
            priority(0.75, Cited::None, 0.5, 2),
        ] {
            assert!(raised > plain);
        }
        assert!(priority(0.0, Cited::Refuted, 0.0, 1) > priority(1.0, Cited::Other, 1.0, 999));
        assert!(priority(0.1, Cited::None, 1.0, 999) < plain, "a much reprinted sound report");
    }

    #[test]
    fn a_prior_does_not_move_it() {
        // The odds of 0.9 and of 0.75, each divided by 9.
        let moved = Concern::Risk { probability: 0.5, threshold: 0.25 };
        let moved = Urgency::new(moved, Cited::None, 0.5).priority(1);
        assert!((moved - priority(0.9, Cited::None, 0.5, 1)).abs() < 1e-9);
    }
}
