//! One agent's probe.

use serde::{Deserialize, Serialize};

use super::vector::{Floats, dot};
use super::view::Features;

/// score = logistic(bias + mean_weights · mean state + question_weights · question state)
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Head {
    pub bias: f32,
    pub mean_weights: Floats,
    /// Empty where the questions are not used.
    pub question_weights: Floats,
}

impl Head {
    pub fn logit(&self, features: &Features, agent: usize) -> f32 {
        let question =
            features.questions.get(agent).map_or(0.0, |state| dot(&self.question_weights.0, state));
        self.bias + dot(&self.mean_weights.0, &features.mean) + question
    }
}

pub(super) fn logistic(logit: f32) -> f64 {
    (1.0 + (-f64::from(logit)).exp()).recip()
}
