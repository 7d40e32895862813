//! A scripted model at work.

use serde_json::{Value, json};

use super::{OUTLINE, Scripted, WIDTH};
use crate::abilities::{Method, Reader, Scale};
use crate::error::{Result, Unscored};
use crate::excerpt::{Excerpt, add_normalised};
use crate::prompt::{Brief, Prompts, Questions, Script, Text};
use crate::reading::{Reading, Reply};
use crate::task::{Done, Key, Order, Store, Task, key_of};

pub(super) struct ScriptedReader {
    pub model: Scripted,
    pub questions: Questions,
    pub method: Method,
}

fn words(text: &Text, max_tokens: Option<usize>) -> Excerpt<&str> {
    Excerpt::new(text, max_tokens.unwrap_or(usize::MAX), |sentence| {
        sentence.split_whitespace().collect()
    })
}

impl Scripted {
    fn key(&self, asked: Value, text: &Text) -> Key {
        key_of(&json!(["scripted", self.name, asked, text.sentences, text.is_cut]))
    }
}

impl ScriptedReader {
    fn read(&self, text: &Text) -> Result<Done<Reading>, Unscored> {
        let excerpt = words(text, self.questions.max_tokens).with_body()?;
        let parts = match &self.method {
            Method::States(layers) => {
                let pooled = |&layer: &usize| {
                    let mut words = excerpt.tokens.iter();
                    let sum = |&length: &usize| {
                        let mut sum = vec![0.0; WIDTH];
                        for word in words.by_ref().take(length) {
                            add_normalised(&mut sum, &(self.model.state)(word, layer));
                        }
                        sum
                    };
                    excerpt.pooled(excerpt.sentence_lengths.iter().map(sum).collect())
                };
                layers.numbers.iter().map(pooled).collect::<Result<_, _>>()?
            }
            Method::Answers(scale) => {
                vec![excerpt.reading(self.answers(&excerpt.tokens.join(" "), *scale)?)?]
            }
        };
        Ok(Done { parts, computed_tokens: excerpt.tokens.len() })
    }

    fn answers(&self, text: &str, scale: Scale) -> Result<Vec<f32>, Unscored> {
        let mut values = Vec::new();
        for (name, script) in self.questions.names.iter().zip(&self.questions.scripts) {
            let score = (self.model.answer)(script, text).filter(|it| (0.0..=1.0).contains(it));
            let score = score.ok_or_else(|| Unscored::OffList(name.clone()))? as f32;
            // The two nearest digits share the probability, so that their mean is the score.
            let share = |digit: u8| (1.0 - (9.0 * score - f32::from(digit)).abs()).max(0.0);
            match scale {
                Scale::Digits => values.extend((0..10).map(share)),
                Scale::Hundredths => values.push((score * 100.0).round()),
            }
        }
        Ok(values)
    }
}

impl Task<Text, Reading> for ScriptedReader {
    fn is_identified(&mut self, _: &dyn Store<Reply>) -> Result<bool> {
        Ok(self.model.is_cached)
    }

    fn keys(&self, text: &Text) -> Vec<Key> {
        let Questions { scripts, max_tokens, .. } = &self.questions;
        let key = |part| self.model.key(json!([part, scripts, max_tokens]), text);
        self.method.parts().into_iter().map(key).collect()
    }

    fn run(&mut self, orders: &[&Order<Text, Reading>]) -> Result<()> {
        if let Method::States(layers) = &self.method {
            OUTLINE.check(layers)?;
        }
        orders.iter().try_for_each(|order| order.finish(self.read(order.job)))
    }
}

impl Reader for ScriptedReader {
    fn prompts(&mut self, text: &Text) -> Result<Result<Prompts, Unscored>> {
        let text = words(text, self.questions.max_tokens).tokens.join(" ");
        let prompt = |Script { system, before, after, reply }: &Script| {
            let prompt = format!("{system}\n\n{before}{text}{after}\n\n{reply}");
            let tokens = prompt.split_whitespace().count();
            (prompt, tokens)
        };
        Ok(Ok(Prompts::separate(self.questions.scripts.iter().map(prompt).collect())))
    }
}

impl Task<(Text, Brief), Reply> for Scripted {
    fn is_identified(&mut self, _: &dyn Store<Reply>) -> Result<bool> {
        Ok(self.is_cached)
    }

    fn keys(&self, (text, brief): &(Text, Brief)) -> Vec<Key> {
        vec![self.key(json!([brief.script(), brief.shape.0, brief.max_tokens]), text)]
    }

    fn run(&mut self, orders: &[&Order<(Text, Brief), Reply>]) -> Result<()> {
        let write = |(text, brief): &(Text, Brief)| {
            let Excerpt { tokens, is_cut, .. } = words(text, Some(brief.max_tokens)).with_body()?;
            let value = brief.shape.0.accept(&(self.write)(brief, &tokens.join(" ")));
            let misshapen = || Unscored::Unanswered("the reply is none of those allowed".into());
            let reply = Reply { value: value.ok_or_else(misshapen)?, is_cut };
            Ok(Done { parts: vec![reply], computed_tokens: tokens.len() })
        };
        orders.iter().try_for_each(|order| order.finish(write(order.job)))
    }
}
