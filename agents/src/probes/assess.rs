//! Probes at work: they project each article's states, unless the cache has that already.

use newsjury_models::{Progress, Store};
use newsjury_text::Passage;

use super::judged::Judged;
use super::passage::Share;
use super::vector::dot;
use super::view::merged;
use super::{Probes, Stored, opening};
use crate::assessment::Assessment;
use crate::cache::mean_state;
use crate::error::{Error, Result, Unscored};
use crate::reading::{Read, Reader, Window};

impl Probes {
    pub(crate) fn assess(
        &self,
        reader: &mut Reader,
        passages: &[Result<Passage, Unscored>],
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        let screen = self.screen.as_ref().map_or("", |screen| screen.fingerprint());
        let (maker, is_cached) = (self.fingerprint.clone() + screen, reader.is_identified()?);
        let (mut keys, mut known) = (Vec::new(), Vec::<Option<Judged>>::new());
        for passage in passages {
            let key = passage.as_ref().ok().filter(|_| is_cached).map(|it| reader.key(it, &maker));
            known.push(key.map(|key| reader.cache.get(&key)).transpose()?.flatten());
            keys.push(key);
        }
        known.iter().flatten().for_each(|_| progress(false));
        let open = passages.iter().zip(&known).filter(|(_, known)| known.is_none());
        let mut reads = reader.read(open.map(|it| it.0), false, progress)?.into_iter();

        let (mut assessments, mut new_keys, mut new) = (Vec::new(), Vec::new(), Vec::new());
        for ((outcome, known), key) in passages.iter().zip(known).zip(keys) {
            let mut read = if known.is_none() { reads.next() } else { None };
            // A cache of format 1 has no sentences.
            let is_pooled = |read: &Read| read.windows[0].readings[0].sentences.is_empty();
            if with_evidence && read.iter().flatten().any(is_pooled) {
                read = reader.read([outcome], true, &|_| {})?.pop();
            }
            let assess = |judged: &Judged, passage, computed_tokens| Assessment {
                computed_tokens,
                ..judged.assessment(passage, self.stored.view.passage_penalty, with_evidence)
            };
            assessments.extend(match (outcome, known, read) {
                (Err(reason), ..) => Some(Err(reason.clone())),
                (.., Some(Err(reason))) => Some(Err(reason)),
                (Ok(passage), _, Some(Ok(read))) => {
                    let judged = self.judge(passage, &read)?;
                    let assessment = assess(&judged, passage, read.computed_tokens);
                    if let Some(key) = key.filter(|_| !is_pooled(&read)) {
                        new_keys.push(key);
                        new.push(judged);
                    }
                    Some(Ok(assessment))
                }
                (Ok(passage), known, None) => known.map(|judged| Ok(assess(&judged, passage, 0))),
            });
        }
        reader.cache.put(&new_keys, &new)?;
        Ok(assessments)
    }

    fn judge(&self, passage: &Passage, read: &Read) -> Result<Judged> {
        let Stored { view, width, heads, familiar, parts, .. } = &*self.stored;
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
        let logits: Vec<_> = (0..agents).map(|at| heads[at].logit(&features, at)).collect();

        let mut shares = Vec::new();
        for Window { sentences, readings, .. } in &read.windows {
            let own = view.features(readings.iter(), *width);
            for index in 0..*sentences {
                let layers = readings.iter().filter_map(|layer| layer.sentences.get(index));
                let state: Vec<_> = layers.flat_map(mean_state).map(f32::from).collect();
                // Its window's logit, with the sentence's state in place of the window's.
                let lead = |agent: usize| {
                    let (head, weights) = (&heads[agent], &heads[agent].mean_weights.0);
                    let in_window = dot(weights, &state) - dot(weights, &own.mean);
                    head.logit(&own, agent) + in_window - logits[agent]
                };
                let tokens = readings[0].sentences.get(index).map_or(0, |it| it.tokens) as f32;
                let is_headline = passage.sentences[shares.len()].is_headline;
                let weight = if is_headline { view.headline_weight * tokens } else { tokens };
                shares.push(Share { weight, leads: (0..asked).map(lead).collect() });
            }
        }
        let screen = self.screen.as_ref().map(|it| &it.stored.heads_unseen_by(&opening)[0]);
        Ok(Judged {
            logits,
            shares,
            screen_logit: screen.map(|head| head.logit(&features, 0)),
            is_unfamiliar: familiar.excludes(&features.mean),
            is_cut: read.is_cut(),
        })
    }
}
