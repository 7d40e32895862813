//! Spreads texts over sessions, each with a thread of its own. The weights are shared.
//!
//! Threads that share one text wait for each other after every operation, so on a CPU each takes a
//! text of its own. On a GPU, one session's pack is computed while the others prepare theirs.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use super::capacity::Capacity;
use super::device;
use super::session::Session;
use super::weights::Weights;
use crate::error::{Error, Result};

/// Serves one model and one capacity.
pub(super) struct Workers {
    pub threads: usize,
    sessions: Vec<Session>,
}

impl Workers {
    pub fn new(threads: NonZero<usize>) -> Self {
        Self { threads: threads.get(), sessions: Vec::new() }
    }

    /// The next jobs get new sessions, and so may have another capacity.
    pub fn dismiss(&mut self) {
        self.sessions.clear();
    }

    /// Calls `attempt` again with half the capacity for as long as memory runs out.
    pub fn within_memory(
        &mut self,
        capacity: &mut Capacity,
        mut attempt: impl FnMut(&mut Self, Capacity) -> Result<()>,
    ) -> Result<()> {
        loop {
            match (attempt(self, *capacity), capacity.halved()) {
                (Err(Error::Engine(reason)), Some(half)) if reason.contains("alloc") => {
                    let Capacity { most_sessions, pack, .. } = half;
                    tracing::info!(
                        "Memory is short, so the GPU now reads {most_sessions} × {pack} tokens at \
                         a time."
                    );
                    self.dismiss();
                    *capacity = half;
                }
                (outcome, _) => return outcome,
            }
        }
    }

    /// The upper bound of `jobs` counts the texts. An error stops the rest.
    pub fn for_each<Job>(
        &mut self,
        weights: &Weights,
        capacity: Capacity,
        jobs: impl IntoIterator<Item = Job, IntoIter: Send>,
        work: impl Fn(&mut Session, Job) -> Result<()> + Sync,
    ) -> Result<()> {
        let jobs = jobs.into_iter();
        let texts = jobs.size_hint().1.unwrap_or(usize::MAX);
        let count = capacity.sessions(weights, texts, self.threads);
        self.start(weights, capacity, count)?;
        let jobs = Mutex::new(Some(jobs));
        let remaining = || jobs.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || remaining().as_mut()?.next();
        let drain = |session: &mut Session| {
            while let Some(job) = next() {
                work(session, job).inspect_err(|_| *remaining() = None)?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let running: Vec<_> = (self.sessions[..count].iter_mut().enumerate())
                .map(|(index, session)| {
                    session.set_threads((self.threads + index) / count);
                    scope.spawn(|| drain(session))
                })
                .collect();
            let mut joined = running.into_iter().map(|thread| thread.join());
            joined.try_for_each(|done| done.unwrap_or_else(|it| std::panic::resume_unwind(it)))
        })
    }

    fn start(&mut self, weights: &Weights, capacity: Capacity, count: usize) -> Result<()> {
        if self.sessions.len() >= count {
            return Ok(());
        }
        while self.sessions.len() < count {
            self.sessions.push(Session::new(weights.clone(), capacity)?);
        }
        // A kernel that gets no scratch memory ends the process, so it is too late to halve then.
        if capacity.halved().is_some() && device::is_memory_scarce() {
            return Err(Error::Engine("there is no memory left for kernels to allocate".into()));
        }
        device::mention_scarce_memory();
        Ok(())
    }
}
