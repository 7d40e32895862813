//! A model on disk as a backend: llama.cpp runs it.

use std::num::NonZero;
use std::time::Duration;

use crate::abilities::{
    Answers, Backend, Embedder, Embeddings, Generation, Layers, Method, Outline, PairReader, Pairs,
    Reader, Scale, States, Writer,
};
use crate::error::Result;
use crate::fetch::Model;
use crate::llama::{BareSpeed, Gguf, LlamaEncoder, LlamaReader, LlamaWriter, bare_speeds};
use crate::prompt::Questions;

impl Model {
    /// How fast llama.cpp alone computes the layers up to `last_layer`, or all. It tries a few
    /// shapes of batch, each for about `period`.
    pub fn bare_speeds(
        &self,
        last_layer: Option<usize>,
        threads: NonZero<usize>,
        period: Duration,
    ) -> Result<Vec<BareSpeed>> {
        bare_speeds(&self.gguf().load()?, last_layer, threads, period)
    }

    pub(crate) fn gguf(&self) -> Gguf {
        Gguf { path: self.path().to_owned(), fingerprint: self.fingerprint().to_owned() }
    }
}

impl Backend for Model {
    fn as_states(&self) -> Option<&dyn States> {
        Some(self)
    }
}

impl States for Model {
    fn source(&self) -> &str {
        self.source()
    }

    fn fingerprint(&self) -> &str {
        self.fingerprint()
    }

    fn outline(&self) -> Result<Outline> {
        Ok(self.gguf().load()?.outline)
    }

    fn states(
        &self,
        questions: Questions,
        layers: Layers,
        threads: NonZero<usize>,
    ) -> Box<dyn Reader> {
        Box::new(LlamaReader::new(self.gguf(), questions, Method::States(layers), threads))
    }
}

impl Answers for Model {
    fn answers(
        &self,
        questions: Questions,
        scale: Scale,
        threads: NonZero<usize>,
    ) -> Box<dyn Reader> {
        Box::new(LlamaReader::new(self.gguf(), questions, Method::Answers(scale), threads))
    }
}

impl Generation for Model {
    fn writer(&self, threads: NonZero<usize>) -> Box<Writer> {
        Box::new(LlamaWriter::new(self.gguf(), threads))
    }
}

impl Embeddings for Model {
    fn embedder(&self, max_tokens: usize, threads: NonZero<usize>) -> Box<Embedder> {
        Box::new(LlamaEncoder::of_texts(self.gguf(), max_tokens, threads))
    }
}

impl Pairs for Model {
    fn pair_reader(&self, max_tokens: usize, threads: NonZero<usize>) -> Box<PairReader> {
        Box::new(LlamaEncoder::of_pairs(self.gguf(), max_tokens, threads))
    }
}
