//! Reads texts with a local model, which is loaded when a text first needs it.

use std::num::NonZero;
use std::sync::mpsc::channel;

use blake3::Hasher;
use serde_json::json;

use super::capacity::Capacity;
use super::device;
use super::packs::Packer;
use super::prepared::{Prepared, Request};
use super::weights::Gguf;
use super::workers::Workers;
use crate::abilities::{Method, Reader};
use crate::error::{Error, Result, Unscored};
use crate::prompt::{Prompts, Questions, Text};
use crate::reading::Reading;
use crate::task::{Done, Key, Order, Task};

/// So many tokenise more than a GPU can read.
const MAX_TOKENIZERS: usize = 8;

pub(crate) struct LlamaReader {
    gguf: Gguf,
    request: Request,
    /// One hash of all but the text for each of its readings.
    key_starts: Vec<Hasher>,
    prepared: Option<Prepared>,
    workers: Workers,
}

impl LlamaReader {
    pub fn new(gguf: Gguf, questions: Questions, method: Method, threads: NonZero<usize>) -> Self {
        Self::of(gguf, Request::new(questions, method, device::uses_gpu()), threads)
    }

    pub(super) fn of(gguf: Gguf, request: Request, threads: NonZero<usize>) -> Self {
        let Request { method, scripts, max_tokens, is_packed, .. } = &request;
        let kernels = device::kernels().to_owned() + if *is_packed { " packed" } else { "" };
        let model = match method {
            Method::States(_) => gguf.fingerprint.clone(),
            Method::Answers(_) => super::chat::answerer(&gguf),
        };
        let key_start = |part| {
            let parts = json!([model, kernels, part, scripts, max_tokens]);
            Hasher::new().update(parts.to_string().as_bytes()).clone()
        };
        let key_starts = method.parts().into_iter().map(key_start).collect();
        Self { gguf, request, key_starts, prepared: None, workers: Workers::new(threads) }
    }

    fn loaded(&mut self) -> Result<(&mut Prepared, &mut Workers)> {
        let prepared = match self.prepared.take() {
            Some(prepared) => prepared,
            None => Prepared::new(self.gguf.load()?, self.request.clone())?,
        };
        Ok((self.prepared.insert(prepared), &mut self.workers))
    }
}

impl Task<Text, Reading> for LlamaReader {
    fn keys(&self, text: &Text) -> Vec<Key> {
        let text = json!([text.sentences, text.is_cut]).to_string();
        let key = |start: &Hasher| start.clone().update(text.as_bytes()).finalize().into();
        self.key_starts.iter().map(key).collect()
    }

    fn run(&mut self, orders: &[&Order<Text, Reading>]) -> Result<()> {
        let (prepared, workers) = self.loaded()?;
        let (mut capacity, mut open) = (prepared.capacity, orders.to_vec());
        let outcome = workers.within_memory(&mut capacity, |workers, capacity| {
            let outcome = read(prepared, capacity, workers, &open);
            if outcome.is_err() {
                open.retain(|order| !order.missing().is_ok_and(|parts| parts.is_empty()));
            }
            outcome
        });
        prepared.capacity = capacity;
        outcome
    }
}

/// Sessions only compute. Other threads tokenise ahead of a GPU, and one stores the readings.
pub(super) fn read(
    prepared: &Prepared,
    capacity: Capacity,
    workers: &mut Workers,
    orders: &[&Order<Text, Reading>],
) -> Result<()> {
    let packer = Packer::new(prepared, orders);
    let (sender, finished) = channel::<(&Order<Text, Reading>, _)>();
    let tokenizers = if capacity.is_packed() { workers.threads.min(MAX_TOKENIZERS) } else { 0 };
    std::thread::scope(|scope| {
        for _ in 0..tokenizers.min(orders.len()) {
            scope.spawn(|| packer.tokenize_ahead());
        }
        let storing =
            scope.spawn(|| finished.into_iter().try_for_each(|(order, done)| order.finish(done)));
        let computed = workers.for_each(
            &prepared.weights,
            capacity,
            packer.packs(capacity),
            |session, pack| {
                // Another run may have read it by now. A GPU would lose more by waiting for the store.
                if !capacity.is_packed() && pack[0].0.missing()?.is_empty() {
                    return Ok(());
                }
                let excerpts = Vec::from_iter(pack.iter().map(|&(_, excerpt)| excerpt));
                for (&(order, excerpt), outcome) in
                    pack.iter().zip(prepared.read(session, &excerpts)?)
                {
                    let computed_tokens = prepared.computed_tokens(excerpt);
                    let sent =
                        sender.send((order, outcome.map(|parts| Done { parts, computed_tokens })));
                    sent.map_err(|_| Error::Engine("the readings could not be stored".into()))?;
                }
                Ok(())
            },
        );
        packer.stop();
        drop(sender);
        storing.join().unwrap_or_else(|it| std::panic::resume_unwind(it)).and(computed)
    })
}

impl Reader for LlamaReader {
    fn prompts(&mut self, text: &Text) -> Result<Result<Prompts, Unscored>> {
        Ok(Ok(self.loaded()?.0.prompts(text)))
    }
}
