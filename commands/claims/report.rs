//! What `claims` found in one article. As JSON, this is the output that docs/claims.md describes.

use serde::Serialize;

use crate::span::Span;

/// Of the claims' mean value, from which an article is sound, and from which it is mixed.
const SOUND_FROM: f64 = 0.92;
const MIXED_FROM: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Support {
    Supported,
    Overstated,
    Contradicted,
    Unsupported,
}

impl Support {
    pub(crate) const ALL: [Self; 4] =
        [Self::Supported, Self::Overstated, Self::Contradicted, Self::Unsupported];

    pub(crate) fn name(self) -> &'static str {
        ["supported", "overstated", "contradicted", "unsupported"][self as usize]
    }

    fn value(self) -> f64 {
        [1.0, 0.5, 0.0, 0.0][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Sound,
    Mixed,
    Misleading,
}

impl Verdict {
    pub(crate) const ALL: [Self; 3] = [Self::Sound, Self::Mixed, Self::Misleading];

    pub(crate) fn name(self) -> &'static str {
        ["sound", "mixed", "misleading"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    /// Fitted agents find the claims, and rules hold them against the article
    Hybrid,
    /// A generating model judges claims and article in one pass; for 7B and up
    Holistic,
}

#[derive(Serialize)]
pub(crate) struct Claim {
    #[serde(flatten)]
    pub span: Span,
    pub central: bool,
    pub weight: f64,
    pub verdict: Support,
    pub confidence: f64,
    /// The rule that decided it.
    pub rule: Option<&'static str>,
    pub reason: Option<String>,
    /// Whether it states a correlation or a cause.
    pub strength: Option<String>,
    pub rests_on: Vec<Span>,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Average {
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
#[derive(Serialize)]
pub(crate) struct Analysis {
    #[serde(skip)]
    pub verdict: Verdict,
    pub main_argument: String,
    pub logical_assessment: String,
    pub fallacy: Option<String>,
    pub reasoning: String,
}

/// The checking pass.
#[derive(Serialize)]
pub(crate) struct Review {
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

#[derive(Serialize)]
pub(crate) struct Report {
    pub id: String,
    pub article_verdict: Option<Verdict>,
    method: Method,
    pub summary: Option<String>,
    pub claims: Vec<Claim>,
    pub claims_average: Option<Average>,
    differs_from_average: bool,
    pub why_it_differs: Option<String>,
    pub analysis: Option<Analysis>,
    pub judge: Option<Review>,
    fell_back: bool,
    pub notes: Vec<String>,
    cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Report {
    pub(crate) fn new(id: String, method: Method, judged: Result<Judged, String>) -> Self {
        let whole = judged.as_ref().ok();
        let why_it_differs = whole.and_then(super::summary::difference);
        let mut report = Self {
            id,
            article_verdict: whole.map(Judged::verdict),
            method,
            summary: whole.map(super::summary::write),
            claims: Vec::new(),
            claims_average: whole.map(Judged::average),
            differs_from_average: why_it_differs.is_some(),
            why_it_differs,
            analysis: None,
            judge: None,
            fell_back: whole.is_some_and(|judged| judged.analysis.is_err()),
            notes: Vec::new(),
            cut: whole.is_some_and(|judged| judged.is_cut),
            error: None,
        };
        match judged {
            Ok(judged) => report.take(judged),
            Err(reason) => report.error = Some(reason),
        }
        report
    }

    fn take(&mut self, Judged { claims, analysis, review, is_cut }: Judged) {
        self.claims = claims;
        match analysis {
            Ok(analysis) => self.analysis = Some(analysis),
            Err(reason) => self.notes.push(format!(
                "The article as a whole could not be judged ({reason}), so the claims' average stands in."
            )),
        }
        match review {
            Some(Ok(review)) => self.judge = Some(review),
            Some(Err(reason)) => self.notes.push(format!("The checking pass failed: {reason}.")),
            None => {}
        }
        self.notes.extend(is_cut.then(|| "Only the start of the article was read.".into()));
    }
}
