//! Spreads articles over the cores.
//!
//! Threads that share one article wait for each other after every operation, so on a CPU each takes
//! an article of its own. The weights are shared. A GPU has one session.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::engine::Engine;
use crate::engine::llama::{self, Capacity, Session, Weights};
use crate::error::Result;

/// Each session has its own KV cache and buffers; beyond this, cores join a session instead.
const MAX_SESSIONS: usize = 8;
/// The same goes beyond this much memory for the sessions' logits.
const LOGIT_BYTES: usize = 2 << 30;

/// Serves one model and one capacity.
pub(crate) struct Workers {
    threads: usize,
    sessions: Vec<Session>,
}

impl Workers {
    pub fn new(threads: usize) -> Self {
        Self { threads, sessions: Vec::new() }
    }

    /// The results are in the order of `jobs`. The first error stops the rest.
    pub fn map<Job: Sync, Done: Send>(
        &mut self,
        weights: &Arc<Weights>,
        capacity: Capacity,
        jobs: &[Job],
        work: impl Fn(&mut dyn Engine, &Job) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        let most = if llama::uses_gpu() { 1 } else { self.threads.min(MAX_SESSIONS) };
        let count = jobs.len().min(most).min(LOGIT_BYTES / capacity.logit_bytes(weights)).max(1);
        while self.sessions.len() < count {
            self.sessions.push(Session::new(Arc::clone(weights), capacity)?);
        }
        let next = AtomicUsize::new(0);
        let drain = |session: &mut Session| {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(job) = jobs.get(index) else { return done };
                let result = work(session, job);
                if result.is_err() {
                    next.store(jobs.len(), Ordering::Relaxed);
                }
                done.push((index, result));
            }
        };
        let mut done: Vec<_> = std::thread::scope(|scope| {
            let running: Vec<_> = (self.sessions[..count].iter_mut().enumerate())
                .map(|(index, session)| {
                    session.set_threads((self.threads + index) / count);
                    scope.spawn(|| drain(session))
                })
                .collect();
            let joined = running.into_iter().map(|thread| thread.join());
            joined
                .flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
