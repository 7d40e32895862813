//! One agent's probe.

use serde::{Deserialize, Serialize};

use super::vector::{Floats, dot};
use super::view::Features;

/// The logits' standard deviation on the fitted rows. At this, scores spread evenly over 0 to 1.
pub(super) const LOGIT_SPREAD: f32 = 1.6;

/// score = logistic(bias + mean_weights · mean state + question_weights · question state
///                  + statistic_weights · token statistics)
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Head {
    pub bias: f32,
    /// Empty for an agent that reads a statistic.
    pub mean_weights: Floats,
    /// Empty where the questions are not used.
    pub question_weights: Floats,
    /// Empty for any other agent.
    #[serde(default, skip_serializing_if = "Floats::is_empty")]
    pub statistic_weights: Floats,
}

impl Head {
    pub fn logit(&self, features: &Features, agent: usize) -> f32 {
        let question =
            features.questions.get(agent).map_or(0.0, |state| dot(&self.question_weights.0, state));
        let statistic = dot(&self.statistic_weights.0, &features.statistics);
        self.bias + dot(&self.mean_weights.0, &features.mean) + question + statistic
    }
}

pub(super) fn logistic(logit: f32) -> f64 {
    (1.0 + (-f64::from(logit)).exp()).recip()
}
