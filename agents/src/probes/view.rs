//! A view: which states of an article the probes look at, and how they are pooled.

use newsjury_models::Reading;
use serde::{Deserialize, Serialize};

use crate::panel::{Agent, Panel};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct View {
    /// Counted from 1, rising. Their states are laid end to end.
    pub layers: Vec<usize>,
    pub max_tokens: usize,
    /// How many tokens of the body a token of the headline counts for.
    pub headline_weight: f32,
    /// Whether the model runs to its end, for the token statistics.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub with_statistics: bool,
}

/// What the probes see of one article.
#[derive(Default)]
pub(super) struct Features {
    /// The weighted mean of its tokens' states.
    pub mean: Vec<f32>,
    /// Per agent, the state at the end of its question. Empty for an encoder.
    pub questions: Vec<Vec<f32>>,
    /// Empty where the view has none.
    pub statistics: Vec<f32>,
}

impl View {
    /// The agents that it can score.
    pub fn agents<'a>(&self, panel: &'a Panel) -> &'a [Agent] {
        if self.with_statistics { &panel.file.agents } else { panel.file.asked() }
    }

    pub(super) fn total_weight(&self, reading: &Reading) -> f32 {
        self.headline_weight * reading.headline_tokens as f32 + reading.body_tokens as f32
    }

    /// `readings` has one reading per layer, each of states `width` long, and then the statistics.
    pub(super) fn features<'a>(
        &self,
        mut readings: impl Iterator<Item = &'a Reading>,
        width: usize,
    ) -> Features {
        let mut features = Features::default();
        for reading in readings.by_ref().take(self.layers.len()) {
            let (means, questions) = reading.values.split_at(2 * width);
            let body_share = reading.body_tokens as f32 / self.total_weight(reading);
            let mixed = (means[..width].iter().zip(&means[width..])).map(|(headline, body)| {
                (1.0 - body_share) * headline.to_f32() + body_share * body.to_f32()
            });
            features.mean.extend(mixed);
            features.questions.resize(questions.len() / width, Vec::new());
            for (all, state) in features.questions.iter_mut().zip(questions.chunks(width)) {
                all.extend(state.iter().map(|x| x.to_f32()));
            }
        }
        features.statistics = readings.flat_map(|it| &it.values).map(|x| x.to_f32()).collect();
        features
    }
}
