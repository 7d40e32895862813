//! Tells the models behind one name apart, by their answers to fixed questions.
//!
//! A server's list of models cannot: most give only the name, and llama-server's sizes are the same
//! for every fine-tune of one model.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::Fault;
use super::questions::{next_sentence, trial};
use super::request::Question;
use super::server::{Server, TRIAL_TEXT};
use crate::error::Result;
use crate::reading::Reply;
use crate::task::{Key, Store};

/// With no right answer, so that models differ on them.
const MIXED_TEXTS: [&str; 2] = [
    "Nobody was hurt, the keeper said, but the storm took the roof, and we all wept!",
    "Prices rose again. Some shoppers shrugged, and others called it an outrage.",
];
/// Less likely digits come and go at the end of what a server reports.
const DIGITS_COMPARED: usize = 3;
/// In log-probability. One model's answers vary with what the server has batched and cached.
const NOISE: f64 = 0.15;
const SIGNATURES_KEPT: usize = 16;

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Signature {
    /// Each the probabilities of the ten digits.
    ratings: Vec<Vec<f64>>,
    /// Where there are no log-probabilities, since two models often write the same digit.
    sentence: Option<Value>,
}

impl Signature {
    /// `None` if the model leaves a question unanswered.
    pub async fn take(server: &Server) -> Result<Option<Self>> {
        let answer = async |question: Question, text| match server.insist(&question, text).await {
            Ok(answer) => Ok(answer.ok().map(|answer| answer.value)),
            Err(Fault::Refused(_)) => Ok(None),
            Err(fault) => Err(server.client.stop(fault)),
        };
        let mut signature = Self { ratings: Vec::new(), sentence: None };
        if server.digits.is_none() {
            signature.sentence = answer(next_sentence(), TRIAL_TEXT).await?;
            return Ok(signature.sentence.is_some().then_some(signature));
        }
        for text in [TRIAL_TEXT].into_iter().chain(MIXED_TEXTS) {
            let Some(digits) = answer(trial(server.digits), text).await? else { return Ok(None) };
            signature.ratings.push(serde_json::from_value(digits).unwrap_or_default());
        }
        Ok(Some(signature))
    }

    /// The signature under `key` that differs from this one only by noise, or else this one, which
    /// is then stored there too. Either can stand in the keys of the model's answers.
    pub fn as_known(&self, notes: &dyn Store<Reply>, key: &Key) -> Result<Self> {
        let stored = notes.get(key)?.and_then(|it| serde_json::from_value(it.value).ok());
        let mut known: Vec<Self> = stored.unwrap_or_default();
        let same = known.iter().position(|other| self.is_like(other));
        if same.is_none() && !known.is_empty() {
            tracing::info!(
                "The server's model answers unlike before, so its articles are asked anew."
            );
        }
        let signature = same.map_or_else(|| self.clone(), |at| known.remove(at));
        known.insert(0, signature.clone());
        known.truncate(SIGNATURES_KEPT);
        notes.put(&[*key], &[Reply { value: json!(known), is_cut: false }])?;
        Ok(signature)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.sentence == other.sentence
            && self.ratings.iter().zip(&other.ratings).all(|(a, b)| holds(a, b) && holds(b, a))
    }
}

/// Whether the likeliest of `digits` are as likely in `other`. By ratio, since a large model puts
/// nearly all on one digit, and shows itself in how little it leaves for the next.
fn holds(digits: &[f64], other: &[f64]) -> bool {
    let mut pairs: Vec<_> = digits.iter().zip(other).filter(|(own, _)| **own > 0.0).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(a.0));
    pairs.iter().take(DIGITS_COMPARED).all(|&(own, other)| (own / other).ln().abs() <= NOISE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_the_same_model_and_another_runner_up_is_not() {
        let rating = |digits: [f64; 4]| Signature { ratings: vec![digits.into()], sentence: None };
        let sure = rating([1.0, 1e-6, 1e-7, 1e-9]);
        assert!(sure.is_like(&rating([1.0, 1.1e-6, 0.9e-7, 0.0])));
        assert!(!sure.is_like(&rating([1.0, 2e-6, 1e-7, 1e-9])));
        assert!(!rating([1.0, 0.0, 0.0, 0.0]).is_like(&sure));
    }
}
