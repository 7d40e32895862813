//! A fitted logistic regression over named features.

use std::collections::BTreeMap;

use serde::Deserialize;

pub(crate) type Features = BTreeMap<&'static str, f64>;

#[derive(Deserialize)]
pub(crate) struct Head {
    bias: f64,
    weights: BTreeMap<String, f64>,
}

impl Head {
    pub(crate) fn log_odds(&self, features: &Features) -> f64 {
        let parts = self.weights.iter().map(|(name, weight)| weight * features[name.as_str()]);
        self.bias + parts.sum::<f64>()
    }

    pub(crate) fn probability(&self, features: &Features) -> f64 {
        logistic(self.log_odds(features))
    }
}

pub(crate) fn logistic(log_odds: f64) -> f64 {
    (1.0 + (-log_odds).exp()).recip()
}
