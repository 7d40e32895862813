//! What either method makes of an article, and the verdict that its claims' grounds allow.

use serde::Serialize;
use utoipa::ToSchema;

use super::claim::{Claim, hundredths};
use super::headline::HeadlineCheck;
use crate::newsroom::finding::Reason;

/// Of the claims' mean value. Below it they average to misleading.
const MIXED_FROM: f64 = 0.5;

/// From the mildest to the harshest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ArticleVerdict)]
pub enum Verdict {
    /// It does not say that the claims are true.
    NoFaultFound,
    Mixed,
    Misleading,
}

impl Verdict {
    pub(super) const ALL: [Self; 3] = [Self::NoFaultFound, Self::Mixed, Self::Misleading];

    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        ["no_fault_found", "mixed", "misleading"][self as usize]
    }

    pub fn in_words(self) -> String {
        self.name().replace('_', " ")
    }
}

/// The claims' weighted mean, in which one without a fault counts 1.
#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct Average {
    pub score: f64,
    pub verdict: Verdict,
}

/// What the holistic method's model wrote of the article as a whole.
#[derive(Serialize, ToSchema)]
pub struct Analysis {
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

#[derive(Default)]
pub(super) struct Judged {
    /// The central one first.
    pub claims: Vec<Claim>,
    /// The method's view of the whole. Without one, the claims' average stands in.
    pub opinion: Option<Verdict>,
    /// Why the method can give no verdict, whatever the claims.
    pub withheld: Option<Reason>,
    pub headline: Option<HeadlineCheck>,
    pub analysis: Option<Analysis>,
    pub review: Option<Review>,
    pub fell_back: bool,
    pub notes: Vec<String>,
    pub is_cut: bool,
}

impl Judged {
    pub fn average(&self) -> Option<Average> {
        let score: f64 = self.claims.iter().map(|it| it.weight * it.verdict.value()).sum();
        let score = hundredths(score);
        let verdict = match self.claims.iter().any(|claim| claim.verdict.is_fault()) {
            false => Verdict::NoFaultFound,
            true if score >= MIXED_FROM => Verdict::Mixed,
            true => Verdict::Misleading,
        };
        (self.withheld.is_none() && !self.claims.is_empty()).then_some(Average { score, verdict })
    }

    /// No opinion faults an article whose claims show no fault, or is milder than their average.
    pub fn verdict(&self) -> Option<Verdict> {
        let average = self.average()?.verdict;
        Some(match average {
            Verdict::NoFaultFound => average,
            _ if self.claims[0].verdict.value() == 0.0 => Verdict::Misleading,
            _ => self.opinion.unwrap_or(average).max(average),
        })
    }
}
