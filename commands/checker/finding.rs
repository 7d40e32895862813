//! What `check` found for one article. As JSON, this is the output that docs/check.md describes.

use newsjury_agents::articles::Article;
use serde::{Serialize, Serializer};

use super::grounds::Outline;
use super::review::Reason;
use crate::span::Span;

/// A JSON object with the agents or labels as keys, in the panel's order.
pub(crate) struct Keyed<T>(pub Vec<(String, T)>);

impl<T> Keyed<T> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&T> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(agent, value)| (agent, value)))
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Finding {
    pub id: String,
    pub verdict: Option<String>,
    pub probability: Option<f64>,
    pub confidence: Option<f64>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub probabilities: Keyed<f64>,
    pub threshold: Option<f64>,
    pub prior: Option<f64>,
    pub calibrated: bool,
    needs_review: bool,
    pub review_reasons: Vec<Reason>,
    pub scores: Keyed<f64>,
    pub mean_score: Option<f64>,
    pub evidence: Keyed<Vec<Quote>>,
    pub counter_evidence: Keyed<Vec<Quote>>,
    pub language: String,
    /// The one that read the article.
    pub model: Option<String>,
    pub cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What the scores point to, with or without grounds. It is for forms that must have an answer.
    #[serde(skip)]
    pub guess: Option<Guess>,
}

pub(crate) struct Guess {
    pub label: String,
    /// One for each of the panel's labels. Empty without an ensemble.
    pub probabilities: Vec<f64>,
}

impl Guess {
    /// That of the likeliest label.
    pub(crate) fn probability(&self) -> Option<f64> {
        self.probabilities.iter().copied().reduce(f64::max)
    }
}

#[derive(Serialize)]
pub(crate) struct Quote {
    #[serde(flatten)]
    pub span: Span,
    pub effect: f64,
}

impl Finding {
    pub(crate) fn blank(article: &Article, language: &str) -> Self {
        Self { id: article.id.clone(), language: language.to_owned(), ..Self::default() }
    }

    /// For a text in a language that no model is to read.
    pub(crate) fn unread(article: &Article, text: &Outline) -> Self {
        let mut finding = Self::blank(article, &text.language);
        finding.add_reason(Reason::language(&text.language, None));
        finding
    }

    /// Why there is no verdict, unless for want of an ensemble.
    pub(crate) fn withheld_for(&self) -> Option<&Reason> {
        self.review_reasons.first().filter(|reason| reason.withholds)
    }

    /// Why there is no verdict, in words.
    pub(crate) fn why_none(&self) -> &str {
        let reason = self.review_reasons.first().map(|reason| &reason.message);
        self.error.as_ref().or(reason).map_or("", String::as_str)
    }

    /// Whether its scores say anything about the text.
    pub(crate) fn has_grounds(&self) -> bool {
        self.withheld_for().is_none() || self.probability.is_some()
    }

    pub(crate) fn add_reason(&mut self, reason: Reason) {
        self.needs_review = true;
        self.review_reasons.push(reason);
    }

    /// Takes back the verdict and all that would pass for one. The agents' scores stay.
    pub(crate) fn withhold(&mut self, reason: Reason) {
        (self.verdict, self.probability, self.confidence, self.threshold) = Default::default();
        (self.probabilities, self.evidence, self.counter_evidence) = Default::default();
        (self.prior, self.calibrated) = Default::default();
        self.review_reasons.retain(|reason| reason.withholds && reason.code != "undecided");
        self.add_reason(reason);
    }

    pub(crate) fn fail(&mut self, error: &impl ToString) {
        self.review_reasons.clear();
        self.withhold(Reason::unscored());
        (self.guess, self.error) = (None, Some(error.to_string()));
    }
}
