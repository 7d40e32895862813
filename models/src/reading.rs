//! What comes out of a model.

use half::f16;
use serde_json::Value;

use crate::error::Unscored;

/// The numbers that a model made of a text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// The tokens that were read of the headline, where the backend counts them.
    pub headline_tokens: usize,
    pub body_tokens: usize,
    pub is_cut: bool,
    /// Laid out as the ability says. They have half precision, in memory as on disk, so that a
    /// cached score is the same as a fresh one.
    pub values: Vec<f16>,
    /// Of a layer's states, one for each sentence that was reached. A store need not keep them.
    pub sentences: Vec<SentenceStates>,
}

impl Reading {
    /// Of a text without a headline.
    pub(crate) fn new(values: &[f32], body_tokens: usize, is_cut: bool) -> Result<Self, Unscored> {
        let values: Vec<_> = values.iter().copied().map(f16::from_f32).collect();
        let is_finite = values.iter().all(|value| value.is_finite());
        let reading = Self { body_tokens, is_cut, values, ..Self::default() };
        is_finite.then_some(reading).ok_or(Unscored::NotFinite)
    }
}

/// Scales an embedding to length 1.
pub(crate) fn to_unit_length(values: &mut [f32]) {
    let length = values.iter().map(|x| x * x).sum::<f32>().sqrt();
    values.iter_mut().for_each(|x| *x /= length);
}

/// The sum of the normalised states of one sentence's tokens, in one layer.
#[derive(Clone, Debug, PartialEq)]
pub struct SentenceStates {
    pub tokens: usize,
    pub sum: Vec<f32>,
}

/// The JSON value that a model wrote about a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub value: Value,
    pub is_cut: bool,
}

/// A server's answer is a list of numbers.
impl From<Reply> for Reading {
    fn from(Reply { value, is_cut }: Reply) -> Self {
        let numbers = value.as_array().into_iter().flatten().filter_map(Value::as_f64);
        Self { is_cut, values: numbers.map(f16::from_f64).collect(), ..Self::default() }
    }
}
