//! A view: which states of an article the probes look at, and how they are pooled.

use half::f16;
use newsjury_models::Reading;
use newsjury_text::Extent;
use serde::{Deserialize, Serialize};

use crate::panel::{Agent, Panel};
use crate::reading::Read;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct View {
    /// Counted from 1, rising. Their states are laid end to end.
    pub layers: Vec<usize>,
    /// Without it, the whole article is read.
    pub max_tokens: Option<usize>,
    /// How many tokens of the body a token of the headline counts for.
    pub headline_weight: f32,
    /// Whether the model runs to its end, for the token statistics.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub with_statistics: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignores_case: bool,
    /// Without it, the scores are always those of all that was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passage_penalty: Option<f32>,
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
    pub fn extent(&self) -> Extent {
        self.max_tokens.map_or(Extent::Whole { ignores_case: self.ignores_case }, Extent::Start)
    }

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

/// The readings of all windows as those of one, without their sentences. The headline's state is
/// the first window's, and every other value a mean in which a window counts by its tokens.
pub(super) fn merged(read: &Read) -> Vec<Reading> {
    let merge = |(part, first): (usize, &Reading)| {
        let all = || read.windows.iter().map(|window| &window.readings[part]);
        let body_tokens = all().map(|reading| reading.body_tokens).sum();
        let mut means = vec![0.0; first.values.len()];
        for reading in all() {
            let share = reading.body_tokens as f32 / body_tokens as f32;
            means.iter_mut().zip(&reading.values).for_each(|(mean, x)| *mean += share * x.to_f32());
        }
        let width = first.sentences.first().map_or(0, |sentence| sentence.sum.len());
        let rest = means[width..].iter().copied().map(f16::from_f32);
        let values = first.values[..width].iter().copied().chain(rest).collect();
        Reading { body_tokens, values, sentences: Vec::new(), is_cut: read.is_cut(), ..*first }
    };
    read.windows[0].readings.iter().enumerate().map(merge).collect()
}
