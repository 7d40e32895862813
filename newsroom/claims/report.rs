//! What `claims` found in one article. As JSON, this is the output that docs/files.md describes.
//!
//! Its sentences are put together from the findings, so that they cannot be at odds with them.

use serde::Serialize;
use utoipa::ToSchema;

use super::claim::{Claim, Status, hundredths};
use super::headline::HeadlineCheck;
use super::judged::{Analysis, Average, Judged, Review, Verdict};
use crate::newsroom::finding::Reason;
use crate::newsroom::printable::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Small fitted models rank the claims, and hold the headline against the body.
    Hybrid,
    /// A generating model judges claims and article in one pass; for 7B and up.
    Holistic,
}

/// As JSON, one line of `newsjury claims --json`.
#[derive(Serialize, ToSchema)]
pub struct Report {
    pub id: String,
    /// Without one, `withheld` or `error` says why.
    #[schema(required)]
    pub article_verdict: Option<Verdict>,
    #[schema(required)]
    pub withheld: Option<Reason>,
    pub method: Method,
    #[schema(required)]
    pub summary: Option<String>,
    /// The central one first, and then by rank.
    pub claims: Vec<Claim>,
    #[schema(required)]
    pub claims_average: Option<Average>,
    pub differs_from_average: bool,
    #[schema(required)]
    pub why_it_differs: Option<String>,
    #[schema(required)]
    pub headline_check: Option<HeadlineCheck>,
    #[schema(required)]
    pub analysis: Option<Analysis>,
    #[schema(required)]
    pub judge: Option<Review>,
    pub fell_back: bool,
    pub notes: Vec<String>,
    pub cut: bool,
    /// Why it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Report {
    pub(super) fn new(id: String, method: Method, judged: Result<Judged, String>) -> Self {
        let error = judged.as_ref().err().cloned();
        let mut judged = judged.unwrap_or_default();
        let (verdict, average) = (judged.verdict(), judged.average());
        let why_it_differs = verdict.zip(average).and_then(|it| difference(&judged, it));
        let summary = verdict.map(|it| summary(&judged.claims, it, why_it_differs.as_deref()));
        if let Some((opinion, _)) = judged.opinion.zip(verdict).filter(|(own, it)| own > it) {
            judged.notes.push(format!(
                "The model called the article {}, but showed no grounds for that.",
                opinion.in_words()
            ));
        }
        judged.notes.extend(judged.is_cut.then(|| "Not all of the article was read.".into()));
        judged.claims.iter_mut().for_each(|claim| claim.weight = hundredths(claim.weight));
        let no_claims = || {
            let message = "the text makes no claim that could be checked".into();
            let reason = Reason { code: "no_claims", message, withholds: true };
            (verdict.is_none() && error.is_none()).then_some(reason)
        };
        Self {
            id,
            article_verdict: verdict,
            withheld: judged.withheld.or_else(no_claims),
            method,
            summary,
            claims: judged.claims,
            claims_average: average,
            differs_from_average: why_it_differs.is_some(),
            why_it_differs,
            headline_check: judged.headline,
            analysis: judged.analysis,
            judge: judged.review,
            fell_back: judged.fell_back,
            notes: judged.notes,
            cut: judged.is_cut,
            error,
        }
    }

    /// Why there is no verdict, in words.
    pub fn why_none(&self) -> &str {
        let reason = self.withheld.as_ref().map(|reason| &reason.message);
        self.error.as_ref().or(reason).map_or("", String::as_str)
    }
}

/// Four to six sentences. There is at least one claim.
fn summary(claims: &[Claim], verdict: Verdict, difference: Option<&str>) -> String {
    let Claim { span, verdict: status, reason, .. } = &claims[0];
    let counts = Status::ALL.into_iter().filter_map(|status| {
        let count = claims.iter().filter(|claim| claim.verdict == status).count();
        (count > 0).then(|| format!("{count} {}", status.name()))
    });
    let sentences = [
        format!("The central claim is “{}”.", one_line(&span.text).trim_end_matches(['.', '!'])),
        match reason {
            Some(reason) => format!("It is {}: {reason}.", status.name()),
            None => format!("It is {}.", status.name()),
        },
        format!("The claims listed are {}.", counts.collect::<Vec<_>>().join(", ")),
        match verdict {
            Verdict::NoFaultFound => "No fault was found, which does not make them true.".into(),
            _ => format!("As a whole the article is {}.", verdict.name()),
        },
    ];
    sentences.iter().map(String::as_str).chain(difference).collect::<Vec<_>>().join(" ")
}

fn difference(judged: &Judged, (verdict, average): (Verdict, Average)) -> Option<String> {
    let central = judged.claims[0].verdict;
    let cause = match &judged.review {
        _ if verdict == average.verdict => return None,
        Some(review) if review.first_verdict != verdict => {
            "the checking pass changed the verdict".into()
        }
        _ if central.is_fault() => {
            format!("the central claim is {}, and the others do not make up for it", central.name())
        }
        _ => "the argument that joins them was judged, and not each alone".into(),
    };
    Some(format!("The claims alone average to {}, but {cause}.", average.verdict.name()))
}
