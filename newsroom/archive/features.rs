//! What is measured of a query beside a fact-check, by the names that the weights know.

use std::collections::{BTreeMap, BTreeSet};

use super::index::Index;
use super::query::Query;
use super::terms::{Term, terms};
use crate::newsroom::error::Result;
use crate::newsroom::finding::FactCheck;

pub(super) type Features = BTreeMap<&'static str, f64>;

type Stems<'a> = BTreeSet<&'a str>;

fn stems(terms: &[Term], is_wanted: fn(&Term) -> bool) -> Stems<'_> {
    terms.iter().filter(|term| is_wanted(term)).map(|term| term.stem.as_str()).collect()
}

fn phrases(terms: &[Term]) -> BTreeSet<[&str; 2]> {
    terms.windows(2).map(|pair| [pair[0].stem.as_str(), &pair[1].stem]).collect()
}

/// Those that need no model. A term counts by its rarity in the archive.
pub(super) fn of_terms(index: &Index, query: &Query, fact_check: &FactCheck) -> Result<Features> {
    let claim = terms(&fact_check.claim);
    let title = fact_check.title.as_deref().map(terms).unwrap_or_default();
    let [in_query, in_claim, in_title] =
        [&query.terms, &claim, &title].map(|it| stems(it, |_| true));
    let in_either = &in_claim | &in_title;
    let weight = |stems: &Stems| stems.iter().map(|stem| index.rarity(stem)).sum::<Result<f64>>();
    let held = |own: &Stems, other: &Stems| {
        Ok::<_, crate::Error>(weight(&(own & other))? / weight(own)?.max(1.0))
    };
    let names = stems(&claim, |term| term.is_name);
    let query_names = stems(&query.terms, |term| term.is_name);
    let shared_phrases = (&(&phrases(&claim) | &phrases(&title)) & &phrases(&query.terms)).len();
    let claim_held = held(&in_claim, &in_query)?;
    Ok(Features::from([
        ("shared_terms", weight(&(&in_either & &in_query))?.sqrt()),
        ("shared_phrases", (shared_phrases as f64).sqrt()),
        ("shared_names", weight(&(&names & &query_names))?.sqrt()),
        ("missing_names", weight(&(&names - &in_query))?.sqrt()),
        ("claim_held", claim_held),
        ("title_held", if title.is_empty() { claim_held } else { held(&in_title, &in_query)? }),
        ("query_held", held(&in_query, &in_either)?),
        ("query_length", (in_query.len() as f64).ln()),
    ]))
}
