//! Readings: what the model made of a passage, from the cache where it has been read before.

pub(crate) mod cache;
mod method;
mod states;
#[cfg(test)]
mod tests;
mod workers;

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use half::f16;
use serde_json::json;

use self::cache::{Cache, Key};
pub(crate) use self::method::{Method, Prepared, Request};
pub(crate) use self::states::SentenceStates;
pub(crate) use self::workers::Workers;
use crate::engine::llama::{self, Weights};
use crate::error::{Error, Result, Unscored};
use crate::models::Model;
use crate::passage::Passage;

pub(crate) const TOKEN_BUDGETS: RangeInclusive<usize> = 16..=4096;

/// Kept at half precision, in memory as on disk, so that a cached score is the same as a fresh one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reading {
    pub headline_tokens: usize,
    pub body_tokens: usize,
    pub is_cut: bool,
    /// Their layout is the [`Method`]'s.
    pub values: Vec<f16>,
}

#[derive(Clone, Default)]
pub(crate) struct Read {
    pub readings: Vec<Reading>,
    /// Per layer, then per sentence. Empty for a cached reading.
    pub sentences: Vec<Vec<SentenceStates>>,
    /// 0 for a cached reading.
    pub computed_tokens: usize,
}

pub(crate) type Outcome = Result<Read, Unscored>;

/// Told of each article as it is done, from any thread, and whether the model had to read it.
pub type Progress<'a> = &'a (dyn Fn(bool) + Sync);

/// Where and how fast the model runs. Neither changes a score.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resources {
    /// The folder of the cache of readings. By default `NEWSJURY_CACHE`, or the user's cache folder.
    pub cache: PathBuf,
    /// By default one per core.
    pub threads: NonZero<usize>,
}

impl Default for Resources {
    fn default() -> Self {
        let chosen = std::env::var_os("NEWSJURY_CACHE").filter(|folder| !folder.is_empty());
        let usual = || dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("newsjury");
        Self {
            cache: chosen.map_or_else(usual, PathBuf::from),
            threads: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
        }
    }
}

/// Reads passages for one request. The model is loaded when a passage first needs it.
pub(crate) struct Reader {
    model: Model,
    pub request: Request,
    cache: Cache,
    /// One hash of all but the passage for each reading of the request.
    key_starts: Vec<blake3::Hasher>,
    /// Whether several passages share a batch. That pays on a GPU alone.
    is_packed: bool,
    prepared: Option<Arc<Prepared>>,
    workers: Workers,
}

impl Reader {
    pub fn new(model: &Model, request: Request, resources: &Resources) -> Result<Self> {
        let is_packed = llama::uses_gpu() && !matches!(request.method, Method::Written);
        Self::with_packing(model, request, resources, is_packed)
    }

    fn with_packing(
        model: &Model,
        request: Request,
        resources: &Resources,
        is_packed: bool,
    ) -> Result<Self> {
        if !TOKEN_BUDGETS.contains(&request.max_tokens) {
            return Err(Error::Engine(format!(
                "the text budget is {} to {} tokens, not {}",
                TOKEN_BUDGETS.start(),
                TOKEN_BUDGETS.end(),
                request.max_tokens
            )));
        }
        // A layer's states do not depend on what else is read, so each has its own key.
        let methods = match &request.method {
            Method::States(layers) => {
                let layers = layers.iter().map(|&layer| json!(Method::States(vec![layer])));
                layers.chain(request.with_statistics.then(|| json!("statistics"))).collect()
            }
            other => vec![json!(other)],
        };
        let kernels = llama::kernels().to_owned() + if is_packed { " packed" } else { "" };
        let key_start = |method: serde_json::Value| {
            let (scripts, budget) = (&request.scripts, request.max_tokens);
            let parts = json!([model.fingerprint(), kernels, method, scripts, budget]);
            let mut hasher = blake3::Hasher::new();
            hasher.update(parts.to_string().as_bytes());
            hasher
        };
        Ok(Self {
            model: model.clone(),
            key_starts: methods.into_iter().map(key_start).collect(),
            request,
            cache: Cache::open(&resources.cache)?,
            is_packed,
            prepared: None,
            workers: Workers::new(resources.threads.get()),
        })
    }

    pub fn prepared(&mut self) -> Result<Arc<Prepared>> {
        let prepared = match self.prepared.take() {
            Some(prepared) => prepared,
            None => {
                let weights = Weights::shared(&self.model)?;
                Arc::new(Prepared::new(weights, &self.request, self.is_packed)?)
            }
        };
        Ok(Arc::clone(self.prepared.insert(prepared)))
    }

    fn keys(&self, passage: &Passage) -> Vec<Key> {
        let pieces: Vec<String> = passage.pieces().collect();
        let text = json!([pieces, passage.is_cut]).to_string();
        let key = |start: &blake3::Hasher| start.clone().update(text.as_bytes()).finalize().into();
        self.key_starts.iter().map(key).collect()
    }

    /// One outcome per passage. `is_fresh` reads even what is cached, for the sentences' states.
    pub fn read(
        &mut self,
        passages: &[Result<Passage, Unscored>],
        is_fresh: bool,
        progress: Progress,
    ) -> Result<Vec<Outcome>> {
        let cached = |cache: &Cache, keys: &[Key]| -> Result<Option<Outcome>> {
            let readings = if is_fresh { None } else { cache.get(keys)? };
            Ok(readings.map(|readings| Ok(Read { readings, ..Read::default() })))
        };
        let (mut outcomes, mut unread) = (Vec::new(), Vec::new());
        for passage in passages {
            let outcome = match passage {
                Err(reason) => Some(Err(reason.clone())),
                Ok(passage) => {
                    let keys = self.keys(passage);
                    let outcome = cached(&self.cache, &keys)?;
                    unread.extend(outcome.is_none().then_some((passage, keys)));
                    outcome
                }
            };
            outcome.iter().for_each(|_| progress(false));
            outcomes.push(outcome);
        }
        if unread.is_empty() {
            return Ok(outcomes.into_iter().flatten().collect());
        }
        let prepared = self.prepared()?;
        let (cache, request) = (&self.cache, &self.request);
        let packs: Vec<_> = unread.chunks(prepared.capacity.trunks).collect();
        let fresh =
            self.workers.map(&prepared.weights, prepared.capacity, &packs, |engine, pack| {
                // A repeat in an earlier pack, or another run, may have stored some by now.
                let stored = pack.iter().map(|(_, keys)| cached(cache, keys));
                let mut outcomes = stored.collect::<Result<Vec<_>>>()?;
                // A repeat within the pack is read once, or the two would round differently.
                let first =
                    |at: usize| (0..at).find(|&other| pack[other].1 == pack[at].1).unwrap_or(at);
                let new: Vec<_> = (0..pack.len())
                    .filter(|&at| outcomes[at].is_none() && first(at) == at)
                    .collect();
                if !new.is_empty() {
                    let passages: Vec<_> = new.iter().map(|&at| pack[at].0).collect();
                    for (&at, outcome) in new.iter().zip(prepared.read(engine, request, &passages)?)
                    {
                        outcome
                            .iter()
                            .try_for_each(|read| cache.put(&pack[at].1, &read.readings))?;
                        outcomes[at] = Some(outcome);
                    }
                }
                for at in 0..pack.len() {
                    if first(at) < at {
                        let outcome = outcomes[first(at)].clone();
                        outcomes[at] =
                            outcome.map(|it| it.map(|read| Read { computed_tokens: 0, ..read }));
                    }
                    progress(true);
                }
                Ok(outcomes)
            })?;
        let mut fresh = fresh.into_iter().flatten().flatten();
        Ok(outcomes.into_iter().filter_map(|outcome| outcome.or_else(|| fresh.next())).collect())
    }
}
