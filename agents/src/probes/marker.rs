//! A marker: heads that name techniques in single sentences, from the reading that probes have made.

use std::sync::Arc;

use newsjury_models::fingerprint;
use newsjury_text::Passage;
use serde::{Deserialize, Serialize};

use super::head::logistic;
use super::sentence::Sentence;
use super::vector::{Floats, dot};
use super::words::{Terms, WordHead};
use super::{Probes, parse};
use crate::assessment::Mark;
use crate::error::Result;

pub(super) const FORMAT: u32 = 1;
/// The share of a sentence in quotation marks from which its technique is likely to lie in them.
const MOSTLY_QUOTED: f32 = 0.4;

/// Fitted heads for a panel of sentences.
#[derive(Clone, Debug)]
pub struct Marker {
    stored: Arc<Stored>,
    fingerprint: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Stored {
    pub format: u32,
    pub reading: Shared,
    pub languages: Vec<String>,
    pub terms: Terms,
    /// The first finds any technique. A sentence that it passes over gets no name.
    pub heads: Vec<SentenceHead>,
}

/// All that the sentences' states depend on.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Shared {
    model_fingerprint: String,
    panel_fingerprint: String,
    layers: Vec<usize>,
    width: usize,
    max_tokens: Option<usize>,
    ignores_case: bool,
}

impl Shared {
    pub fn of(Probes { stored, .. }: &Probes) -> Self {
        Self {
            model_fingerprint: stored.model_fingerprint.clone(),
            panel_fingerprint: stored.panel_fingerprint.clone(),
            layers: stored.view.layers.clone(),
            width: stored.width,
            max_tokens: stored.view.max_tokens,
            ignores_case: stored.view.ignores_case,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SentenceHead {
    pub name: String,
    pub meaning: String,
    pub agent: Option<String>,
    /// The earlier heads that it stands in for, where none of them is sure enough.
    pub covers: Vec<usize>,
    pub signs: Signs,
    /// Of the [`inputs`].
    pub weights: Inputs,
    pub threshold: f32,
}

/// A technique's two linear signs: in a sentence's states, and in its words.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Signs {
    pub state_bias: f32,
    pub state_weights: Floats,
    pub words: WordHead,
}

impl Signs {
    pub fn of(&self, sentence: &Sentence, known: &Terms) -> [f32; 2] {
        let by_states = self.state_bias + dot(&self.state_weights.0, &sentence.state);
        // A technique takes a few words, which the mean over a long sentence waters down.
        let by_words = self.words.logit(known, &sentence.terms);
        [by_states, by_words].map(|mean| mean * (sentence.tokens as f32).sqrt())
    }
}

pub(super) type Inputs = [f32; 7];

/// What a head's logit is linear in: its own signs, those of any technique, the length, and the
/// agents' mean logit for the `article`. In a sober report, a doubtful sentence is mostly plain.
pub(super) fn inputs(own: [f32; 2], any: [f32; 2], sentence: &Sentence, article: f32) -> Inputs {
    [1.0, own[0], own[1], any[0], any[1], (sentence.tokens as f32).ln_1p(), article]
}

/// A head that marked a sentence, each by its place, and its probability.
#[derive(Serialize, Deserialize)]
pub(super) struct Found(usize, usize, f32);

impl Marker {
    /// Reads what [`FittedMarker::json`](super::FittedMarker::json) holds.
    pub fn from_json(json: &str) -> Result<Self> {
        let stored = Arc::new(parse(json, "techniques", FORMAT, Stored::is_consistent)?);
        Ok(Self { stored, fingerprint: fingerprint(json.as_bytes()) })
    }

    /// The [`fingerprint`] of its file.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The names that it can give. The first is for a technique that it cannot tell from others.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.stored.heads.iter().map(|head| head.name.as_str())
    }

    /// The ISO 639 codes of the languages that it is meant for.
    pub fn languages(&self) -> &[String] {
        &self.stored.languages
    }

    /// Whether these probes have a model read what it was fitted on.
    pub fn suits(&self, probes: &Probes) -> bool {
        self.stored.reading == Shared::of(probes)
    }

    pub(super) fn find(&self, sentences: &[Sentence], article: f32) -> Vec<Found> {
        let (Stored { heads, terms, .. }, mut found) = (&*self.stored, Vec::new());
        for (place, sentence) in sentences.iter().enumerate().filter(|(_, it)| it.is_whole()) {
            let any = heads[0].signs.of(sentence, terms);
            let mark = |at: usize| {
                let inputs = inputs(heads[at].signs.of(sentence, terms), any, sentence, article);
                let probability = logistic(dot(&heads[at].weights, &inputs)) as f32;
                (probability >= heads[at].threshold).then_some(Found(place, at, probability))
            };
            let Some(unnamed) = mark(0) else { continue };
            let mut named: Vec<Found> = Vec::new();
            for (at, head) in heads.iter().enumerate().skip(1) {
                if !named.iter().any(|it| head.covers.contains(&it.1)) {
                    named.extend(mark(at));
                }
            }
            found.extend(if named.is_empty() { vec![unnamed] } else { named });
        }
        found
    }

    pub(super) fn marks(&self, found: &[Found], passage: &Passage) -> Vec<Mark> {
        let quoted = passage.quoted_shares();
        let mark = |&Found(place, head, probability): &Found| {
            let (sentence, head) = (passage.sentences.get(place)?, self.stored.heads.get(head)?);
            Some(Mark {
                name: head.name.clone(),
                meaning: head.meaning.clone(),
                agent: head.agent.clone(),
                probability: probability.into(),
                is_headline: sentence.is_headline,
                characters: sentence.origin.clone(),
                is_quoted: quoted[place] >= MOSTLY_QUOTED,
            })
        };
        found.iter().filter_map(mark).collect()
    }
}

impl Stored {
    fn is_consistent(&self) -> bool {
        let length = self.reading.width.saturating_mul(self.reading.layers.len());
        let fits = |SentenceHead { signs, .. }: &SentenceHead| {
            signs.state_weights.0.len() == length && signs.words.suits(&self.terms)
        };
        !self.heads.is_empty() && self.heads.iter().all(fits)
    }
}
