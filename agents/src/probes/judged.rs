//! Probes applied to one article: its scores, and the sentences behind them.

use std::ops::Range;

use newsjury_models::Reading;
use newsjury_text::Passage;

use super::familiar::Familiar;
use super::head::{Head, logistic};
use super::vector::dot;
use super::view::{Features, View};

/// What one sentence did to one agent's score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// Whether `characters` counts in the article's title, and not in its text.
    pub is_headline: bool,
    /// Unicode characters of the article as it was given, from 0.
    pub characters: Range<usize>,
    /// The score, less what it is with this sentence's tokens left out of the mean state.
    pub effect: f64,
}

pub(crate) struct Judged<'a> {
    pub(super) view: &'a View,
    pub(super) heads: &'a [Head],
    pub(super) screen: Option<&'a Head>,
    pub(super) familiar: &'a Familiar,
    pub(super) features: Features,
}

impl Judged<'_> {
    pub fn scores(&self) -> Vec<f64> {
        (self.heads.iter().enumerate())
            .map(|(agent, head)| logistic(head.logit(&self.features, agent)))
            .collect()
    }

    pub fn screen_score(&self) -> Option<f64> {
        self.screen.map(|head| logistic(head.logit(&self.features, 0)))
    }

    pub fn is_unfamiliar(&self) -> bool {
        self.familiar.excludes(&self.features.mean)
    }

    /// A linear probe on a mean splits exactly over the tokens. With W the weight of all tokens,
    /// v the probe's value on their mean, and w and s a sentence's weight and its sum of values,
    /// leaving the sentence out lowers the logit by (s - w·v) / (W - w).
    ///
    /// A lone sentence has nothing to stand out from, and is no evidence.
    pub fn evidence(&self, passage: &Passage, readings: &[Reading]) -> Vec<Vec<Evidence>> {
        let total_weight = self.view.total_weight(&readings[0]);
        let of_agent = |(agent, head): (usize, &Head)| {
            if head.mean_weights.is_empty() {
                return Vec::new();
            }
            let logit = head.logit(&self.features, agent);
            let overall = dot(&head.mean_weights.0, &self.features.mean);
            let per_layer =
                head.mean_weights.0.chunks(head.mean_weights.0.len() / self.view.layers.len());
            let mut found = Vec::new();
            for (index, (states, sentence)) in
                readings[0].sentences.iter().zip(&passage.sentences).enumerate()
            {
                let token_weight =
                    if sentence.is_headline { self.view.headline_weight } else { 1.0 };
                let weight = token_weight * states.tokens as f32;
                if weight == 0.0 || total_weight - weight < 0.5 {
                    continue;
                }
                let layers = per_layer.clone().zip(readings);
                let sum = token_weight
                    * layers
                        .map(|(weights, layer)| dot(weights, &layer.sentences[index].sum))
                        .sum::<f32>();
                let fall = (sum - weight * overall) / (total_weight - weight);
                found.push(Evidence {
                    is_headline: sentence.is_headline,
                    characters: sentence.origin.clone(),
                    effect: logistic(logit) - logistic(logit - fall),
                });
            }
            found.sort_by(|a, b| b.effect.total_cmp(&a.effect));
            found
        };
        self.heads.iter().enumerate().map(of_agent).collect()
    }
}
