//! The one thread that runs the models. Requests go first, and queues get the time between them.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures_util::future::{Either, select};
use tokio::sync::{OwnedSemaphorePermit, oneshot, watch};

use super::bench::Bench;
use super::restart;
use super::store::Store;

/// Cached rows come faster than a disk commits, so what takes this long is stored together.
const STINT: Duration = Duration::from_millis(200);
/// So often an idle desk looks for a changed archive, and for queues that are due to be erased.
const ROUND: Duration = Duration::from_secs(60);
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(10);

enum Job {
    Request(Box<dyn FnOnce(&mut Bench) + Send>),
    /// One of the flags has changed.
    Wake,
}

#[derive(Default)]
struct Shared {
    is_stopped: AtomicBool,
    is_backlog_current: AtomicBool,
    /// Why queues stand still.
    fault: Mutex<Option<String>>,
    /// Why the worker will never answer.
    last_words: watch::Sender<Option<String>>,
}

/// Takes work to the worker.
#[derive(Clone)]
pub(super) struct Clerk {
    jobs: Sender<Job>,
    shared: Arc<Shared>,
}

pub(super) struct Worker {
    jobs: Receiver<Job>,
    shared: Arc<Shared>,
    /// The rows that wait, the next one last.
    backlog: Vec<i64>,
    /// The fingerprint of the archive when that list was made.
    archive: Option<String>,
}

pub(super) fn hire() -> (Clerk, Worker) {
    let ((sender, jobs), shared) = (channel(), Arc::default());
    (
        Clerk { jobs: sender, shared: Arc::clone(&shared) },
        Worker { jobs, shared, backlog: Vec::new(), archive: None },
    )
}

impl Clerk {
    /// The seat stays taken while the job waits, even once its client has gone.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        seat: OwnedSemaphorePermit,
        work: impl FnOnce(&mut Bench) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let _ = self.jobs.send(Job::Request(Box::new(move |bench| {
            if !reply.is_closed() {
                let result = work(bench);
                drop(seat);
                let _ = reply.send(result);
            }
        })));
        let mut last_words = self.shared.last_words.subscribe();
        let gave_up = async { last_words.wait_for(Option::is_some).await.ok()?.clone() };
        match select(answer, pin!(gave_up)).await {
            Either::Left((answer, _)) => answer.context("the desk is stopping")?,
            Either::Right((why, _)) => bail!(
                "{}. The desk is starting again; if it happens again, this article is the cause",
                why.unwrap_or_default()
            ),
        }
    }

    pub(super) fn give_up(&self, reason: &str) {
        self.shared.last_words.send_replace(Some(restart::gave_up(reason)));
    }

    /// Rows have come or gone, one has become urgent, or the archive has changed.
    pub(super) fn rows_changed(&self) {
        if self.shared.is_backlog_current.swap(false, Ordering::SeqCst) {
            let _ = self.jobs.send(Job::Wake);
        }
    }

    pub(super) fn stop(&self) {
        self.shared.is_stopped.store(true, Ordering::SeqCst);
        let _ = self.jobs.send(Job::Wake);
    }

    pub(super) fn fault(&self) -> Option<String> {
        self.shared.fault.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Worker {
    pub(super) fn run(mut self, bench: &mut Bench, store: &Store) {
        let mut resume_at = Instant::now();
        while !self.shared.is_stopped.load(Ordering::SeqCst) {
            let is_idle =
                self.backlog.is_empty() && self.shared.is_backlog_current.load(Ordering::SeqCst);
            let patience =
                if is_idle { ROUND } else { resume_at.saturating_duration_since(Instant::now()) };
            match self.jobs.recv_timeout(patience) {
                Ok(Job::Request(work)) => work(bench),
                Ok(Job::Wake) => {}
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if is_idle => {
                    self.shared.is_backlog_current.store(false, Ordering::SeqCst);
                }
                Err(RecvTimeoutError::Timeout) => {
                    let fault = self.work_on_queues(bench, store).err().map(|it| format!("{it:#}"));
                    if let Some(fault) = &fault {
                        tracing::warn!("queues wait, and will be tried again: {fault}");
                        self.shared.is_backlog_current.store(false, Ordering::SeqCst);
                        resume_at = Instant::now() + PAUSE_AFTER_FAULT;
                    }
                    *self.shared.fault.lock().unwrap_or_else(PoisonError::into_inner) = fault;
                }
            }
        }
    }

    fn work_on_queues(&mut self, bench: &mut Bench, store: &Store) -> Result<()> {
        if !self.shared.is_backlog_current.swap(true, Ordering::SeqCst) {
            store.erase_overdue()?;
            self.archive = bench.archive_fingerprint()?;
            self.backlog = store.waiting_rows(self.archive.as_deref())?;
            self.backlog.reverse();
        }
        let (started, mut done) = (Instant::now(), Vec::new());
        while !self.backlog.is_empty() && started.elapsed() < STINT {
            let step = self.backlog.split_off(self.backlog.len().saturating_sub(bench.rows_a_step));
            let mut waiting = store.articles(&step, bench.column.as_deref())?;
            done.extend(waiting.extract_if(.., |it| it.stored.is_some()).map(|it| bench.brief(it)));
            for alike in waiting.chunk_by(|a, b| {
                a.prior == b.prior
                    && !restart::is_suspect(&a.article)
                    && !restart::is_suspect(&b.article)
            }) {
                let articles = alike.iter().map(|waiting| waiting.article.clone()).collect();
                let rows = alike.iter().map(|waiting| waiting.row);
                let score = |articles| bench.score_rows(rows, articles, alike[0].prior);
                done.extend(restart::watched(articles, score)?);
            }
        }
        if done.is_empty() { Ok(()) } else { store.add_findings(&done, self.archive.as_deref()) }
    }
}
