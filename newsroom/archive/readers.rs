//! The archive's three small models. Each is fetched and loaded when it is first needed.

use newsjury_agents::articles::Article;
use newsjury_agents::models::{
    Done, Embedder, Embeddings, Model, PairReader, Pairs, Reading, States, perform,
};
use newsjury_agents::{Cache, Progress, Resources};

use super::vector::Vector;
use crate::newsroom::entailment::Entailment;
use crate::newsroom::error::Result;
use crate::newsroom::stance::Stance;

/// It gives a text and its translation nearly the same vector.
const EMBEDDER: &str = "multilingual";
const RERANKER: &str = "reranker";
/// As many as the embedder was trained on.
const TEXT_TOKENS: usize = 128;
const PAIR_TOKENS: usize = 192;

pub(super) struct Readers {
    resources: Resources,
    /// With its model's fingerprint.
    embedder: Option<(Box<Embedder>, String)>,
    reranker: Option<Box<PairReader>>,
    entailment: Option<Entailment>,
    cache: Option<Cache>,
}

fn or_make<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    let made = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(made))
}

fn values(done: Done<Reading>) -> Vec<f32> {
    done.parts.iter().flat_map(|part| &part.values).map(|value| value.to_f32()).collect()
}

impl Readers {
    pub(super) fn new(resources: &Resources) -> Self {
        let resources = resources.clone();
        Self { resources, embedder: None, reranker: None, entailment: None, cache: None }
    }

    #[cfg(test)]
    pub(super) fn scripted(
        model: &(impl Embeddings + Pairs),
        entailment: &dyn Pairs,
        resources: &Resources,
    ) -> Self {
        let embedder = model.embedder(TEXT_TOKENS, resources.threads);
        Self {
            embedder: Some((embedder, model.fingerprint().to_owned())),
            reranker: Some(model.pair_reader(PAIR_TOKENS, resources.threads)),
            entailment: Entailment::with_model(entailment, resources).ok(),
            ..Self::new(resources)
        }
    }

    fn embedder(&mut self) -> Result<&mut (Box<Embedder>, String)> {
        or_make(&mut self.embedder, || {
            let model = Model::fetch(EMBEDDER)?;
            Ok((
                model.embedder(TEXT_TOKENS, self.resources.threads),
                States::fingerprint(&model).into(),
            ))
        })
    }

    /// Names the model that makes the vectors.
    pub(super) fn fingerprint(&mut self) -> Result<String> {
        Ok(self.embedder()?.1.clone())
    }

    /// For fact-checks, whose vectors the archive keeps and the cache need not. A text of which the
    /// model can read nothing gets an empty vector, which is near no other.
    pub(super) fn embed(&mut self, texts: Vec<String>, progress: Progress) -> Result<Vec<Vector>> {
        let jobs: Vec<_> = texts.into_iter().map(Ok).collect();
        let done = perform(&mut *self.embedder()?.0, &jobs, &(), false, progress);
        Ok(Vec::from_iter(done.map_err(newsjury_agents::Error::from)?.into_iter().map(vector)))
    }

    pub(super) fn embed_queries(&mut self, texts: Vec<String>) -> Result<Vec<Vector>> {
        let cache = self.cache.take().map_or_else(|| Cache::open(&self.resources.cache), Ok)?;
        let jobs: Vec<_> = texts.into_iter().map(Ok).collect();
        let done = perform(&mut *self.embedder()?.0, &jobs, &cache, false, &|_| {});
        self.cache = Some(cache);
        Ok(Vec::from_iter(done.map_err(newsjury_agents::Error::from)?.into_iter().map(vector)))
    }

    /// The probability that the words, if true, make the claim true.
    pub(super) fn entails(&mut self, words: &str, claim: &str) -> Result<f64> {
        Ok(self
            .entailment()?
            .relations(&[(words, claim)])?
            .pop()
            .flatten()
            .map_or(0.0, |it| it.entailment))
    }

    /// The cross-encoder's logit for each query and fact-check.
    pub(super) fn relevance(&mut self, pairs: Vec<(String, String)>) -> Result<Vec<Option<f64>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let Resources { cache, threads, .. } = &self.resources;
        let cache = or_make(&mut self.cache, || Ok(Cache::open(cache)?))?;
        let fetch = || Ok(Model::fetch(RERANKER)?.pair_reader(PAIR_TOKENS, *threads));
        let jobs: Vec<_> = pairs.into_iter().map(Ok).collect();
        let done =
            perform(&mut **or_make(&mut self.reranker, fetch)?, &jobs, cache, false, &|_| {});
        let done = done.map_err(newsjury_agents::Error::from)?.into_iter();
        Ok(done.map(|it| values(it.ok()?).first().copied().map(f64::from)).collect())
    }

    pub(super) fn stance(&mut self, article: &Article, claim: &str, words: &str) -> Result<Stance> {
        self.entailment()?.stance(article, claim, words)
    }

    fn entailment(&mut self) -> Result<&mut Entailment> {
        or_make(&mut self.entailment, || Entailment::new(&self.resources))
    }
}

fn vector<Fault>(done: Result<Done<Reading>, Fault>) -> Vector {
    done.map(|done| Vector::new(&values(done))).unwrap_or_default()
}
