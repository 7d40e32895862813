//! Readings: what the model made of a passage, from the cache where it has been read before.

mod cache;
mod method;
mod states;
mod workers;

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use half::f16;

use self::cache::{Cache, Key};
pub(crate) use self::method::{Method, Prepared, Request};
pub(crate) use self::states::SentenceStates;
use self::workers::Workers;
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

#[derive(Default)]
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
    prepared: Option<Arc<Prepared>>,
    workers: Workers,
}

impl Reader {
    pub fn new(model: &Model, request: Request, resources: &Resources) -> Result<Self> {
        if !TOKEN_BUDGETS.contains(&request.max_tokens) {
            return Err(Error::Engine(format!(
                "the text budget is {} to {} tokens, not {}",
                TOKEN_BUDGETS.start(),
                TOKEN_BUDGETS.end(),
                request.max_tokens
            )));
        }
        // A layer's states do not depend on which others are read, so each has its own key.
        let methods = match &request.method {
            Method::States(layers) => {
                layers.iter().map(|&layer| Method::States(vec![layer])).collect()
            }
            other => vec![other.clone()],
        };
        let key_start = |method: Method| {
            let (scripts, budget) = (&request.scripts, request.max_tokens);
            let parts =
                serde_json::json!([model.fingerprint(), llama::kernels(), method, scripts, budget]);
            let mut hasher = blake3::Hasher::new();
            hasher.update(parts.to_string().as_bytes());
            hasher
        };
        Ok(Self {
            model: model.clone(),
            key_starts: methods.into_iter().map(key_start).collect(),
            request,
            cache: Cache::open(&resources.cache)?,
            prepared: None,
            workers: Workers::new(resources.threads.get()),
        })
    }

    pub fn prepared(&mut self) -> Result<Arc<Prepared>> {
        let prepared = match self.prepared.take() {
            Some(prepared) => prepared,
            None => {
                Arc::new(Prepared::new(Arc::new(Weights::load(self.model.path())?), &self.request)?)
            }
        };
        Ok(Arc::clone(self.prepared.insert(prepared)))
    }

    fn keys(&self, passage: &Passage) -> Vec<Key> {
        let pieces: Vec<String> = passage.pieces().collect();
        let text = serde_json::json!([pieces, passage.is_cut]).to_string();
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
        let fresh = self.workers.map(&prepared, &unread, |engine, (passage, keys)| {
            // A repeat earlier in this batch, or another run, may have stored it by now.
            let outcome = match cached(cache, keys)? {
                Some(outcome) => outcome,
                None => {
                    let outcome = prepared.read(engine, request, passage)?;
                    outcome.iter().try_for_each(|read| cache.put(keys, &read.readings))?;
                    outcome
                }
            };
            progress(true);
            Ok(outcome)
        })?;
        let mut fresh = fresh.into_iter();
        Ok(outcomes.into_iter().filter_map(|outcome| outcome.or_else(|| fresh.next())).collect())
    }
}
