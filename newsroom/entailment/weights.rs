//! What scripts/fit_entailment.py has fitted.

use std::sync::LazyLock;

use serde::Deserialize;

use super::head::Head;

pub(super) static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/entailment.json")).expect("what ships is valid")
});

#[derive(Deserialize)]
pub(super) struct Weights {
    pub asserts: Head,
    /// Against reporting, for an article that does not assert the claim.
    pub denies: Head,
    pub contradicts: Head,
    /// The probability from which a contradiction is shown.
    pub contradicts_from: f64,
}
