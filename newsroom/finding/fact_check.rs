//! A published fact-check, and its match with a sentence of an article.

use newsjury_text::Span;
use serde::Serialize;
use utoipa::ToSchema;

use super::SpanSchema;
use crate::newsroom::stance::Stance;

/// All but the ruling is in its publisher's words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct FactCheck {
    /// Its name in the archive.
    pub id: String,
    /// What was checked.
    pub claim: String,
    #[schema(required)]
    pub title: Option<String>,
    #[schema(required)]
    pub rating: Option<String>,
    pub ruling: Ruling,
    #[schema(required)]
    pub publisher: Option<String>,
    #[schema(required)]
    pub date: Option<String>,
    /// Always `http` or `https`.
    #[schema(required)]
    pub url: Option<String>,
}

/// What the words of a rating say of the claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    /// False, or mostly so.
    Refuted,
    /// Partly true, misleading or unproven.
    Disputed,
    /// True, or mostly so.
    Confirmed,
    /// There is no rating, or its words are not understood.
    #[default]
    Unrated,
}

/// A fact-check of a claim that an article holds.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Match {
    #[serde(flatten)]
    pub fact_check: FactCheck,
    /// That the sentence holds the claim that was checked.
    pub probability: f64,
    /// The sentence, or all of a short post.
    #[schema(value_type = SpanSchema)]
    pub span: Span,
    /// The article's, towards the checked claim. It is told only where both are in English.
    #[schema(required)]
    pub stance: Option<Stance>,
}

impl FactCheck {
    /// Such as `rated "False" by Example Checks, 2020-03-01`.
    pub fn citation(&self) -> String {
        let rated = self.rating.as_ref().map_or("checked".into(), |it| format!("rated \"{it}\""));
        let by = self.publisher.as_ref().map(|it| format!(" by {it}")).unwrap_or_default();
        let date = self.date.as_ref().map(|it| format!(", {it}")).unwrap_or_default();
        format!("{rated}{by}{date}")
    }
}

impl Match {
    pub fn asserts_refuted(&self) -> bool {
        self.fact_check.ruling == Ruling::Refuted && self.stance == Some(Stance::Asserts)
    }

    /// Such as `it asserts a claim that was rated "False" by Example Checks`.
    pub fn summary(&self) -> String {
        let verb = self.stance.map_or("holds", Stance::name);
        format!("it {verb} a claim that was {}", self.fact_check.citation())
    }

    /// Whether the article may be at odds with the fact-check.
    pub fn needs_review(&self) -> bool {
        match self.fact_check.ruling {
            Ruling::Confirmed => self.stance == Some(Stance::Denies),
            _ => matches!(self.stance, None | Some(Stance::Asserts)),
        }
    }
}
