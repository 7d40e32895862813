//! Claims and their verdicts, as either method gives them.

use newsjury_text::Span;
use serde::Serialize;
use utoipa::ToSchema;

use crate::newsroom::finding::SpanSchema;

/// Of the claims' mean value, from which an article is sound, and from which it is mixed.
const SOUND_FROM: f64 = 0.92;
const MIXED_FROM: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Support {
    Supported,
    Overstated,
    Contradicted,
    Unsupported,
}

impl Support {
    pub(crate) const ALL: [Self; 4] =
        [Self::Supported, Self::Overstated, Self::Contradicted, Self::Unsupported];

    pub fn name(self) -> &'static str {
        ["supported", "overstated", "contradicted", "unsupported"][self as usize]
    }

    fn value(self) -> f64 {
        [1.0, 0.5, 0.0, 0.0][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ArticleVerdict)]
pub enum Verdict {
    Sound,
    Mixed,
    Misleading,
}

impl Verdict {
    pub(crate) const ALL: [Self; 3] = [Self::Sound, Self::Mixed, Self::Misleading];

    pub fn name(self) -> &'static str {
        ["sound", "mixed", "misleading"][self as usize]
    }
}

#[derive(Serialize, ToSchema)]
pub struct Claim {
    #[serde(flatten)]
    #[schema(value_type = SpanSchema)]
    pub span: Span,
    pub central: bool,
    pub weight: f64,
    pub verdict: Support,
    pub confidence: f64,
    /// The rule that decided it.
    #[schema(required)]
    pub rule: Option<&'static str>,
    #[schema(required)]
    pub reason: Option<String>,
    /// Whether it states a correlation or a cause.
    #[schema(required)]
    pub strength: Option<String>,
    #[schema(value_type = Vec<SpanSchema>)]
    pub rests_on: Vec<Span>,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct Average {
    pub score: f64,
    pub verdict: Verdict,
}

impl Average {
    /// There is at least one claim.
    pub(crate) fn of(claims: &[Claim], weight: fn(&Claim) -> f64) -> Self {
        let sum: f64 = claims.iter().map(|claim| weight(claim) * claim.verdict.value()).sum();
        let score = hundredths(sum / claims.iter().map(weight).sum::<f64>());
        let verdict = match score {
            SOUND_FROM.. => Verdict::Sound,
            MIXED_FROM.. => Verdict::Mixed,
            _ => Verdict::Misleading,
        };
        Self { score, verdict }
    }
}

pub(crate) fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// The article as a whole.
#[derive(Serialize, ToSchema)]
pub struct Analysis {
    #[serde(skip)]
    pub verdict: Verdict,
    pub main_argument: String,
    pub logical_assessment: String,
    #[schema(required)]
    pub fallacy: Option<String>,
    pub reasoning: String,
}

/// The checking pass.
#[derive(Serialize, ToSchema)]
pub struct Review {
    pub first_verdict: Verdict,
    pub verdict: Verdict,
    pub reasoning: String,
}

/// What a method made of an article: at least one claim, and the article-level step unless it failed.
pub(crate) struct Judged {
    pub claims: Vec<Claim>,
    pub analysis: Result<Analysis, String>,
    pub review: Option<Result<Review, String>>,
    pub is_cut: bool,
}

impl Judged {
    pub(crate) fn average(&self) -> Average {
        Average::of(&self.claims, |_| 1.0)
    }

    pub(crate) fn verdict(&self) -> Verdict {
        match (&self.review, &self.analysis) {
            (Some(Ok(review)), _) => review.verdict,
            (_, Ok(analysis)) => analysis.verdict,
            _ => self.average().verdict,
        }
    }
}
