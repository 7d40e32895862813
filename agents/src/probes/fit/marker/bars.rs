//! From out-of-fold signs to probabilities, and the probability from which a sentence is marked.

use crate::probes::fit::ridge::Problem;
use crate::probes::head::logistic;
use crate::probes::marker::Inputs;
use crate::probes::vector::{centre_and_scale, dot};

const NEWTON_STEPS: usize = 12;
/// In rows. It keeps the weights finite where the labels can be told apart without error.
const PULL: f32 = 0.5;
/// Out of fold. The bar is set on those very rows, so new ones give a little less.
const NAMED_PRECISION: f64 = 0.7;
/// On fewer, a precision is mostly chance.
const LEAST_MARKS: usize = 10;

/// How a technique fared on sentences that its signs were not fitted on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Skill {
    pub name: String,
    /// The sentences that have it.
    pub cases: usize,
    /// 0 for a name that is left out, since it is too seldom right.
    pub marked: usize,
    pub right: usize,
}

/// Logistic regression, by iteratively reweighted least squares.
pub(super) fn regress(rows: &[Inputs], truths: &[bool]) -> Inputs {
    let even = rows.iter().map(|row| (row.as_slice(), (rows.len() as f32).recip()));
    let (mut centre, mut scale) = centre_and_scale(even, rows[0].len());
    (centre[0], scale[0]) = (0.0, 1.0);
    let standard =
        |row: &Inputs| (0..row.len()).map(|at| (row[at] - centre[at]) * scale[at]).collect();
    let rows: Vec<Vec<f32>> = rows.iter().map(standard).collect();
    let mut weights = vec![0.0; centre.len()];
    for _ in 0..NEWTON_STEPS {
        let mut problem = Problem::default();
        for (row, &truth) in rows.iter().zip(truths) {
            let logit = dot(row, &weights);
            let probability = logistic(logit) as f32;
            let curvature = (probability * (1.0 - probability)).max(1e-4);
            problem.add(row, logit + (f32::from(truth) - probability) / curvature, curvature);
        }
        weights = problem.solve(PULL);
    }
    let mut plain: Inputs = std::array::from_fn(|at| weights[at] * scale[at]);
    plain[0] -= dot(&plain, &centre);
    plain
}

/// `scored` has the probability and truth of each sentence that may be marked. Any technique gets
/// the bar with the best F1, and a name the lowest at which it is mostly right.
pub(super) fn bar(mut scored: Vec<(f32, bool)>, is_named: bool, skill: &mut Skill) -> Option<f32> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut right = 0;
    let cuts = (1..).zip(&scored).filter_map(|(marked, &(probability, truth)): (usize, _)| {
        right += usize::from(truth);
        truth.then_some((probability, marked, right))
    });
    let share = |part: usize, whole: usize| part as f64 / whole as f64;
    let f1 = |&(_, marked, right): &(f32, usize, usize)| share(2 * right, marked + skill.cases);
    let is_sure = |&(_, marked, right): &(f32, usize, usize)| {
        marked >= LEAST_MARKS && share(right, marked) >= NAMED_PRECISION
    };
    let (bar, marked, right) = match is_named {
        true => cuts.filter(is_sure).last()?,
        false => cuts.max_by(|a, b| f1(a).total_cmp(&f1(b)))?,
    };
    (skill.marked, skill.right) = (marked, right);
    // Halfway to the next, or labels that are easily told apart would leave no margin.
    Some(bar.midpoint(scored.get(marked).map_or(0.0, |next| next.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_regression_finds_the_odds_of_each_kind_of_row() {
        let rows: Vec<Inputs> =
            (0..800).map(|row| [1.0, 5.0 + (row % 2) as f32, 0.0, 0.0, 0.0, 3.0, 0.0]).collect();
        let truths: Vec<_> = (0..800).map(|row| matches!(row % 8, 0 | 1 | 3 | 5)).collect();
        let weights = regress(&rows, &truths);
        let [low, high] = [0, 1].map(|row| logistic(dot(&weights, &rows[row])));
        assert!((low - 0.25).abs() < 0.01 && (high - 0.75).abs() < 0.01, "{low} {high}");
    }

    #[test]
    fn a_name_needs_enough_marks_that_are_mostly_right() {
        let scored = |sure: usize| {
            (0..100).map(|row| (1.0 - row as f32 / 100.0, row < sure || row == 60)).collect()
        };
        let mut skill = Skill::default();
        assert_eq!(bar(scored(4), true, &mut skill), None);
        assert!(bar(scored(21), true, &mut skill).is_some_and(|it| 0.79 < it && it < 0.8));
        assert_eq!((skill.marked, skill.right), (21, 21));
    }
}
