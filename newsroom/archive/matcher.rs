//! Finding an article's fact-checks, and what it does with their claims.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use newsjury_agents::articles::Article;
use newsjury_agents::fingerprint;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::add::Delivery;
use super::index::Index;
use super::readers::Readers;
use super::search::{Found, Pair, search};
use super::store::Archive;
use super::weights;
use crate::newsroom::config::Config;
use crate::newsroom::error::{Error, Result};
use crate::newsroom::finding::{FactCheck, Match};

const CANDIDATES: usize = 5;

/// Searches an archive, and follows what other runs add to it or remove.
pub struct Matcher {
    path: Option<PathBuf>,
    index: Option<Index>,
    pub(super) readers: Readers,
}

/// One of the fact-checks that are nearest to a text.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Candidate {
    #[serde(flatten)]
    pub fact_check: FactCheck,
    /// That the text holds the claim that was checked.
    pub probability: f64,
    /// Whether that is past the threshold. Most texts have no candidate that is.
    pub matched: bool,
}

impl Matcher {
    /// An archive that is named must be there. The usual one need not, and is used once it is.
    pub fn new(config: &Config) -> Result<Self> {
        let path = config.archive_path();
        if let Some(path) = path.as_ref().filter(|path| config.archive.is_some() || path.exists()) {
            Archive::open(path)?;
        }
        Ok(Self { path, index: None, readers: Readers::new(&config.resources) })
    }

    /// The five likeliest, however unlikely.
    pub fn search(&mut self, article: &Article) -> Result<Vec<Candidate>> {
        let pairs = self.find(article, true)?.map(|found| found.pairs).unwrap_or_default();
        let candidate = |pair: Pair| {
            let (probability, matched) = (pair.probability(), pair.is_match());
            Candidate { fact_check: pair.entry.fact_check, probability, matched }
        };
        Ok(each_once(pairs).take(CANDIDATES).map(candidate).collect())
    }

    /// Those past the threshold: refuted claims that the article asserts, and then the likeliest
    /// first. `None` without an archive.
    pub fn matches(&mut self, article: &Article) -> Result<Option<Vec<Match>>> {
        let Some(Found { queries, pairs, .. }) = self.find(article, false)? else {
            return Ok(None);
        };
        let mut matches = Vec::new();
        for pair in each_once(pairs).filter(Pair::is_match) {
            let (probability, span) = (pair.probability(), queries[pair.query].span(article));
            let fact_check = pair.entry.fact_check;
            let stance = pair
                .is_english
                .then(|| self.readers.stance(article, &fact_check.claim, &span.text));
            matches.push(Match { stance: stance.transpose()?, fact_check, probability, span });
        }
        matches.sort_by_key(|it| !it.asserts_refuted());
        Ok(Some(matches))
    }

    /// Every candidate with its features, which is what the weights are fitted on.
    pub(crate) fn measurements(&mut self, article: &Article) -> Result<Value> {
        let Some(Found { queries, pairs, rest }) = self.find(article, true)? else {
            return Ok(json!([]));
        };
        let measured = |Pair { query, entry, features, .. }| {
            let (id, query) = (entry.fact_check.id, &queries[query]);
            json!({ "id": id, "query": query.text, "is_headline": query.is_headline, "features": features })
        };
        Ok(pairs.into_iter().chain(rest).map(measured).collect())
    }

    /// Changes with the archive's contents and with the weights. `None` without an archive.
    pub(crate) fn fingerprint(&mut self) -> Result<Option<String>> {
        self.refresh()?;
        let revision = self.index.as_ref().map(|index| index.archive.revision()).transpose()?;
        Ok(revision.map(|revision| fingerprint((revision + weights::FILE).as_bytes())))
    }

    /// Where the archive is, or would be.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// With the model that it has loaded. It starts the archive if there is none.
    pub(crate) fn add(&mut self, delivery: &Delivery) -> Result<()> {
        let missing = || Error::Config("name a file with --archive".into());
        let mut archive = Archive::open_or_create(self.path.as_deref().ok_or_else(missing)?)?;
        archive.add_with(delivery, &mut self.readers, &|_| {}).map(drop)
    }

    fn refresh(&mut self) -> Result<()> {
        if !self.index.as_ref().map_or(Ok(false), Index::is_current)? {
            let index = self.path.as_deref().filter(|path| path.exists()).map(Index::open);
            let index = index.transpose()?;
            if let Some(index) = index.as_ref().filter(|index| !index.is_empty()) {
                index.archive.expect_model(&self.readers.fingerprint()?)?;
            }
            self.index = index;
        }
        Ok(())
    }

    fn find(&mut self, article: &Article, ranks_all: bool) -> Result<Option<Found>> {
        self.refresh()?;
        self.index
            .as_ref()
            .map(|index| search(index, &mut self.readers, article, ranks_all))
            .transpose()
    }
}

/// Each fact-check with the part of the article that fits it best.
fn each_once(pairs: Vec<Pair>) -> impl Iterator<Item = Pair> {
    let mut seen = HashSet::new();
    pairs.into_iter().filter(move |pair| seen.insert(pair.entry.number))
}
