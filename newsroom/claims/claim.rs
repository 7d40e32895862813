//! A claim, and the grounds that each of its verdicts takes.

use newsjury_text::Span;
use serde::Serialize;
use utoipa::ToSchema;

use super::outline::{Outline, is_same};
use crate::newsroom::finding::{Match, Ruling, SpanSchema};
use crate::newsroom::stance::Stance;

/// Another claim weighs 1 at most.
const CENTRAL_WEIGHT: f64 = 2.0;

/// A claim's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ClaimVerdict)]
pub enum Status {
    /// A fact-check rates it false.
    Refuted,
    /// A fact-check rates it partly false or unproven, or fact-checks disagree.
    Disputed,
    /// A fact-check rates it true.
    Confirmed,
    /// A sentence of the article says otherwise.
    Contradicted,
    /// It goes beyond a sentence of the article.
    Overstated,
    /// The article names its source. That says nothing of its truth.
    Attributed,
    Unchecked,
}

impl Status {
    pub(super) const ALL: [Self; 7] = [
        Self::Refuted,
        Self::Disputed,
        Self::Confirmed,
        Self::Contradicted,
        Self::Overstated,
        Self::Attributed,
        Self::Unchecked,
    ];

    pub fn name(self) -> &'static str {
        [
            "refuted",
            "disputed",
            "confirmed",
            "contradicted",
            "overstated",
            "attributed",
            "unchecked",
        ][self as usize]
    }

    /// How much of the claim is left standing.
    pub(super) fn value(self) -> f64 {
        match self {
            Self::Refuted | Self::Contradicted => 0.0,
            Self::Disputed | Self::Overstated => 0.5,
            Self::Confirmed | Self::Attributed | Self::Unchecked => 1.0,
        }
    }

    pub fn is_fault(self) -> bool {
        self.value() < 1.0
    }

    /// What a fact-check makes of a claim that is asserted.
    pub(super) fn by(ruling: Ruling) -> Option<Self> {
        match ruling {
            Ruling::Refuted => Some(Self::Refuted),
            Ruling::Disputed => Some(Self::Disputed),
            Ruling::Confirmed => Some(Self::Confirmed),
            Ruling::Unrated => None,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Claim {
    #[serde(flatten)]
    #[schema(value_type = SpanSchema)]
    pub span: Span,
    pub central: bool,
    /// Its share of the claims' average.
    pub weight: f64,
    pub verdict: Status,
    /// In the grounds of a fault or a fact-check.
    #[schema(required)]
    pub confidence: Option<f64>,
    /// The check that found those grounds.
    #[schema(required)]
    pub rule: Option<&'static str>,
    /// The grounds in words.
    #[schema(required)]
    pub reason: Option<String>,
    /// Whom the article names for it.
    #[schema(required)]
    pub source: Option<String>,
    /// The sentences that contradict it, or that it overstates.
    #[schema(value_type = Vec<SpanSchema>)]
    pub rests_on: Vec<Span>,
    pub matches: Vec<Match>,
}

/// What the article itself has against a claim.
pub(super) struct Fault {
    pub status: Status,
    pub rule: &'static str,
    pub reason: &'static str,
    pub confidence: f64,
    pub sentence: Span,
}

impl Claim {
    pub(super) fn unchecked(span: Span, weight: f64) -> Self {
        Self {
            span,
            central: false,
            weight,
            verdict: Status::Unchecked,
            confidence: None,
            rule: None,
            reason: None,
            source: None,
            rests_on: Vec::new(),
            matches: Vec::new(),
        }
    }

    pub(super) fn attribute(&mut self, source: String) {
        self.verdict = Status::Attributed;
        self.reason = Some(format!("the article gives {source} as its source"));
        self.source = Some(source);
    }

    pub(super) fn fault(&mut self, Fault { status, rule, reason, confidence, sentence }: Fault) {
        self.rests_on = vec![sentence];
        self.decide(status, rule, reason.into(), confidence);
    }

    fn decide(&mut self, status: Status, rule: &'static str, reason: String, confidence: f64) {
        (self.verdict, self.rule, self.reason) = (status, Some(rule), Some(reason));
        self.confidence = Some(hundredths(confidence).min(0.99));
    }

    /// Only a claim that the article asserts takes a fact-check's verdict, and none is endorsed
    /// over a fault.
    fn cite(&mut self) {
        let asserted = self.matches.iter().filter(|it| it.stance == Some(Stance::Asserts));
        let rated: Vec<_> =
            asserted.filter_map(|it| Some((Status::by(it.fact_check.ruling)?, it))).collect();
        let Some(&(status, first)) = rated.first() else { return };
        let mut reason = format!("it was {}", first.fact_check.citation());
        let rival = rated.iter().find(|(other, _)| other.is_fault() != status.is_fault());
        reason.extend(rival.map(|(_, it)| format!(", and {}", it.fact_check.citation())));
        let status = if rival.is_some() { Status::Disputed } else { status };
        if status.value() <= self.verdict.value() {
            let probability = first.probability;
            self.decide(status, "fact_check", reason, probability);
        }
    }
}

/// Gives each match to its claim, or a claim of its own. The first claim is then the central one.
pub(super) fn settle(claims: &mut Vec<Claim>, matches: Vec<Match>, outline: &Outline) {
    // A short post is matched as a whole, which then takes the place of its sentences.
    let is_part = |claim: &Claim, whole: &Span| {
        !outline.has_headline
            && !is_same(whole, &claim.span)
            && whole.text.contains(&claim.span.text)
    };
    claims.retain(|it| {
        it.verdict.is_fault() || !matches.iter().any(|whole| is_part(it, &whole.span))
    });
    let mut refuted = None;
    for found in matches {
        let same = claims.iter().position(|it| is_same(&found.span, &it.span));
        let at = same.unwrap_or_else(|| {
            claims.push(Claim::unchecked(found.span.clone(), 1.0));
            claims.len() - 1
        });
        // A lead says what its headline does, and without a headline nothing else says what counts.
        let is_lead = outline.lead().is_some_and(|it| is_same(&found.span, &outline.sentences[it]));
        let is_central = found.asserts_refuted() && (at == 0 || is_lead || !outline.has_headline);
        refuted = refuted.or(is_central.then_some(at));
        claims[at].matches.push(found);
    }
    claims.iter_mut().for_each(Claim::cite);
    if let Some(at) = refuted {
        claims[..=at].rotate_right(1);
    }
    if let Some(central) = claims.first_mut() {
        (central.central, central.weight) = (true, CENTRAL_WEIGHT);
    }
    let total: f64 = claims.iter().map(|claim| claim.weight).sum();
    claims.iter_mut().for_each(|claim| claim.weight /= total);
}

pub(super) fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
