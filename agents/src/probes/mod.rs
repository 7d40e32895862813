//! Probes: one linear head per agent on a model's hidden states, and the file that holds them.

mod assess;
mod familiar;
mod fit;
mod head;
mod judged;
mod marker;
mod parts;
mod passage;
mod project;
mod sentence;
mod vector;
mod view;
mod words;

use std::collections::BTreeMap;
use std::sync::Arc;

use newsjury_models::{States, fingerprint};
use newsjury_text::{Passage, text_digest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::familiar::Familiar;
pub use self::fit::{Auc, Contrast, Fitted, FittedMarker, Skill};
use self::head::Head;
pub use self::marker::Marker;
use self::parts::Parts;
use self::view::View;
use self::words::Words;
use crate::error::{Error, Result};
use crate::panel::{FitOptions, MAX_WEIGHT, Panel};

/// Probes are written in the oldest format that holds them: 2 has token statistics and parts, and 3
/// has whole articles and word weights.
const FORMAT: u32 = 3;
/// A fitted text is known again by this many letters, whatever its headline, dateline or end.
const OPENING_LETTERS: usize = 200;

/// Fitted probes for the agents of one panel on one model.
#[derive(Clone, Debug)]
pub struct Probes {
    stored: Arc<Stored>,
    fingerprint: String,
    screen: Option<Box<Self>>,
    marker: Option<Marker>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Stored {
    format: u32,
    model_source: String,
    model_fingerprint: String,
    panel_name: String,
    /// Of the parts of the panel that probes depend on.
    panel_fingerprint: String,
    languages: Vec<String>,
    view: View,
    /// The length of one state.
    width: usize,
    /// Fitted on all rows, for texts that were not among them. Per part, then per agent.
    heads: Vec<Head>,
    /// Each set was fitted without the rows of its fold, and scores those.
    fold_heads: Vec<Vec<Head>>,
    fold_of_opening: BTreeMap<String, usize>,
    familiar: Familiar,
    #[serde(default, skip_serializing_if = "Parts::is_single")]
    parts: Parts,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    words: Option<Words>,
}

impl Probes {
    /// Reads what [`Fitted::json`] holds.
    pub fn from_json(json: &str) -> Result<Self> {
        let stored = parse(json, "probes", FORMAT, Stored::is_consistent)?;
        let fingerprint = fingerprint(json.as_bytes());
        Ok(Self { stored: Arc::new(stored), fingerprint, screen: None, marker: None })
    }

    /// Adds a screen: probes of one agent that tell the texts which these are not meant for. It
    /// scores the same mean state, so it costs no reading. It must have been fitted with the same
    /// model, prompt, layers and text budget, and a question weight of 0.
    pub fn screened_by(self, screen: Self) -> Result<Self> {
        let (ours, theirs) = (&self.stored, &screen.stored);
        if (&theirs.model_fingerprint, &theirs.view) != (&ours.model_fingerprint, &ours.view)
            || !matches!(&theirs.heads[..], [head] if head.question_weights.is_empty())
        {
            return Err(Error::Probes("the screen does not read what the probes read".into()));
        }
        Ok(Self { screen: Some(Box::new(screen)), ..self })
    }

    /// Adds a marker, which names techniques in the sentences of the same reading.
    pub fn marked_by(self, marker: Marker) -> Result<Self> {
        if !marker.suits(&self) {
            return Err(Error::Probes(
                "the techniques were fitted beside probes with another model, panel or layers; \
                 name those, or fit the techniques again with --probes"
                    .into(),
            ));
        }
        Ok(Self { marker: Some(marker), ..self })
    }

    /// The [`fingerprint`] of the probes' file.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// What [`Model::fetch`](crate::models::Model::fetch) takes to get the model that they were fitted on.
    pub fn model_source(&self) -> &str {
        &self.stored.model_source
    }

    /// The ISO 639 codes of the languages that they are meant for.
    pub fn languages(&self) -> &[String] {
        &self.stored.languages
    }

    /// Refuses another model or panel, on which the probes would give numbers without meaning.
    pub fn check(&self, model: &dyn States, panel: &Panel) -> Result<()> {
        let Stored { model_source, panel_name, .. } = &*self.stored;
        if model.fingerprint() != self.stored.model_fingerprint {
            return Err(Error::Probes(format!(
                "the probes were fitted on the model {model_source}, and {} has other weights",
                model.source()
            )));
        }
        if !self.suit(panel) {
            return Err(Error::Probes(format!(
                "the probes were fitted for a panel `{panel_name}` that differs from this one; \
                 name that with --panel, or fit them again"
            )));
        }
        Ok(())
    }

    /// Whether they were fitted for this panel, or for one that shows a model the same.
    pub fn suit(&self, panel: &Panel) -> bool {
        panel.probe_fingerprint() == self.stored.panel_fingerprint
            && self.stored.view.agents(panel).len() == self.stored.agents()
    }

    /// Has a fit read what these probes read, so that it finds their readings in the cache.
    pub fn pass_on(&self, options: &mut FitOptions) {
        let Stored { view, words, .. } = &*self.stored;
        options.layers = vec![view.layers.clone()];
        options.max_tokens = Vec::from_iter(view.max_tokens);
        options.word_share = words.as_ref().map_or(0.0, |words| words.share);
    }

    pub(crate) fn view(&self) -> &View {
        &self.stored.view
    }
}

impl Stored {
    fn agents(&self) -> usize {
        self.heads.len() / self.parts.count()
    }

    /// States and words stray by chance partly apart, so their blend strays less than either.
    fn passage_penalty(&self) -> Option<f32> {
        let share = self.words.as_ref().map_or(0.0, |words| words.share);
        Some(self.view.passage_penalty? * (1.0 - share * (1.0 - share) / 2.0))
    }

    /// The heads that were not fitted on the text with this opening.
    fn heads_unseen_by(&self, opening: &str) -> &[Head] {
        self.fold_of_opening.get(opening).map_or(&self.heads, |&fold| &self.fold_heads[fold])
    }

    fn is_consistent(&self) -> bool {
        let length = self.width.saturating_mul(self.view.layers.len());
        let fits = |head: &Head| {
            let reads_states = head.statistic_weights.is_empty();
            head.bias.is_finite()
                && (reads_states || self.view.with_statistics)
                && head.mean_weights.0.len() == if reads_states { length } else { 0 }
                && [0, length].contains(&head.question_weights.0.len())
        };
        length > 0
            && self.view.layers.is_sorted_by(|a, b| a < b)
            && (0.0..=MAX_WEIGHT).contains(&self.view.headline_weight)
            && self.view.passage_penalty.is_none_or(|it| (0.0..=MAX_WEIGHT).contains(&it))
            && (self.fold_heads.iter().chain([&self.heads]))
                .all(|heads| heads.len() == self.heads.len() && heads.iter().all(fits))
            && self.fold_of_opening.values().all(|&fold| fold < self.fold_heads.len())
            && self.familiar.has_length(length)
            && self.parts.has_length(length)
            && self.words.as_ref().is_none_or(|it| it.is_consistent(self.fold_heads.len()))
    }
}

/// Reads a file of `what`, in a format up to `newest`.
fn parse<T: DeserializeOwned>(
    json: &str,
    what: &str,
    newest: u32,
    is_consistent: fn(&T) -> bool,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let damaged = |reason: String| {
        Error::Probes(format!(
            "these are no {what}, or damaged ones ({reason}); make them with `agents fit`"
        ))
    };
    let Header { format } =
        serde_json::from_str(json).map_err(|error| damaged(error.to_string()))?;
    if format > newest {
        return Err(Error::Probes(format!(
            "the {what} have format {format} and this release reads up to {newest}; update newsjury"
        )));
    }
    let stored = serde_json::from_str(json).map_err(|error| damaged(error.to_string()))?;
    Some(stored)
        .filter(is_consistent)
        .ok_or_else(|| damaged("their parts do not fit together".into()))
}

fn opening(passage: &Passage) -> String {
    let body = passage.sentences.iter().filter(|sentence| !sentence.is_headline);
    let letters = body.flat_map(|sentence| sentence.text.chars()).filter(|c| c.is_alphanumeric());
    format!("{:016x}", text_digest(&letters.take(OPENING_LETTERS).collect::<String>()))
}
