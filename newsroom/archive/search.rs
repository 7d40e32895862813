//! One article against the archive: which parts to look up, their candidates, and their odds.

use std::collections::{BTreeMap, BTreeSet};

use newsjury_agents::articles::Article;

use super::features::{self, Features};
use super::index::{Entry, Index};
use super::query::Query;
use super::readers::Readers;
use super::store::text;
use super::terms::language;
use super::vector::Vector;
use super::weights::WEIGHTS;
use crate::newsroom::checker::rounded;
use crate::newsroom::entailment::head::logistic;
use crate::newsroom::error::Result;

const BY_TERMS: usize = 20;
/// The signs are rough, so the cosine picks from many more.
const BY_SIGNS: usize = 100;
const BY_COSINE: usize = 10;
/// These two are for all of an article.
const RERANKED: usize = 6;
const MOST_RERANKED: usize = 12;
/// The cross-encoder almost never lifts a pair from below this to a match.
const LEAST_CHANCE: f64 = 0.1;
/// Where the main claim usually is. They are looked up by meaning, whatever their words.
const OPENING_SENTENCES: usize = 3;
const FURTHER_SENTENCES: usize = 6;
/// Of an article that is not in English, whose words tell nothing of most fact-checks.
const FOREIGN_SENTENCES: usize = 60;

/// A fact-check beside one part of the article.
pub(super) struct Pair {
    /// An index into the queries.
    pub query: usize,
    pub entry: Entry,
    pub features: Features,
    pub log_odds: f64,
    /// Whether the odds are those for two English texts.
    pub is_english: bool,
}

pub(super) struct Found {
    pub queries: Vec<Query>,
    /// The likeliest first.
    pub pairs: Vec<Pair>,
    /// Those that were weighed only roughly, and fell behind.
    pub rest: Vec<Pair>,
}

fn may_be_english(language: &str) -> bool {
    matches!(language, "en" | "und")
}

/// Unless it `ranks_all`, the cross-encoder reads only the pairs that have a chance of matching.
pub(super) fn search(
    index: &Index,
    readers: &mut Readers,
    article: &Article,
    ranks_all: bool,
) -> Result<Found> {
    let mut queries = if index.is_empty() { Vec::new() } else { Query::all_in(article) };
    let texts = Vec::from_iter(queries.iter().map(|query| query.text.as_str()));
    let language = language("", &texts.join(" "));
    match language == "en" {
        true => queries = worth_a_look(index, queries)?,
        false => queries.truncate(FOREIGN_SENTENCES),
    }
    // Short words are mostly idle, and those of another language would pass for rare.
    for query in queries.iter_mut().filter(|_| !may_be_english(&language)) {
        query.terms.retain(|term| term.is_name || term.stem.len() > 3);
    }
    let vectors =
        readers.embed_queries(queries.iter().map(|query| query.text.clone()).collect())?;
    let mut pairs = Vec::new();
    for (number, (query, vector)) in queries.iter().zip(&vectors).enumerate() {
        pairs.extend(candidates(index, query, vector)?.into_iter().map(|(entry, features)| {
            let mut pair =
                Pair { query: number, entry, features, log_odds: 0.0, is_english: false };
            pair.weigh(&language);
            pair
        }));
    }
    let rank = |pairs: &mut [Pair]| pairs.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    rank(&mut pairs);
    let least = if ranks_all { RERANKED } else { 0 };
    let hopeful = pairs.partition_point(|pair| pair.probability() >= LEAST_CHANCE);
    let rest = pairs.split_off(hopeful.clamp(least, MOST_RERANKED).min(pairs.len()));
    let is_readable =
        |pair: &&mut Pair| may_be_english(&language) && may_be_english(&pair.entry.language);
    let mut best: Vec<_> = pairs.iter_mut().filter(is_readable).collect();
    let texts = best.iter().map(|it| (queries[it.query].text.clone(), text(&it.entry.fact_check)));
    let relevances = readers.relevance(texts.collect())?;
    for (pair, relevance) in best.iter_mut().zip(relevances) {
        pair.features.extend(relevance.map(|it| ("relevance", it)));
        pair.weigh(&language);
    }
    for pair in &mut pairs {
        let query = &queries[pair.query];
        if query.is_sentence {
            pair.discount(query, readers)?;
        }
    }
    rank(&mut pairs);
    Ok(Found { queries, pairs, rest })
}

/// The opening, and the sentences that hold most of some fact-check's terms.
fn worth_a_look(index: &Index, mut queries: Vec<Query>) -> Result<Vec<Query>> {
    let mut scored = Vec::new();
    for query in queries.split_off(OPENING_SENTENCES.min(queries.len())) {
        let mut best = 0.0_f64;
        for number in index.by_terms(&query.terms, 2)? {
            if let Some(entry) = index.entry(number)? {
                let features = features::of_terms(index, &query, &entry.fact_check)?;
                best = best.max(features["shared_terms"] * features["claim_held"]);
            }
        }
        scored.push((best, query));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    queries.extend(scored.into_iter().take(FURTHER_SENTENCES).map(|(_, query)| query));
    Ok(queries)
}

fn candidates(index: &Index, query: &Query, vector: &Vector) -> Result<Vec<(Entry, Features)>> {
    let mut numbers = BTreeSet::from_iter(index.by_terms(&query.terms, BY_TERMS)?);
    let mut cosines = BTreeMap::new();
    for number in index.by_signs(vector, BY_SIGNS).into_iter().chain(numbers.clone()) {
        cosines.extend(index.vector(number)?.map(|other| (number, vector.cosine(&other))));
    }
    let mut nearest: Vec<_> = cosines.iter().collect();
    nearest.sort_by(|a, b| b.1.total_cmp(a.1));
    numbers.extend(nearest.into_iter().take(BY_COSINE).map(|(number, _)| number));
    let mut found = Vec::new();
    for (&number, &cosine) in cosines.iter().filter(|(number, _)| numbers.contains(number)) {
        if let Some(entry) = index.entry(number)? {
            let mut features = features::of_terms(index, query, &entry.fact_check)?;
            features.insert("cosine", cosine);
            found.push((entry, features));
        }
    }
    features::add_crowd(index, &mut found);
    Ok(found)
}

impl Pair {
    fn weigh(&mut self, language: &str) {
        let is_reranked = self.features.contains_key("relevance");
        let head = if is_reranked { &WEIGHTS.reranked } else { &WEIGHTS.terms };
        let alike = head.log_odds(&self.features);
        let is_one_language = language == self.entry.language && language != "und";
        let across =
            if is_one_language { f64::MIN } else { WEIGHTS.meaning.log_odds(&self.features) };
        self.is_english = is_reranked && alike >= across;
        self.log_odds = alike.max(across);
    }

    /// For a part of a longer text. The entailment model reads only what would otherwise match.
    fn discount(&mut self, query: &Query, readers: &mut Readers) -> Result<()> {
        let entailment = match self.is_english && self.is_match() {
            true => readers.entails(&query.text, &self.entry.fact_check.claim)?,
            false => 0.0,
        };
        let shift = if query.is_headline { WEIGHTS.headline_shift } else { WEIGHTS.sentence_shift };
        self.features.insert("entailment", entailment);
        self.log_odds += shift * (1.0 - entailment);
        Ok(())
    }

    pub(super) fn is_match(&self) -> bool {
        self.probability() >= WEIGHTS.threshold
    }

    pub(super) fn probability(&self) -> f64 {
        rounded(logistic(self.log_odds))
    }
}
