//! A persuasion technique in a sentence.

use newsjury_text::Span;
use serde::Serialize;
use utoipa::ToSchema;

use super::SpanSchema;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Technique {
    /// `unnamed` where no one technique can be named with confidence.
    pub name: String,
    /// In plain words.
    pub meaning: String,
    /// The one that it belongs to.
    #[schema(required)]
    pub agent: Option<String>,
    pub probability: f64,
    #[serde(flatten)]
    #[schema(value_type = SpanSchema)]
    pub span: Span,
    /// Whether the words are someone else's, which the writer quotes or reports.
    pub quoted: bool,
}

impl Technique {
    /// Such as `loaded language`.
    pub fn in_words(&self) -> String {
        if self.name == "unnamed" { "some technique".into() } else { self.name.replace('_', " ") }
    }

    /// Such as `loaded language: words chosen to stir feeling.`
    pub fn definition(&self) -> String {
        format!("{}: {}.", self.in_words(), self.meaning)
    }

    /// Names those of one sentence.
    pub(crate) fn tag(own: &[Self]) -> String {
        let names = own.iter().map(Self::in_words).collect::<Vec<_>>().join(", ");
        names + if own.iter().any(|it| it.quoted) { " (in someone else's words)" } else { "" }
    }

    /// The first of each name.
    pub(crate) fn kinds<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Self> {
        let mut seen = std::collections::HashSet::new();
        all.into_iter().filter(|it| seen.insert(&it.name)).collect()
    }

    /// Those of each sentence together. They must be in the order of the text.
    pub(crate) fn by_sentence(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|a, b| {
            (a.span.is_headline, &a.span.characters) == (b.span.is_headline, &b.span.characters)
        })
    }
}
