//! A span as the API's document describes it, since the crate that has spans does without utoipa.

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
