//! Reads texts with a local model, which is loaded when a text first needs it.

use std::num::NonZero;

use blake3::Hasher;
use serde_json::json;

use super::device;
use super::prepared::{Prepared, Request};
use super::weights::Gguf;
use super::workers::Workers;
use crate::abilities::{Method, Reader};
use crate::error::{Result, Unscored};
use crate::prompt::{Prompts, Questions, Text};
use crate::reading::Reading;
use crate::task::{Done, Key, Order, Task};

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

    fn loaded(&mut self) -> Result<(&Prepared, &mut Workers)> {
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
        let packs: Vec<_> = orders.chunks(prepared.capacity.trunks).collect();
        workers.for_each(&prepared.weights, prepared.capacity, &packs, |session, pack| {
            let (mut open, mut excerpts) = (Vec::new(), Vec::new());
            for order in *pack {
                if order.missing()?.is_empty() {
                    continue;
                }
                match prepared.excerpt(order.job).with_body() {
                    Ok(excerpt) => {
                        open.push(order);
                        excerpts.push(excerpt);
                    }
                    Err(reason) => order.fail(reason),
                }
            }
            if open.is_empty() {
                return Ok(());
            }
            let outcomes = prepared.read(session, &excerpts)?;
            for ((order, excerpt), outcome) in open.iter().zip(&excerpts).zip(outcomes) {
                let computed_tokens = prepared.computed_tokens(excerpt);
                order.finish(outcome.map(|parts| Done { parts, computed_tokens }))?;
            }
            Ok(())
        })
    }
}

impl Reader for LlamaReader {
    fn prompts(&mut self, text: &Text) -> Result<Result<Prompts, Unscored>> {
        Ok(Ok(self.loaded()?.0.prompts(text)))
    }
}
