//! Whether scores rank labelled rows better or worse than chance.

use super::Ranked;

/// Labels that are random pass this many standard errors once in 2,000 times.
const SURE: f64 = 3.3;
/// With very many rows, a faint lean the wrong way is sure too, and says nothing of the labels.
const CLEARLY_BELOW: f64 = 0.4;

/// For n positives and m negatives, the AUC of useless scores has the standard error
/// sqrt((n + m + 1) / (12 n m)) around one half.
pub(crate) fn chance_error(truth: &[bool]) -> f64 {
    let (rows, positives) = (truth.len() as f64, truth.iter().filter(|&&t| t).count() as f64);
    ((rows + 1.0) / (12.0 * positives * (rows - positives))).sqrt()
}

/// Whether scores that should be high for the positive rows are clearly low for them, as they are
/// when labels were read the wrong way round: the AUC is at most 0.4, and 3.3 standard errors
/// below a half. That takes at least 8 rows of each label, or more of one and 4 of the other.
///
/// NaN scores are skipped. Give one row of each story, since repeats are no further evidence.
pub fn contradicts(scores: &[f64], is_positive: &[bool]) -> bool {
    let rows = scores.iter().copied().zip(is_positive.iter().copied());
    let (scores, truth): (Vec<_>, Vec<_>) = rows.filter(|(score, _)| !score.is_nan()).unzip();
    let highest = CLEARLY_BELOW.min(0.5 - SURE * chance_error(&truth));
    Ranked::new(&scores, &truth).auc().is_some_and(|auc| auc <= highest)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::contradicts;

    #[test]
    fn reversed_labels_are_found_from_eight_rows_of_each() {
        let rows = |each: usize| (0..2 * each).map(|row| (row as f64, row < each)).unzip();
        let [few, enough]: [(Vec<_>, Vec<_>); 2] = [7, 8].map(rows);
        assert!(!contradicts(&few.0, &few.1) && contradicts(&enough.0, &enough.1));
        let right: Vec<_> = enough.1.iter().map(|label| !label).collect();
        assert!(!contradicts(&enough.0, &right) && !contradicts(&enough.0, &[true; 16]));
        assert!(!contradicts(&[], &[]) && !contradicts(&[f64::NAN; 16], &enough.1));
    }

    #[test]
    fn random_labels_are_not() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut trips = |rows: &usize| {
            let (scores, truth): (Vec<f64>, Vec<bool>) =
                (0..*rows).map(|_| random.random::<(f64, bool)>()).unzip();
            contradicts(&scores, &truth)
        };
        let tripped = (10..410).cycle().take(2000).filter(|rows| trips(rows)).count();
        assert!(tripped <= 4, "{tripped} of 2000");
    }
}
