//! What a model can do, one trait for each ability. Setting a task up loads and sends nothing.

use std::num::NonZero;

use serde_json::{Value, json};

use crate::error::{Error, Result, Unscored};
use crate::prompt::{Brief, Prompts, Questions, Text};
use crate::reading::{Reading, Reply};
use crate::task::Task;

/// A model with the abilities that all have, and a way to ask for the others.
pub trait Backend: Answers + Generation {
    fn as_states(&self) -> Option<&dyn States> {
        None
    }
}

/// A model that shows its hidden states.
pub trait States {
    /// The name by which a user gets this model again.
    fn source(&self) -> &str;

    /// Names the weights. What is fitted on their states means nothing on others.
    fn fingerprint(&self) -> &str;

    /// It may load the model.
    fn outline(&self) -> Result<Outline>;

    /// A text gets one reading per layer: the headline's mean state, the body's, and with a decoder
    /// the state at the end of each question. Any token statistics follow as one more reading.
    fn states(
        &self,
        questions: Questions,
        layers: Layers,
        threads: NonZero<usize>,
    ) -> Box<dyn Reader>;
}

/// A model that rates a text.
pub trait Answers {
    /// If not, the model writes a digit, which gets all the probability.
    fn gives_probabilities(&self) -> bool {
        true
    }

    /// The values of a text's readings, laid end to end, are the answers to the questions in turn.
    fn answers(
        &self,
        questions: Questions,
        scale: Scale,
        threads: NonZero<usize>,
    ) -> Box<dyn Reader>;
}

/// A model that writes a JSON value about a text.
pub trait Generation {
    /// Each brief must have passed its [check](Brief::check), and gets one reply.
    fn writer(&self, threads: NonZero<usize>) -> Box<Writer>;
}

/// A model that places texts near each other if they mean the same.
pub trait Embeddings: States {
    /// A text gets one reading: the mean of the last layer over its first `max_tokens`, scaled to
    /// length 1, so that a dot product is a cosine. sentence-transformers pools most of its models
    /// so, though not LaBSE. It reads 256 tokens with `minilm`, and 128 with `multilingual`.
    fn embedder(&self, max_tokens: usize, threads: NonZero<usize>) -> Box<Embedder>;
}

/// A cross-encoder: a model that reads two texts together and says how they are related.
pub trait Pairs {
    /// A pair gets one reading: a logit for each of the model's labels, in their order. Where the
    /// two have more than `max_tokens` together, the longer is cut first.
    fn pair_reader(&self, max_tokens: usize, threads: NonZero<usize>) -> Box<PairReader>;
}

/// A task that puts the same questions to every text.
pub trait Reader: Task<Text, Reading> {
    /// It may load the model, to count the tokens.
    fn prompts(&mut self, text: &Text) -> Result<Result<Prompts, Unscored>>;
}

/// A task that writes about each text as its brief says.
pub type Writer = dyn Task<(Text, Brief), Reply>;

/// A task that gives each text its embedding.
pub type Embedder = dyn Task<String, Reading>;

/// A task that gives each pair of texts its logits.
pub type PairReader = dyn Task<(String, String), Reading>;

/// The form of one answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Ten values: the probabilities that the digits 0 to 9 come next.
    Digits,
    /// One value: the x of the `{"score": x}` that the model writes, in hundredths.
    Hundredths,
}

/// The states that are wanted.
#[derive(Clone, Debug)]
pub struct Layers {
    /// Counted from 1, and rising.
    pub numbers: Vec<usize>,
    /// Over the text's tokens: the mean log-likelihood, the mean log rank, the mean entropy, and
    /// the curvature.
    pub with_statistics: bool,
}

/// Either ability, for a backend whose one reader serves both.
#[derive(Clone, Debug)]
pub(crate) enum Method {
    States(Layers),
    Answers(Scale),
}

impl Method {
    /// Names each of a text's readings, for its key. A layer's states do not depend on what else
    /// is read.
    pub fn parts(&self) -> Vec<Value> {
        match self {
            Self::States(Layers { numbers, with_statistics }) => {
                let layers = numbers.iter().map(|layer| json!({ "states": [layer] }));
                layers.chain(with_statistics.then(|| json!("statistics"))).collect()
            }
            Self::Answers(Scale::Digits) => vec![json!("digits")],
            Self::Answers(Scale::Hundredths) => vec![json!("written")],
        }
    }
}

/// How a model with states is built.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub layers: usize,
    /// An encoder sees the whole text at once. It is asked no question, and predicts no token.
    pub is_encoder: bool,
}

impl Outline {
    /// Refuses states that such a model does not have.
    pub(crate) fn check(self, wanted: &Layers) -> Result<()> {
        if wanted.with_statistics && self.is_encoder {
            return Err(Error::Engine(
                "an encoder does not predict the next token, so it has no token statistics; \
                 choose a model that writes, such as smollm2-360m"
                    .into(),
            ));
        }
        // An encoder's layers are read halfway through, so its final output counts as one more.
        let deepest = self.layers + usize::from(self.is_encoder);
        match wanted.numbers.iter().find(|layer| !(1..=deepest).contains(layer)) {
            Some(layer) => Err(Error::Engine(format!(
                "this model can be read at layers 1 to {deepest}, not {layer}"
            ))),
            None => Ok(()),
        }
    }
}
