//! Two sentences of one article that are at odds.

use newsjury_text::Span;
use serde::Serialize;
use utoipa::ToSchema;

use super::SpanSchema;

/// The first is the earlier, and may be the headline.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Contradiction {
    #[schema(value_type = SpanSchema)]
    pub first: Span,
    #[schema(value_type = SpanSchema)]
    pub second: Span,
    pub probability: f64,
}
