//! What is measured of a query beside a fact-check, by the names that the weights know.

use std::collections::BTreeSet;

use super::index::Index;
use super::query::Query;
use super::terms::{Term, terms};
pub(super) use crate::newsroom::entailment::head::Features;
use crate::newsroom::error::Result;
use crate::newsroom::finding::FactCheck;

/// Each with the feature that it is of, and its least, usual and greatest value. It keeps to that
/// range, or a claim with a hundred fact-checks would match none of them.
const CROWDS: [(&str, &str, [f64; 3]); 2] = [
    ("crowd_terms", "shared_terms", [3.5, 3.8, 4.6]),
    ("crowd_cosine", "cosine", [0.47, 0.51, 0.62]),
];

type Stems<'a> = BTreeSet<&'a str>;

fn stems(terms: &[Term], is_wanted: fn(&Term) -> bool) -> Stems<'_> {
    terms.iter().filter(|term| is_wanted(term)).map(|term| term.stem.as_str()).collect()
}

/// Those that need no model. A term counts by its rarity in the archive.
pub(super) fn of_terms(index: &Index, query: &Query, fact_check: &FactCheck) -> Result<Features> {
    let claim = terms(&fact_check.claim);
    let title = fact_check.title.as_deref().map(terms).unwrap_or_default();
    let [in_query, in_claim, in_title] =
        [&query.terms, &claim, &title].map(|it| stems(it, |_| true));
    let in_either = &in_claim | &in_title;
    let weight = |stems: &Stems| stems.iter().map(|stem| index.rarity(stem)).sum::<Result<f64>>();
    let held = |own: &Stems| Result::<_>::Ok(weight(&(own & &in_query))? / weight(own)?.max(1.0));
    let names = stems(&claim, |term| term.is_name);
    let query_names = stems(&query.terms, |term| term.is_name);
    let claim_held = held(&in_claim)?;
    Ok(Features::from([
        ("shared_terms", weight(&(&in_either & &in_query))?.sqrt()),
        ("shared_names", weight(&(&names & &query_names))?.sqrt()),
        ("missing_names", weight(&(&names - &in_query))?.sqrt()),
        ("claim_held", claim_held),
        ("title_held", if title.is_empty() { claim_held } else { held(&in_title)? }),
    ]))
}

/// A text on a much-checked subject is near to many fact-checks, and the right one stands out from
/// them. The crowd is the fifth best and not the second, since several publishers check one claim.
pub(super) fn add_crowd<T>(index: &Index, candidates: &mut [(T, Features)]) {
    for (name, of, [least, usual, most]) in CROWDS {
        // In a small archive, anything on the same subject stands out.
        let least = if index.is_small() { usual } else { least };
        let mut values = Vec::from_iter(candidates.iter().map(|(_, features)| features[of]));
        values.sort_by(|a, b| b.total_cmp(a));
        let crowd = values.get(4).map_or(least, |fifth| fifth.clamp(least, most));
        for (_, features) in candidates.iter_mut() {
            features.insert(name, crowd);
        }
    }
}
