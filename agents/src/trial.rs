//! The trial that shows whether a model's answers mean anything.
//!
//! A small model answers fluently, and its scores may be constant, noise or upside down. So it
//! scores contrast pairs, in each of which one agent's score has to rise. As in Wald's sequential
//! test, each pair wins or loses points, and more are read only while the sum is near zero.

use std::fmt;

use crate::error::Result;
use crate::jury::Jury;
use crate::probes::Contrast;

/// The pairs after which the points are counted. After the last, any above zero pass.
const ROUNDS: [usize; 4] = [16, 32, 64, 96];
/// So many points either way end the trial early.
const CLEAR_POINTS: isize = 16;
/// A right pair wins one point, and a pair that is not told apart loses one. The edits are blatant,
/// so a wrong one loses more: a model breaks even if it reverses one pair in five.
const WRONG_POINTS: isize = 4;
/// A smaller change is what a longer text or another word does to any model.
const LEAST_CHANGE: f64 = 0.02;

/// How a model did on some contrast pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trial {
    right: usize,
    wrong: usize,
    level: usize,
    unscored: usize,
}

impl Trial {
    fn add(&mut self, rise: Option<f64>) {
        *match rise {
            Some(rise) if rise >= LEAST_CHANGE => &mut self.right,
            Some(rise) if rise <= -LEAST_CHANGE => &mut self.wrong,
            Some(_) => &mut self.level,
            None => &mut self.unscored,
        } += 1;
    }

    fn pairs(&self) -> usize {
        self.right + self.wrong + self.level + self.unscored
    }

    fn points(&self) -> isize {
        let untold = (self.level + self.unscored) as isize;
        self.right as isize - untold - WRONG_POINTS * self.wrong as isize
    }

    fn is_clear(&self) -> bool {
        self.points().abs() >= CLEAR_POINTS
    }

    pub fn is_passed(&self) -> bool {
        self.points() > 0
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { right, wrong, level, unscored } = self;
        write!(
            out,
            "of {} contrast pairs it put {right} in the right order and {wrong} in the wrong one, \
             and did not tell {level} apart",
            self.pairs()
        )?;
        match unscored {
            0 => Ok(()),
            _ => write!(out, "; its answers to {unscored} were no scores"),
        }
    }
}

impl Jury {
    /// Scores the first pairs of a contrast set that was read for this jury's panel. The answers
    /// are cached like any others, so only a model's first trial takes time.
    pub fn trial(&mut self, contrast: &Contrast) -> Result<Trial> {
        let (mut trial, mut assessed) = (Trial::default(), Vec::new());
        for count in ROUNDS {
            let (texts, pairs) = contrast.first_pairs(count);
            if trial.is_clear() || pairs.len() == trial.pairs() {
                break;
            }
            assessed.extend(self.score(&texts[assessed.len()..], &|_| {})?);
            let score = |text: usize, agent: usize| assessed[text].as_ref().ok()?.scores.get(agent);
            let rises = (pairs[trial.pairs()..].iter())
                .map(|it| Some(score(it.edited, it.agent)? - score(it.base, it.agent)?));
            rises.for_each(|rise| trial.add(rise));
        }
        Ok(trial)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Exactly, for a model that gets each pair right and wrong with these chances.
    fn chance_of_passing(right: f64, wrong: f64) -> f64 {
        let outcomes = [(1.0, right), (-1.0, wrong), (0.0, 1.0 - right - wrong)];
        let (mut open, mut passed) = (vec![(Trial::default(), 1.0)], 0.0);
        for pairs in 1..=ROUNDS[3] {
            let mut by_points = BTreeMap::new();
            for (trial, chance) in open.drain(..) {
                for (rise, share) in outcomes {
                    let mut next = trial;
                    next.add(Some(rise));
                    by_points.entry(next.points()).or_insert((next, 0.0)).1 += chance * share;
                }
            }
            for (trial, chance) in by_points.into_values() {
                match pairs == ROUNDS[3] || (ROUNDS.contains(&pairs) && trial.is_clear()) {
                    true => passed += chance * f64::from(trial.is_passed()),
                    false => open.push((trial, chance)),
                }
            }
        }
        passed
    }

    /// As docs/methods.md states them.
    #[test]
    fn the_error_rates_are_small_both_ways() {
        for (right, wrong) in [(0.9, 0.1), (0.7, 0.0)] {
            assert!(chance_of_passing(right, wrong) > 0.997);
        }
        assert!(chance_of_passing(2.0 / 3.0, 1.0 / 3.0) < 0.02);
        assert!(chance_of_passing(0.5, 0.5) < 0.0001 && chance_of_passing(0.0, 0.0) == 0.0);
    }
}
