//! What goes into a model: a text, and what is said around it.

use std::ops::RangeInclusive;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::shape::Shape;

/// How many tokens of a text a model may be told to read.
pub const TOKEN_BUDGETS: RangeInclusive<usize> = 16..=4096;

/// What a chat template is told the date is, since a score must not change from day to day. It is
/// 26 July 2024, which Llama 3's templates write where they have no clock.
pub(crate) const TODAY: DateTime<Utc> = DateTime::from_timestamp(1_721_952_000, 0).unwrap();

/// A text as a model is to read it.
#[derive(Clone, Debug)]
pub struct Text {
    /// Each with the white space that goes before it, as tokenizers expect.
    pub sentences: Vec<String>,
    /// Whether the first sentence is a headline. That gets half the token budget at most.
    pub has_headline: bool,
    /// Whether it is only the start of something longer.
    pub is_cut: bool,
}

impl Text {
    /// A whole text without a headline, read as one sentence.
    pub fn plain(text: impl Into<String>) -> Self {
        Self { sentences: vec![text.into()], has_headline: false, is_cut: false }
    }
}

/// One prompt, with a gap for the text between `before` and `after`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Script {
    pub system: String,
    pub before: String,
    pub after: String,
    /// The start of the model's reply, written for it.
    pub reply: String,
}

/// What is asked about every text.
#[derive(Clone, Debug)]
pub struct Questions {
    /// One per script, for messages.
    pub names: Vec<String>,
    /// At least one. Except for [written scores](crate::Scale::Hundredths), they may differ only
    /// after the text, so that it is read once.
    pub scripts: Vec<Script>,
    /// How much of a text is read. `None` is for texts that the caller has cut to some 2,000
    /// characters.
    pub max_tokens: Option<usize>,
}

/// The prompts for one text, as the model gets them.
#[derive(Clone, Debug)]
pub struct Prompts {
    /// Each question's prompt and its length in tokens. An encoder has one for all. For a model
    /// on a server they are the messages, and the lengths are estimates.
    pub texts: Vec<(String, usize)>,
    /// The tokens that the model computes, once what the prompts share is counted once.
    pub computed_tokens: usize,
}

impl Prompts {
    /// Of prompts that share nothing.
    pub(crate) fn separate(texts: Vec<(String, usize)>) -> Self {
        Self { computed_tokens: texts.iter().map(|(_, tokens)| tokens).sum(), texts }
    }
}

/// What to ask about an article. The user's message is `before`, the article, and `after`, with
/// nothing put between them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Brief {
    pub system: String,
    /// What the articles' briefs share goes here or into `system`, where it is read only once.
    pub before: String,
    /// The model is not shown the shape, so this should say what each field is for.
    pub after: String,
    /// How much of the headline and text is read: 16 to 4,096 tokens, and by default 1,024.
    pub max_tokens: usize,
    pub shape: Shape,
}

impl Brief {
    pub fn new(
        system: impl Into<String>,
        before: impl Into<String>,
        after: impl Into<String>,
        shape: Shape,
    ) -> Self {
        let (system, before, after) = (system.into(), before.into(), after.into());
        Self { system, before, after, max_tokens: 1024, shape }
    }

    pub(crate) fn script(&self) -> Script {
        let Self { system, before, after, .. } = self.clone();
        Script { system, before, after, reply: String::new() }
    }

    /// Refuses a budget or a shape that no model can be held to.
    pub fn check(&self) -> Result<(), String> {
        if !TOKEN_BUDGETS.contains(&self.max_tokens) {
            return Err(format!(
                "the budget of {} tokens is outside {TOKEN_BUDGETS:?}",
                self.max_tokens
            ));
        }
        self.shape.0.check()
    }
}
