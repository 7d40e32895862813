//! Where the verdict turns from the negative label to the positive one.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::error::{Error, Result};

/// Sums of weights that differ by less than this are equal.
const TIE: f64 = 1e-9;

/// How the validation rows set the threshold between two labels. As text: `youden`, `f1` or
/// `fpr=0.01`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ThresholdRule {
    /// The highest Youden's J = true positive rate - false positive rate.
    #[default]
    Youden,
    /// The highest F1 of the positive label.
    F1,
    /// The most true positives with at most this share of the negative rows flagged.
    FalsePositiveRate(f64),
}

/// Every figure is flat between two neighbouring probabilities, so a threshold is the middle of
/// such a gap, as far as can be from the rows on either side.
struct Gap {
    middle: f64,
    /// The weights of the rows above it.
    true_positives: f64,
    false_positives: f64,
}

impl ThresholdRule {
    /// `truth` holds both labels.
    pub(crate) fn apply(self, probabilities: &[f64], truth: &[bool], weights: &[f64]) -> f64 {
        let gaps = gaps(probabilities, truth, weights);
        let (positives, negatives) = (gaps[0].true_positives, gaps[0].false_positives);
        let merit = |&Gap { true_positives: tp, false_positives: fp, .. }: &Gap| match self {
            Self::Youden => tp / positives - fp / negatives,
            Self::F1 => 2.0 * tp / (tp + fp + positives),
            Self::FalsePositiveRate(most) if fp / negatives > most + TIE => -1.0,
            Self::FalsePositiveRate(_) => tp / positives,
        };
        let best = gaps.iter().map(merit).fold(0.0, f64::max);
        let equals: Vec<_> =
            gaps.iter().filter(|gap| merit(gap) > best - TIE).map(|gap| gap.middle).collect();
        let (lowest, highest) = (equals[0], equals[equals.len() - 1]);
        match self {
            // It catches as many, and accuses the fewest.
            Self::FalsePositiveRate(_) => highest,
            // No threshold beats chance.
            _ if best <= TIE => 0.5,
            _ => {
                let off_centre = |middle: &f64| (middle - lowest.midpoint(highest)).abs();
                let central =
                    equals.into_iter().min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)));
                central.unwrap_or(lowest)
            }
        }
    }
}

/// Ascending, from the gap below all rows to the one above them.
fn gaps(probabilities: &[f64], truth: &[bool], weights: &[f64]) -> Vec<Gap> {
    let mut order: Vec<_> = (0..truth.len()).collect();
    order.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
    let (mut gaps, mut above, mut flagged) = (Vec::new(), 1.0, [0.0; 2]);
    let gap = |below: f64, above, [false_positives, true_positives]: [f64; 2]| Gap {
        middle: below.midpoint(above),
        true_positives,
        false_positives,
    };
    for tied in order.chunk_by(|&a, &b| probabilities[a] == probabilities[b]) {
        gaps.push(gap(probabilities[tied[0]], above, flagged));
        tied.iter().for_each(|&row| flagged[usize::from(truth[row])] += weights[row]);
        above = probabilities[tied[0]];
    }
    gaps.push(gap(0.0, above, flagged));
    gaps.reverse();
    gaps
}

impl FromStr for ThresholdRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let rate = text.strip_prefix("fpr=").and_then(|rate| match rate.strip_suffix('%') {
            Some(percent) => percent.parse().ok().map(|percent: f64| percent / 100.0),
            None => rate.parse().ok(),
        });
        match (text.as_str(), rate) {
            ("youden", _) => Ok(Self::Youden),
            ("f1", _) => Ok(Self::F1),
            (_, Some(rate)) => Ok(Self::FalsePositiveRate(rate)),
            _ => Err(Error::Fit("the rules are youden, f1 and fpr=RATE, as in fpr=0.01".into())),
        }
    }
}

impl fmt::Display for ThresholdRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Youden => write!(out, "youden"),
            Self::F1 => write!(out, "f1"),
            Self::FalsePositiveRate(rate) => write!(out, "fpr={rate}"),
        }
    }
}

impl Serialize for ThresholdRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::ThresholdRule::{F1, FalsePositiveRate, Youden};
    use crate::testing::{judged_rows, seeded};

    #[test]
    fn sits_in_the_middle_of_a_perfect_split() {
        let found =
            Youden.apply(&[0.875, 0.125, 0.25, 0.75], &[true, false, false, true], &[1.0; 4]);
        assert_eq!(found, 0.5);
    }

    #[test]
    fn takes_the_most_central_of_equal_gaps() {
        let truth = [false, true, false, true, false, true];
        assert_eq!(Youden.apply(&[0.1, 0.2, 0.375, 0.625, 0.8, 0.9], &truth, &[1.0; 6]), 0.5);
    }

    #[test]
    fn a_false_positive_rate_is_not_spent_for_nothing() {
        let (rule, probabilities) = (FalsePositiveRate(0.5), [0.125, 0.25, 0.75]);
        assert_eq!(rule.apply(&probabilities, &[false, false, true], &[1.0; 3]), 0.5);
        assert_eq!(rule.apply(&probabilities, &[true, false, false], &[1.0; 3]), 0.875);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_threshold_does_better(
            (probabilities, truth) in judged_rows(),
            heavy in 1.0..9.0,
            most in 0.0..0.6,
        ) {
            let weights: Vec<f64> = (0..truth.len()).map(|row| [1.0, heavy][row % 2]).collect();
            let flagged = |label, threshold| {
                let rows = (0..truth.len()).filter(|&row| truth[row] == label);
                rows.filter(|&row| probabilities[row] >= threshold).map(|row| weights[row]).sum::<f64>()
            };
            let rate = |label, threshold| flagged(label, threshold) / flagged(label, 0.0);
            let j = |at| rate(true, at) - rate(false, at);
            let f1 = |at| {
                2.0 * flagged(true, at) / (flagged(true, at) + flagged(false, at) + flagged(true, 0.0))
            };
            let caught = |at| if rate(false, at) <= most { rate(true, at) } else { -1.0 };
            let rules: [(_, &dyn Fn(f64) -> f64); 3] =
                [(Youden, &j), (F1, &f1), (FalsePositiveRate(most), &caught)];
            for (rule, merit) in rules {
                let best = probabilities.iter().map(|&p| merit(p)).fold(0.0, f64::max);
                let found = rule.apply(&probabilities, &truth, &weights);
                if rule == Youden && best < 1e-9 {
                    prop_assert_eq!(found, 0.5);
                } else {
                    prop_assert!((merit(found) - best).abs() < 1e-8, "{rule}");
                    prop_assert!(!probabilities.contains(&found));
                }
                prop_assert_eq!(rule.to_string().parse().ok(), Some(rule));
            }
        }
    }
}
