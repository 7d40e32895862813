//! A model that is only closures, so that programs can be tested with no download and no server.

mod encoder;
mod tasks;

use std::num::NonZero;
use std::sync::Arc;

use serde_json::Value;

use self::encoder::ScriptedEncoder;
use self::tasks::ScriptedReader;
use crate::abilities::{
    Answers, Backend, Embedder, Embeddings, Generation, Layers, Method, Outline, PairReader, Pairs,
    Reader, Scale, States, Writer,
};
use crate::error::Result;
use crate::prompt::{Brief, Questions, Script};

const WIDTH: usize = 32;
const OUTLINE: Outline = Outline { layers: 4, is_encoder: true };

type State = dyn Fn(&str, usize) -> [f32; WIDTH] + Send + Sync;
type Answer = dyn Fn(&Script, &str) -> Option<f64> + Send + Sync;
type Compare = dyn Fn(&str, &str) -> Vec<f32> + Send + Sync;
type Write = dyn Fn(&Brief, &str) -> Value + Send + Sync;

/// A backend that does what it is told, the same each time. Its tokens are words.
///
/// Its states are those of an encoder of 4 layers. By default each word has a state of its own,
/// so probes learn from a text's vocabulary, and texts that share words have near embeddings. It
/// answers, writes and compares nothing until it is told what.
///
/// ```
/// use std::collections::HashMap;
///
/// let table = HashMap::from([("The bridge will close.", 0.1), ("They LIE!", 0.9)]);
/// let model = newsjury_models::Scripted::new("table")
///     .with_answers(move |_question, text| table.get(text).copied());
/// ```
#[derive(Clone)]
pub struct Scripted {
    name: String,
    fingerprint: String,
    is_cached: bool,
    state: Arc<State>,
    answer: Arc<Answer>,
    write: Arc<Write>,
    compare: Arc<Compare>,
}

impl Scripted {
    /// Probes are tied to the name, as they are to a real model's weights.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            fingerprint: crate::fingerprint(format!("scripted {name}").as_bytes()),
            is_cached: false,
            state: Arc::new(|word, layer| {
                let hash = blake3::hash(format!("{layer} {word}").as_bytes());
                hash.as_bytes().map(|byte| f32::from(byte) - 127.5)
            }),
            answer: Arc::new(|_, _| None),
            write: Arc::new(|_, _| Value::Null),
            compare: Arc::new(|_, _| Vec::new()),
        }
    }

    /// `state` gets a word and a layer, and gives 32 numbers.
    pub fn with_states(
        self,
        state: impl Fn(&str, usize) -> [f32; WIDTH] + Send + Sync + 'static,
    ) -> Self {
        Self { state: Arc::new(state), ..self }
    }

    /// `answer` gets a question and as much of a text as is read. Unless it gives a score from 0
    /// to 1, the text has none.
    pub fn with_answers(
        self,
        answer: impl Fn(&Script, &str) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        Self { answer: Arc::new(answer), ..self }
    }

    /// `write` gets a brief and as much of a text as is read. Unless it gives a value of the
    /// brief's shape, the text has no reply.
    pub fn with_replies(
        self,
        write: impl Fn(&Brief, &str) -> Value + Send + Sync + 'static,
    ) -> Self {
        Self { write: Arc::new(write), ..self }
    }

    /// `compare` gets as much of two texts as is read. Unless it gives logits, the pair has none.
    pub fn with_pairs(
        self,
        compare: impl Fn(&str, &str) -> Vec<f32> + Send + Sync + 'static,
    ) -> Self {
        Self { compare: Arc::new(compare), ..self }
    }

    /// Has its results cached under its name, which must then change with its closures.
    pub fn cached(self) -> Self {
        Self { is_cached: true, ..self }
    }
}

impl Backend for Scripted {
    fn as_states(&self) -> Option<&dyn States> {
        Some(self)
    }
}

impl States for Scripted {
    fn source(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn outline(&self) -> Result<Outline> {
        Ok(OUTLINE)
    }

    fn states(&self, questions: Questions, layers: Layers, _: NonZero<usize>) -> Box<dyn Reader> {
        Box::new(ScriptedReader { model: self.clone(), questions, method: Method::States(layers) })
    }
}

impl Answers for Scripted {
    fn answers(&self, questions: Questions, scale: Scale, _: NonZero<usize>) -> Box<dyn Reader> {
        Box::new(ScriptedReader { model: self.clone(), questions, method: Method::Answers(scale) })
    }
}

impl Generation for Scripted {
    fn writer(&self, _: NonZero<usize>) -> Box<Writer> {
        Box::new(self.clone())
    }
}

impl Embeddings for Scripted {
    fn embedder(&self, max_tokens: usize, _: NonZero<usize>) -> Box<Embedder> {
        Box::new(ScriptedEncoder { model: self.clone(), max_tokens })
    }
}

impl Pairs for Scripted {
    fn pair_reader(&self, max_tokens: usize, _: NonZero<usize>) -> Box<PairReader> {
        Box::new(ScriptedEncoder { model: self.clone(), max_tokens })
    }
}
