//! Spans and provenance as the API's document describes them, since their crate does without utoipa.

#![allow(dead_code, reason = "only the schema of these types is used")]

use utoipa::ToSchema;

/// A stretch of the article.
#[derive(ToSchema)]
#[schema(as = Span)]
pub(crate) struct SpanSchema {
    #[schema(inline)]
    field: Field,
    /// In Unicode characters, from 0.
    start: usize,
    /// One past the last.
    end: usize,
    text: String,
}

#[derive(ToSchema)]
#[schema(rename_all = "lowercase")]
enum Field {
    Title,
    Text,
}

/// Where and when the article appeared, as far as its input says.
#[derive(ToSchema)]
#[schema(as = Provenance)]
pub(crate) struct ProvenanceSchema {
    url: Option<String>,
    /// The outlet, or the sender of a message.
    source: Option<String>,
    date: Option<String>,
}
