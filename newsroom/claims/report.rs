//! What `claims` found in one article. As JSON, this is the output that docs/files.md describes.

use serde::Serialize;
use utoipa::ToSchema;

use super::judged::{Analysis, Average, Claim, Judged, Review, Verdict};
use super::summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Fitted agents find the claims, and rules hold them against the article.
    Hybrid,
    /// A generating model judges claims and article in one pass; for 7B and up.
    Holistic,
}

/// As JSON, one line of `newsjury claims --json`.
#[derive(Serialize, ToSchema)]
pub struct Report {
    pub id: String,
    #[schema(required)]
    pub article_verdict: Option<Verdict>,
    pub method: Method,
    #[schema(required)]
    pub summary: Option<String>,
    pub claims: Vec<Claim>,
    #[schema(required)]
    pub claims_average: Option<Average>,
    pub differs_from_average: bool,
    #[schema(required)]
    pub why_it_differs: Option<String>,
    #[schema(required)]
    pub analysis: Option<Analysis>,
    #[schema(required)]
    pub judge: Option<Review>,
    pub fell_back: bool,
    pub notes: Vec<String>,
    pub cut: bool,
    /// Why it could not be judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Report {
    pub(crate) fn new(id: String, method: Method, judged: Result<Judged, String>) -> Self {
        let whole = judged.as_ref().ok();
        let why_it_differs = whole.and_then(summary::difference);
        let mut report = Self {
            id,
            article_verdict: whole.map(Judged::verdict),
            method,
            summary: whole.map(summary::write),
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
