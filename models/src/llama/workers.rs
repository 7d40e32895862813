//! Spreads articles over the cores.
//!
//! Threads that share one article wait for each other after every operation, so on a CPU each takes
//! an article of its own. The weights are shared. A GPU has one session.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::capacity::Capacity;
use super::device;
use super::session::Session;
use super::weights::Weights;
use crate::error::Result;

/// Each session has its own KV cache and buffers; beyond this, cores join a session instead.
const MAX_SESSIONS: usize = 8;
/// The same goes beyond this much memory for the sessions' logits.
const LOGIT_BYTES: usize = 2 << 30;

/// Serves one model and one capacity.
pub(super) struct Workers {
    threads: usize,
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

    /// An error stops the rest.
    pub fn for_each<Job: Sync>(
        &mut self,
        weights: &Weights,
        capacity: Capacity,
        jobs: &[Job],
        work: impl Fn(&mut Session, &Job) -> Result<()> + Sync,
    ) -> Result<()> {
        let most = if device::uses_gpu() { 1 } else { self.threads.min(MAX_SESSIONS) };
        let count = jobs.len().min(most).min(LOGIT_BYTES / capacity.logit_bytes(weights)).max(1);
        while self.sessions.len() < count {
            self.sessions.push(Session::new(weights.clone(), capacity)?);
        }
        let next = AtomicUsize::new(0);
        let drain = |session: &mut Session| {
            while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                work(session, job).inspect_err(|_| next.store(jobs.len(), Relaxed))?;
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
}
