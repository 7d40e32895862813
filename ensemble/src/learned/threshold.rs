//! The threshold that maximises Youden's J = true positive rate - false positive rate.

/// Sums of weights that differ by less than this are the same J.
const TIE: f64 = 1e-9;

/// J is flat between two neighbouring probabilities, so this is the middle of the best such gap,
/// as far as can be from the rows on either side. Of equally good gaps it takes the most central.
/// `None` if no threshold beats chance.
pub(super) fn youden(probabilities: &[f64], truth: &[bool], weights: &[f64]) -> Option<f64> {
    let mut order: Vec<_> = (0..truth.len()).collect();
    order.sort_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]));
    let total =
        |label| order.iter().filter(move |&&row| truth[row] == label).map(|&row| weights[row]);
    let (negatives, positives): (f64, f64) = (total(false).sum(), total(true).sum());

    let mut j = 0.0;
    let mut gaps = Vec::new();
    for pair in order.windows(2) {
        // Raising the threshold past a row stops flagging it.
        j += weights[pair[0]] / if truth[pair[0]] { -positives } else { negatives };
        let (below, above) = (probabilities[pair[0]], probabilities[pair[1]]);
        if below < above {
            gaps.push((j, below.midpoint(above)));
        }
    }
    let best = gaps.iter().map(|(j, _)| *j).fold(0.0, f64::max);
    gaps.retain(|(j, _)| *j > TIE && *j > best - TIE);
    let centre = gaps.first()?.1.midpoint(gaps.last()?.1);
    let middles = gaps.into_iter().map(|(_, middle)| middle);
    middles.min_by(|a, b| (a - centre).abs().total_cmp(&(b - centre).abs()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{judged_rows, seeded};

    #[test]
    fn sits_in_the_middle_of_a_perfect_split() {
        let found = youden(&[0.875, 0.125, 0.25, 0.75], &[true, false, false, true], &[1.0; 4]);
        assert_eq!(found, Some(0.5));
    }

    #[test]
    fn takes_the_most_central_of_equal_gaps() {
        let truth = [false, true, false, true, false, true];
        assert_eq!(youden(&[0.1, 0.2, 0.375, 0.625, 0.8, 0.9], &truth, &[1.0; 6]), Some(0.5));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_threshold_does_better((probabilities, truth) in judged_rows(), heavy in 1.0..9.0) {
            let weights: Vec<f64> = (0..truth.len()).map(|row| [1.0, heavy][row % 2]).collect();
            let rate = |label, threshold| {
                let rows = (0..truth.len()).filter(|&row| truth[row] == label);
                let flagged = rows.clone().filter(|&row| probabilities[row] >= threshold);
                flagged.map(|row| weights[row]).sum::<f64>() / rows.map(|row| weights[row]).sum::<f64>()
            };
            let j = |threshold| rate(true, threshold) - rate(false, threshold);
            let best = probabilities.iter().map(|&p| j(p)).fold(0.0, f64::max);
            let found = youden(&probabilities, &truth, &weights);
            prop_assert!((found.map_or(0.0, j) - best).abs() < 1e-8);
            prop_assert!(found.is_none_or(|found| !probabilities.contains(&found)));
        }
    }
}
