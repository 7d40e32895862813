//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// The same cases in every run.
pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Probabilities with many ties, and labels of both kinds.
pub(crate) fn judged_rows() -> impl Strategy<Value = (Vec<f64>, Vec<bool>)> {
    let row = ((1..32u8).prop_map(|step| f64::from(step) / 32.0), any::<bool>());
    proptest::collection::vec(row, 2..80).prop_map(|mut rows| {
        (rows[0].1, rows[1].1) = (false, true);
        rows.into_iter().unzip()
    })
}

/// scikit-learn's results, stored by `scripts/reference_metrics.py`.
pub(crate) fn reference() -> Value {
    serde_json::from_str(include_str!("../fixtures/scikit-learn.json")).unwrap()
}

pub(crate) fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

pub(crate) fn labels(list: &Value) -> Vec<usize> {
    serde_json::from_value(list.clone()).unwrap()
}

/// Rows of 3 to 6 labels' probabilities, with many ties, and their labels.
pub(crate) fn chosen_rows() -> impl Strategy<Value = (Vec<Vec<f64>>, Vec<usize>)> {
    (3..7usize).prop_flat_map(|labels| {
        let odds = proptest::collection::vec((1..9u8).prop_map(f64::from), labels);
        let row = odds.prop_map(|odds| odds.iter().map(|x| x / odds.iter().sum::<f64>()).collect());
        proptest::collection::vec((row, 0..labels), 1..40).prop_map(|rows| rows.into_iter().unzip())
    })
}
