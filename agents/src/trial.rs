//! The trial that shows whether a model's answers mean anything.
//!
//! A small model answers fluently, and its scores may be constant, noise or upside down. So it
//! scores a few contrast pairs, in each of which one agent's score has to rise.

use std::fmt;

use crate::error::Result;
use crate::jury::Jury;
use crate::probes::Contrast;

const PAIRS: usize = 12;
/// A smaller change is what a longer text or another word does to any model.
const LEAST_CHANGE: f64 = 0.02;
/// The lead of right over wrong pairs, as a share of all.
const LEAST_LEAD: f64 = 0.55;
/// The edits are blatant. SmolLM2-1.7B reverses two, and ranks real articles upside down.
const MOST_WRONG: usize = 1;

/// How a model did on some contrast pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    pairs: usize,
    right: usize,
    wrong: usize,
}

impl Trial {
    /// `rises` has `None` for a pair that could not be scored.
    fn of(rises: &[Option<f64>]) -> Self {
        let count = |sign: f64| rises.iter().flatten().filter(move |it| sign * *it >= LEAST_CHANGE);
        Self { pairs: rises.len(), right: count(1.0).count(), wrong: count(-1.0).count() }
    }

    pub fn is_passed(&self) -> bool {
        let lead = self.right as f64 - self.wrong as f64;
        self.wrong <= MOST_WRONG && lead > LEAST_LEAD * self.pairs as f64
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pairs, right, wrong } = self;
        write!(
            out,
            "of {pairs} contrast pairs it put {right} in the right order and {wrong} in the wrong \
             one, and did not tell {} apart",
            pairs - right - wrong
        )
    }
}

impl Jury {
    /// Scores the first pairs of a contrast set that was read for this jury's panel. The answers
    /// are cached like any others, so only a model's first trial takes time.
    pub fn trial(&mut self, contrast: &Contrast) -> Result<Trial> {
        let (texts, pairs) = contrast.first_pairs(PAIRS);
        let assessed = self.score(&texts, &|_| {})?;
        let score = |text: usize, agent: usize| assessed[text].as_ref().ok()?.scores.get(agent);
        let rises =
            pairs.iter().map(|it| Some(score(it.edited, it.agent)? - score(it.base, it.agent)?));
        Ok(Trial::of(&rises.collect::<Vec<_>>()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(right: usize, wrong: usize, rest: Option<f64>) -> bool {
        let mut rises = [vec![Some(0.3); right], vec![Some(-0.3); wrong]].concat();
        rises.resize(PAIRS, rest);
        Trial::of(&rises).is_passed()
    }

    #[test]
    fn only_a_clear_lead_of_right_pairs_passes() {
        assert!(passes(11, 1, None) && passes(7, 0, Some(0.0)));
        assert!(!passes(9, 2, Some(0.0)) && !passes(0, 12, None));
        assert!(!passes(0, 0, Some(0.01)) && !passes(6, 0, None));
    }
}
