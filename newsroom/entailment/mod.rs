//! Whether one text bears another out, denies it, or only speaks of it.
//!
//! One small model, trained on English sentence pairs, serves all of it: the plain
//! [relations](Entailment::relations), an article's [stance](Entailment::stance) towards a claim,
//! and its [contradictions](Entailment::contradiction) of itself.

mod candidates;
mod contradiction;
mod cues;
pub(crate) mod head;
mod lines;
mod stance;
pub(crate) mod terms;
mod weights;

use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use newsjury_agents::models::{Done, Model, PairReader, Pairs, Reading, perform};
use newsjury_agents::{Cache, Resources};

use super::error::Result;

const MODEL: &str = "entailment";
/// Two long sentences. The model has been trained on little that is longer.
const PAIR_TOKENS: usize = 192;

/// The entailment model, with its results cached. Clones share it.
#[derive(Clone)]
pub struct Entailment(Arc<Mutex<Shared>>);

struct Shared {
    /// `None` until a pair needs it, so that a run without any downloads nothing.
    task: Option<Box<PairReader>>,
    threads: NonZero<usize>,
    cache: Cache,
}

/// What a premise does to a hypothesis, as three probabilities that add up to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relation {
    pub entailment: f64,
    pub neutral: f64,
    pub contradiction: f64,
}

impl Entailment {
    pub fn new(resources: &Resources) -> Result<Self> {
        let (threads, cache) = (resources.threads, Cache::open(&resources.cache)?);
        Ok(Self(Arc::new(Mutex::new(Shared { task: None, threads, cache }))))
    }

    /// `model` gives the logits of contradiction, entailment and neutrality, in that order.
    pub fn with_model(model: &dyn Pairs, resources: &Resources) -> Result<Self> {
        let entailment = Self::new(resources)?;
        entailment.shared().task = Some(model.pair_reader(PAIR_TOKENS, resources.threads));
        Ok(entailment)
    }

    /// For each premise and hypothesis, in order, or `None` if either is blank. Pass many at a
    /// time: they are spread over the cores.
    pub fn relations(&self, pairs: &[(&str, &str)]) -> Result<Vec<Option<Relation>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let Shared { task, threads, cache } = &mut *self.shared();
        let task = match task {
            Some(task) => task,
            None => task.insert(Model::fetch(MODEL)?.pair_reader(PAIR_TOKENS, *threads)),
        };
        // The model would read a line break or a second space as a word.
        let even = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let jobs = Vec::from_iter(pairs.iter().map(|(a, b)| Ok((even(a), even(b)))));
        let outcomes = perform(&mut **task, &jobs, cache, false, &|_| {});
        let outcomes = outcomes.map_err(newsjury_agents::Error::from)?;
        Ok(outcomes.into_iter().map(|outcome| Relation::of(&outcome.ok()?)).collect())
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Relation {
    /// The softmax of the logits.
    fn of(done: &Done<Reading>) -> Option<Self> {
        let logits = <[_; 3]>::try_from(&done.parts.first()?.values[..]).ok()?.map(f64::from);
        let share = |own: f64| logits.iter().map(|logit| (logit - own).exp()).sum::<f64>().recip();
        let [contradiction, entailment, neutral] = logits.map(share);
        Some(Self { entailment, neutral, contradiction })
    }
}
