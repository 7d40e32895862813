//! What the list says of one article by itself.
//!
//! It is made from the finding as JSON, which is how the desk keeps findings.

use std::cmp::Ordering;

use newsjury_agents::articles::Article;
use newsjury_text::{first_characters, without_markup};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::priority::{Cited, Concern, Urgency};
use crate::newsroom::claims::top_claim;
use crate::newsroom::printable::unbroken;
use crate::newsroom::room::Request;
use crate::newsroom::wording::Wording;

const AGENTS_NAMED: usize = 2;
const QUOTABLE_WORDS: usize = 8;
const QUOTED_CHARACTERS: usize = 600;
/// A claim that is worth this much is a reason for an article that has no verdict.
const WORTH_A_CHECK: f64 = 0.6;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Brief {
    /// `None` if it could not be scored.
    pub urgency: Option<Urgency>,
    pub reason: String,
    pub worst_passage: Option<String>,
    pub top_claim: Option<String>,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn quoted(text: &str) -> String {
    let text = unbroken(&without_markup(text));
    let start = first_characters(&text, QUOTED_CHARACTERS);
    start.to_owned() + if start.len() < text.len() { "…" } else { "" }
}

impl Brief {
    /// For findings that have all that a brief needs.
    pub(crate) fn request(prior: Option<f64>) -> Request {
        Request { with_evidence: true, skips_contradictions: true, prior, reads_all: false }
    }

    pub(crate) fn new(article: &Article, finding: &Value, words: &Wording) -> Self {
        if let Some(error) = finding["error"].as_str() {
            let reason = format!("not scored: {error}");
            return Self { urgency: None, reason, worst_passage: None, top_claim: None };
        }
        let reason = |code| items(&finding["review_reasons"]).find(|it| it["code"] == code);
        let (cited, citation) = match (reason("refuted"), reason("fact_checked")) {
            (Some(refuted), _) => (Cited::Refuted, refuted["message"].as_str()),
            (_, Some(other)) => (Cited::Other, other["message"].as_str()),
            _ => (Cited::None, None),
        };
        let (concern, writing) = writing(finding, words);
        let is_english = matches!(finding["language"].as_str(), Some("en" | "und"));
        let claim = top_claim(article, is_english).filter(|_| !matches!(concern, Concern::NotNews));
        let worth = claim.as_ref().map_or(0.0, |(_, worth)| *worth);
        let reason = match citation {
            Some(citation) => citation.trim_start_matches("it ").to_owned(),
            None if matches!(concern, Concern::Unjudged) && worth >= WORTH_A_CHECK => {
                format!("{writing}, but makes a checkable claim")
            }
            None => writing,
        };
        let matched = citation.and(finding["matches"][0]["span"]["text"].as_str());
        Self {
            urgency: Some(Urgency::new(concern, cited, worth)),
            reason,
            worst_passage: worst_passage(finding).map(quoted),
            top_claim: matched.map(quoted).or(claim.map(|(claim, _)| quoted(&claim))),
        }
    }

    /// With how often the story recurs.
    pub(crate) fn reason(&self, copies: usize) -> String {
        match copies {
            ..2 => self.reason.clone(),
            _ => format!("{}; seen {copies} times", self.reason),
        }
    }
}

/// What the verdict, or the lack of one, counts for, and that in a phrase.
fn writing(finding: &Value, words: &Wording) -> (Concern, String) {
    let (verdict, first) = (finding["verdict"].as_str(), &finding["review_reasons"][0]);
    let said = match (verdict, first["code"].as_str()) {
        (Some(verdict), _) => words.reading(verdict).unwrap_or(verdict),
        (_, Some("undecided")) => "undecided",
        (_, Some("uncalibrated")) => "no verdict without an ensemble",
        (_, Some("too_short")) => return (Concern::Unjudged, "too short to judge".into()),
        (_, Some("language")) => {
            return (Concern::Unjudged, "in a language that is not judged".into());
        }
        _ => return (Concern::NotNews, first["message"].as_str().unwrap_or_default().into()),
    };
    let (probability, threshold) =
        match ["probability", "threshold", "mean_score"].map(|key| finding[key].as_f64()) {
            [Some(probability), Some(threshold), _] => (probability, threshold),
            [None, _, Some(mean)] if verdict.is_none() => (mean, 0.5),
            // Among more than two labels, none is a warning.
            _ => return (Concern::Unjudged, said.into()),
        };
    let scores = finding["scores"].as_object().into_iter().flatten();
    let mut high: Vec<_> =
        scores.filter_map(|(agent, score)| Some((agent, score.as_f64()?))).collect();
    high.retain(|(_, score)| *score >= 0.5 && (verdict.is_none() || probability >= threshold));
    high.sort_by(|a, b| b.1.total_cmp(&a.1));
    let signs: Vec<_> = high.iter().take(AGENTS_NAMED).map(|(it, _)| words.scale(it)).collect();
    let phrase = match (signs.is_empty(), verdict) {
        (true, _) => said.to_owned(),
        (_, Some(_)) => format!("{said}: {}", signs.join(", ")),
        (_, None) => format!("{said}, with signs of {}", signs.join(" and ")),
    };
    (Concern::Risk { probability, threshold }, phrase)
}

/// The sentence that raised the scores most. One that says enough to be quoted goes before one
/// that does not, and then one that holds a technique in the writer's own words.
fn worst_passage(finding: &Value) -> Option<&str> {
    let evidence = finding["evidence"].as_object().into_iter().flatten();
    let raising: Vec<_> = evidence.flat_map(|(_, quotes)| items(quotes)).collect();
    let marked = Vec::from_iter(items(&finding["techniques"]).filter(|it| it["quoted"] == false));
    let rank = |sentence: &Value| {
        let sum = |all: &[&Value], key: &str| -> f64 {
            let own = all.iter().filter(|it| it["text"] == sentence["text"]);
            own.filter_map(|it| it[key].as_f64()).sum()
        };
        let words = sentence["text"].as_str().unwrap_or_default().split_whitespace().count();
        let (effect, likelihood) = (sum(&raising, "effect"), sum(&marked, "probability"));
        (words >= QUOTABLE_WORDS, likelihood > 0.0, effect, likelihood)
    };
    // The headline has a column of its own.
    let sentences = raising.iter().chain(&marked).filter(|it| it["field"] != "title");
    let worst = sentences.max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
    worst.copied().unwrap_or(&finding["worst_passage"])["text"].as_str()
}
