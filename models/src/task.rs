//! The one way from jobs to results: repeats are done once, what a store has is not done at all,
//! and each new part is stored as it is made, so that a killed run resumes.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::error::{Result, Unscored};
use crate::reading::Reply;

/// A hash of all that one part of a result depends on.
pub type Key = [u8; 32];

pub(crate) fn key_of(parts: &Value) -> Key {
    blake3::hash(parts.to_string().as_bytes()).into()
}

/// Told of each job as it is done, from any thread, and whether the model had to work on it.
pub type Progress<'a> = &'a (dyn Fn(bool) + Sync);

/// Work that a model is set up for. A job's result has one or more parts, which are stored apart.
pub trait Task<Job, Part>: Send {
    /// Whether keys tell the model that is there now from any other. If not, the store is left
    /// alone. It is asked before each batch, and may keep `notes` on the models that it has met.
    fn is_identified(&mut self, _notes: &dyn Store<Reply>) -> Result<bool> {
        Ok(true)
    }

    /// One for each part of the job's result.
    fn keys(&self, job: &Job) -> Vec<Key>;

    /// Fills or fails each order. No two are alike, and the backend decides how to batch them.
    fn run(&mut self, orders: &[&Order<Job, Part>]) -> Result<()>;
}

/// Where results are kept between runs. `()` keeps nothing.
pub trait Store<Part>: Sync {
    fn get(&self, key: &Key) -> Result<Option<Part>>;

    /// Each part under its key.
    fn put(&self, keys: &[Key], parts: &[Part]) -> Result<()>;
}

impl<Part> Store<Part> for () {
    fn get(&self, _: &Key) -> Result<Option<Part>> {
        Ok(None)
    }

    fn put(&self, _: &[Key], _: &[Part]) -> Result<()> {
        Ok(())
    }
}

/// The result of one job.
#[derive(Clone, Debug)]
pub struct Done<Part> {
    pub parts: Vec<Part>,
    /// 0 where all came from the store, or from the same job earlier in the batch.
    pub computed_tokens: usize,
}

/// One job, with room for its result.
pub struct Order<'a, Job, Part> {
    pub job: &'a Job,
    keys: Vec<Key>,
    /// How often the job recurs in its batch.
    repeats: usize,
    store: &'a dyn Store<Part>,
    is_fresh: bool,
    progress: Progress<'a>,
    state: Mutex<State<Part>>,
}

struct State<Part> {
    parts: Vec<Option<Part>>,
    computed_tokens: usize,
    fault: Option<Unscored>,
}

impl<Part> State<Part> {
    fn is_done(&self) -> bool {
        self.fault.is_some() || self.parts.iter().all(Option::is_some)
    }
}

impl<Job, Part: Clone> Order<'_, Job, Part> {
    /// The parts that are still to be made. It looks into the store each time, since another run
    /// may have made some by now.
    pub fn missing(&self) -> Result<Vec<usize>> {
        self.update(|State { parts, .. }| {
            for (part, key) in parts.iter_mut().zip(&self.keys) {
                if part.is_none() && !self.is_fresh {
                    *part = self.store.get(key)?;
                }
            }
            Ok((0..parts.len()).filter(|&at| parts[at].is_none()).collect())
        })
    }

    /// Takes the parts from `first` on, and the tokens that they cost.
    pub fn fill(&self, first: usize, parts: Vec<Part>, computed_tokens: usize) -> Result<()> {
        self.store.put(&self.keys[first..], &parts)?;
        self.update(|state| {
            state.parts[first..].iter_mut().zip(parts).for_each(|(room, part)| *room = Some(part));
            state.computed_tokens += computed_tokens;
            Ok(())
        })
    }

    /// Leaves this job without a result. The others go on.
    pub fn fail(&self, reason: Unscored) {
        self.update(|state| state.fault = Some(reason));
    }

    /// Fills all of the order, or fails it.
    pub fn finish(&self, outcome: Result<Done<Part>, Unscored>) -> Result<()> {
        match outcome {
            Ok(done) => self.fill(0, done.parts, done.computed_tokens)?,
            Err(reason) => self.fail(reason),
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State<Part>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reports progress if the change ends the job.
    fn update<T>(&self, change: impl FnOnce(&mut State<Part>) -> T) -> T {
        let mut state = self.state();
        let was_done = state.is_done();
        let result = change(&mut state);
        if !was_done && state.is_done() {
            (self.progress)(state.computed_tokens > 0 || state.fault.is_some());
            (0..self.repeats).for_each(|_| (self.progress)(false));
        }
        result
    }

    /// Only the first call counts the tokens.
    fn outcome(&self) -> Result<Done<Part>, Unscored> {
        let State { parts, computed_tokens, fault } = &mut *self.state();
        let skipped = || Unscored::Unanswered("its backend passed it over".into());
        let parts = parts.iter().cloned().collect::<Option<_>>();
        let parts = parts.ok_or_else(|| fault.clone().unwrap_or_else(skipped))?;
        Ok(Done { parts, computed_tokens: std::mem::take(computed_tokens) })
    }
}

/// One outcome per job, in order. A job that is an error already stays one. `is_fresh` does even
/// what the store has. If nothing is left to do, the task is not run, and so loads no model.
pub fn perform<Job, Part: Clone>(
    task: &mut dyn Task<Job, Part>,
    jobs: &[Result<Job, Unscored>],
    store: &(impl Store<Part> + Store<Reply>),
    is_fresh: bool,
    progress: Progress,
) -> Result<Vec<Result<Done<Part>, Unscored>>> {
    let is_identified = jobs.iter().any(Result::is_ok) && task.is_identified(store)?;
    let store: &dyn Store<Part> = if is_identified { store } else { &() };
    // A repeat would cost twice, and might round or be answered differently.
    let (mut orders, mut seen) = (Vec::<Order<Job, Part>>::new(), HashMap::new());
    let mut order_for = |job| {
        let keys = task.keys(job);
        let at = *seen.entry(keys.clone()).or_insert(orders.len());
        if let Some(order) = orders.get_mut(at) {
            order.repeats += 1;
        } else {
            let state = State { parts: vec![None; keys.len()], computed_tokens: 0, fault: None };
            let state = Mutex::new(state);
            orders.push(Order { job, keys, repeats: 0, store, is_fresh, progress, state });
        }
        at
    };
    let rows: Vec<_> = jobs.iter().map(|job| job.as_ref().map(&mut order_for)).collect();
    rows.iter().filter(|row| row.is_err()).for_each(|_| progress(false));

    let mut open = Vec::new();
    for order in &orders {
        if !order.missing()?.is_empty() {
            open.push(order);
        }
    }
    if !open.is_empty() {
        task.run(&open)?;
    }
    Ok(rows.into_iter().map(|row| orders[row.map_err(Clone::clone)?].outcome()).collect())
}
