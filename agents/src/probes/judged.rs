//! What probes made of one article, and the scores and evidence that follow from it.

use newsjury_text::Passage;
use serde::{Deserialize, Serialize};

use super::head::logistic;
use super::marker::Found;
use super::passage::{Share, worst};
use crate::assessment::{Assessment, Evidence};
use crate::cache::Entry;

/// A passage that moves the logits by less is no reason to give.
const NOTABLE_EXCESS: f32 = 0.5;

/// A probe is linear, so the logit of any run of sentences is the weighted mean of theirs.
#[derive(Serialize, Deserialize)]
pub(super) struct Judged {
    /// Each agent's, for all that was read.
    pub logits: Vec<f32>,
    /// One for each sentence of the passage.
    pub shares: Vec<Share>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Found>,
    pub screen_logit: Option<f32>,
    pub is_unfamiliar: bool,
    pub is_cut: bool,
}

impl Entry for Judged {
    fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok()
    }
}

impl Judged {
    pub fn mean_logit(&self) -> f32 {
        self.logits.iter().sum::<f32>() / self.logits.len() as f32
    }

    pub fn assessment(
        &self,
        passage: &Passage,
        penalty: Option<f32>,
        with_evidence: bool,
    ) -> Assessment {
        let worst = penalty.and_then(|penalty| worst(&self.shares, penalty));
        let run = worst.as_ref().map_or(0..self.shares.len(), |worst| worst.sentences.clone());
        let (shares, sentences) = (&self.shares[run.clone()], &passage.sentences[run]);
        let total: f32 = shares.iter().map(|share| share.weight).sum();
        let mut assessment = Assessment {
            is_cut: self.is_cut,
            is_unfamiliar: self.is_unfamiliar,
            screen_score: self.screen_logit.map(logistic),
            ..Assessment::default()
        };
        if worst.as_ref().is_some_and(|worst| worst.excess >= NOTABLE_EXCESS) {
            let mut body = sentences.iter().filter(|it| !it.is_headline).map(|it| &it.origin);
            assessment.worst_passage =
                body.next().map(|first| first.start..body.next_back().unwrap_or(first).end);
        }
        for (agent, whole) in self.logits.iter().enumerate() {
            let leads = || shares.iter().filter_map(|it| Some((it.weight, *it.leads.get(agent)?)));
            // An agent that reads a statistic has no leads, and so no passage.
            let (lead, allowance) = match worst.as_ref().filter(|_| leads().next().is_some()) {
                Some(run) => (
                    leads().map(|(weight, lead)| weight * lead).sum::<f32>() / total,
                    run.allowance,
                ),
                None => (0.0, 0.0),
            };
            let logit = whole + lead - allowance;
            assessment.scores.push(logistic(logit));
            if !with_evidence {
                continue;
            }
            // A lone sentence has nothing to stand out from, and is no evidence.
            let mut evidence: Vec<_> = (leads().zip(sentences))
                .filter(|((weight, _), _)| *weight > 0.0 && total - weight >= 0.5)
                .map(|((weight, own), sentence)| Evidence {
                    is_headline: sentence.is_headline,
                    characters: sentence.origin.clone(),
                    effect: logistic(logit)
                        - logistic(logit - weight * (own - lead) / (total - weight)),
                })
                .collect();
            evidence.sort_by(|a, b| b.effect.total_cmp(&a.effect));
            assessment.evidence.push(evidence);
        }
        assessment
    }
}
