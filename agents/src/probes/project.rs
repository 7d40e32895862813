//! From an article's states to the logits of the whole and of each sentence.

use newsjury_text::Passage;

use super::judged::Judged;
use super::passage::Share;
use super::sentence::Sentence;
use super::vector::dot;
use super::view::merged;
use super::words::Words;
use super::{Probes, Stored, opening};
use crate::error::{Error, Result};
use crate::reading::Read;

impl Probes {
    pub(super) fn project(&self, passage: &Passage, read: &Read) -> Result<Judged> {
        let Stored { view, width, heads, familiar, parts, words, .. } = &*self.stored;
        let (agents, readings) = (self.stored.agents(), merged(read));
        let asked = heads[..agents].iter().filter(|head| head.statistic_weights.is_empty()).count();
        let sizes = [2 * width, (2 + asked) * width];
        if readings.iter().take(view.layers.len()).any(|it| !sizes.contains(&it.values.len())) {
            return Err(Error::Probes(
                "the probes do not have the width of the model's states".into(),
            ));
        }
        let (opening, features) = (opening(passage), view.features(readings.iter(), *width));
        let heads = self.stored.heads_unseen_by(&opening);
        let heads = &heads[parts.nearest(&features.mean, familiar) * agents..][..agents];
        let mut logits: Vec<_> = (0..agents).map(|at| heads[at].logit(&features, at)).collect();

        let (sentences, mut shares) = (Sentence::all(passage, read), Vec::new());
        let mut both = sentences.iter().zip(&passage.sentences);
        for window in &read.windows {
            let own = view.features(window.readings.iter(), *width);
            // A sentence has its window's logit, with its own state in place of the window's.
            let rest = |agent: usize| {
                let head = &heads[agent];
                head.logit(&own, agent) - dot(&head.mean_weights.0, &own.mean) - logits[agent]
            };
            let rests: Vec<_> = (0..asked).map(rest).collect();
            for (Sentence { state, tokens, .. }, text) in both.by_ref().take(window.sentences) {
                let leads =
                    rests.iter().zip(heads).map(|(rest, it)| rest + dot(&it.mean_weights.0, state));
                let counts = if text.is_headline { view.headline_weight } else { 1.0 };
                shares.push(Share { weight: counts * *tokens as f32, leads: leads.collect() });
            }
        }
        if let Some(words) = words {
            let fold = self.stored.fold_of_opening.get(&opening).copied();
            blend(words, fold, &sentences, &mut logits[..asked], &mut shares);
        }
        let screen = self.screen.as_ref().map(|it| &it.stored.heads_unseen_by(&opening)[0]);
        let mut judged = Judged {
            logits,
            shares,
            found: Vec::new(),
            screen_logit: screen.map(|head| head.logit(&features, 0)),
            is_unfamiliar: familiar.excludes(&features.mean),
            is_cut: read.is_cut(),
        };
        if let Some(marker) = &self.marker {
            judged.found = marker.find(&sentences, judged.mean_logit());
        }
        Ok(judged)
    }
}

/// Gives the word weights their share of every logit. `fold` is that of a fitted text.
fn blend(
    words: &Words,
    fold: Option<usize>,
    sentences: &[Sentence],
    logits: &mut [f32],
    shares: &mut [Share],
) {
    let head = &words.heads[fold.unwrap_or(words.heads.len() - 1)];
    let own: Vec<_> = sentences.iter().map(|it| head.logit(&words.terms, &it.terms)).collect();
    let total: f32 = shares.iter().map(|share| share.weight).sum();
    let whole = shares.iter().zip(&own).map(|(share, it)| share.weight * it).sum::<f32>() / total;
    let mix =
        |by_states: &mut f32, by_words: f32| *by_states += words.share * (by_words - *by_states);
    logits.iter_mut().for_each(|logit| mix(logit, whole));
    for (share, own) in shares.iter_mut().zip(own) {
        share.leads.iter_mut().for_each(|lead| mix(lead, own - whole));
    }
}
