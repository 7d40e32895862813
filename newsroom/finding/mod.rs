//! What `check` found for one article. As JSON, this is the output that docs/files.md describes.

mod contradiction;
mod fact_check;
mod reason;
mod span;
mod technique;

use newsjury_agents::articles::Article;
use newsjury_text::{Provenance, Span};
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

pub use self::contradiction::Contradiction;
pub use self::fact_check::{FactCheck, Match, Ruling};
pub use self::reason::Reason;
pub(crate) use self::span::{ProvenanceSchema, SpanSchema};
pub use self::technique::Technique;

/// A JSON object with the agents or labels as keys, in the panel's order.
#[derive(Debug)]
pub struct Keyed<T>(pub Vec<(String, T)>);

impl<T> Keyed<T> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&T> {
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

/// All that is said of one article. As JSON, one line of `newsjury check --json`.
#[derive(Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Finding {
    pub id: String,
    #[serde(flatten)]
    #[schema(value_type = ProvenanceSchema)]
    pub provenance: Provenance,
    /// One of the panel's labels. Without one, `error` or the first review reason says why.
    #[schema(required)]
    pub verdict: Option<String>,
    /// Of the positive label; of more than two labels, of the verdict.
    #[schema(required)]
    pub probability: Option<f64>,
    /// The probability of the verdict.
    #[schema(required)]
    pub confidence: Option<f64>,
    /// By label, where there are more than two.
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    #[schema(value_type = BTreeMap<String, f64>)]
    pub probabilities: Keyed<f64>,
    #[schema(required)]
    pub threshold: Option<f64>,
    /// The share of the positive label that the probability assumes, if one was given.
    pub prior: Option<f64>,
    pub calibrated: bool,
    pub needs_review: bool,
    pub review_reasons: Vec<Reason>,
    /// By agent.
    #[schema(value_type = BTreeMap<String, f64>)]
    pub scores: Keyed<f64>,
    #[schema(required)]
    pub mean_score: Option<f64>,
    /// By agent, the sentences that raised its score most.
    #[schema(value_type = BTreeMap<String, Vec<Quote>>)]
    pub evidence: Keyed<Vec<Quote>>,
    /// By agent, the sentences that lowered its score most.
    #[schema(value_type = BTreeMap<String, Vec<Quote>>)]
    pub counter_evidence: Keyed<Vec<Quote>>,
    /// The part of the text that the scores rest on, if one stands out from the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<SpanSchema>)]
    pub worst_passage: Option<Span>,
    /// In the order of the text. Absent where they were not looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub techniques: Option<Vec<Technique>>,
    /// Two of its sentences that are at odds, if some were found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contradiction: Option<Contradiction>,
    /// The fact-checks of claims that it holds: refuted ones that it asserts, and then the
    /// likeliest first. Absent without an archive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<Vec<Match>>,
    pub language: String,
    /// The one that read the article.
    pub model: Option<String>,
    /// Whether only its start was read.
    pub cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    /// Why it could not be scored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What the scores point to, with or without grounds. It is for forms that must have an answer.
    #[serde(skip)]
    pub guess: Option<Guess>,
}

#[derive(Debug)]
pub struct Guess {
    pub label: String,
    /// One for each of the panel's labels. Empty without an ensemble.
    pub probabilities: Vec<f64>,
}

/// A sentence, and what it did to an agent's score.
#[derive(Debug, Serialize, ToSchema)]
pub struct Quote {
    #[serde(flatten)]
    #[schema(value_type = SpanSchema)]
    pub span: Span,
    /// What the sentence adds to the score.
    pub effect: f64,
}

impl Finding {
    pub(crate) fn blank(article: &Article, language: &str) -> Self {
        let (id, provenance) = (article.id.clone(), article.provenance.clone());
        Self { id, provenance, language: language.to_owned(), ..Self::default() }
    }

    /// For a text in a language that no model is to read.
    pub(crate) fn unread(article: &Article, language: &str) -> Self {
        let mut finding = Self::blank(article, language);
        finding.add_reason(Reason::language(language, None));
        finding
    }

    /// Why there is no verdict, unless for want of an ensemble.
    pub fn withheld_for(&self) -> Option<&Reason> {
        self.review_reasons.first().filter(|reason| reason.withholds)
    }

    /// Why there is no verdict, in words.
    pub fn why_none(&self) -> &str {
        let reason = self.review_reasons.first().map(|reason| &reason.message);
        self.error.as_ref().or(reason).map_or("", String::as_str)
    }

    /// Why its verdict needs review, but for a fact-check, which is shown with its match.
    pub(crate) fn doubts(&self) -> impl Iterator<Item = &Reason> {
        let is_shown = |it: &&Reason| !matches!(it.code, "refuted" | "fact_checked");
        self.review_reasons.iter().filter(is_shown).filter(|_| self.verdict.is_some())
    }

    /// Whether its scores say anything about the text.
    pub fn has_grounds(&self) -> bool {
        self.withheld_for().is_none() || self.probability.is_some()
    }

    /// The likeliest of the refuted claims that it asserts. With one, it heads any queue.
    pub fn refuted(&self) -> Option<&Match> {
        self.matches.iter().flatten().find(|it| it.asserts_refuted())
    }

    /// The verdict stays, since it is about the writing.
    pub(crate) fn cite(&mut self, matches: Option<Vec<Match>>) {
        if let Some(cited) = matches.iter().flatten().find(|it| it.needs_review()) {
            self.add_reason(Reason::fact_checked(cited));
        }
        self.matches = matches;
    }

    pub(crate) fn add_reason(&mut self, reason: Reason) {
        self.needs_review = true;
        self.review_reasons.push(reason);
    }

    /// Takes back the verdict and all that would pass for one. The agents' scores stay.
    pub(crate) fn withhold(&mut self, reason: Reason) {
        (self.verdict, self.probability, self.confidence, self.threshold) = Default::default();
        (self.probabilities, self.evidence, self.counter_evidence) = Default::default();
        (self.prior, self.calibrated, self.worst_passage, self.techniques) = Default::default();
        self.contradiction = None;
        self.review_reasons.retain(|reason| reason.withholds && reason.code != "undecided");
        self.add_reason(reason);
    }

    pub(crate) fn fail(&mut self, error: &impl ToString) {
        self.review_reasons.clear();
        self.withhold(Reason::unscored());
        (self.guess, self.error) = (None, Some(error.to_string()));
    }
}
