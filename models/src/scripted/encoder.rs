//! A scripted model's embeddings, and its logits for pairs.

use serde_json::json;

use super::{OUTLINE, Scripted, WIDTH};
use crate::error::{Result, Unscored};
use crate::excerpt::{add_normalised, cut_to};
use crate::reading::{Reading, Reply, to_unit_length};
use crate::task::{Done, Key, Order, Store, Task, key_of};

pub(super) struct ScriptedEncoder {
    pub model: Scripted,
    pub max_tokens: usize,
}

impl ScriptedEncoder {
    fn keys_of(&self, texts: &[&String]) -> Vec<Key> {
        vec![key_of(&json!(["scripted", self.model.name, self.max_tokens, texts]))]
    }

    /// `values` gets the words that are read of each text.
    fn read<const N: usize>(
        &self,
        texts: [&String; N],
        values: impl Fn([Vec<&str>; N]) -> Vec<f32>,
    ) -> Result<Done<Reading>, Unscored> {
        let mut words = texts.map(|text| Vec::from_iter(text.split_whitespace()));
        let is_cut = cut_to(&mut words, self.max_tokens)?;
        let computed_tokens = words.iter().map(Vec::len).sum();
        let values = Some(values(words)).filter(|values| !values.is_empty());
        let values = values.ok_or_else(|| Unscored::Unanswered("it has no logits".into()))?;
        Ok(Done { parts: vec![Reading::new(&values, computed_tokens, is_cut)?], computed_tokens })
    }
}

impl Task<String, Reading> for ScriptedEncoder {
    fn is_identified(&mut self, _: &dyn Store<Reply>) -> Result<bool> {
        Ok(self.model.is_cached)
    }

    fn keys(&self, text: &String) -> Vec<Key> {
        self.keys_of(&[text])
    }

    fn run(&mut self, orders: &[&Order<String, Reading>]) -> Result<()> {
        let embed = |[words]: [Vec<&str>; 1]| {
            let mut sum = vec![0.0; WIDTH];
            for word in words {
                add_normalised(&mut sum, &(self.model.state)(word, OUTLINE.layers));
            }
            to_unit_length(&mut sum);
            sum
        };
        orders.iter().try_for_each(|order| order.finish(self.read([order.job], embed)))
    }
}

impl Task<(String, String), Reading> for ScriptedEncoder {
    fn is_identified(&mut self, _: &dyn Store<Reply>) -> Result<bool> {
        Ok(self.model.is_cached)
    }

    fn keys(&self, (first, second): &(String, String)) -> Vec<Key> {
        self.keys_of(&[first, second])
    }

    fn run(&mut self, orders: &[&Order<(String, String), Reading>]) -> Result<()> {
        let compare = |[first, second]: [Vec<&str>; 2]| {
            (self.model.compare)(&first.join(" "), &second.join(" "))
        };
        let read = |(first, second): &(String, String)| self.read([first, second], compare);
        orders.iter().try_for_each(|order| order.finish(read(order.job)))
    }
}
