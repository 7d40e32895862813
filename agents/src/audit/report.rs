//! What an audit finds. Serialised, these types are the output of `newsjury audit --json`.

use serde::Serialize;

pub(super) const FORMAT: u32 = 1;

/// The findings on one corpus.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// The number of rows read.
    pub rows: usize,
    /// The labels that occur. With fewer than two, nothing can give them away.
    pub labels: Vec<LabelCount>,
    /// The number of rows without a label.
    pub unlabelled: usize,
    /// The strongest first.
    pub giveaways: Vec<Giveaway>,
    /// The largest first.
    pub repeats: Vec<Repeat>,
    /// The ids of the rows with an empty text.
    pub empty: Vec<String>,
}

/// A label and how many rows have it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LabelCount {
    /// In lower case.
    pub name: String,
    /// Repeats included.
    pub rows: usize,
}

/// A feature that sets one label's rows apart from the rest.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Giveaway {
    /// What sort of feature it is.
    pub kind: Kind,
    /// `text`, `title` or a column's name.
    pub place: String,
    /// The word or mark itself, or a description.
    pub feature: String,
    /// The label that it sets apart.
    pub label: String,
    /// The share of that label's rows that have it.
    pub share: f64,
    /// The share of the other labelled rows that have it.
    pub share_elsewhere: f64,
    /// An excerpt that shows it.
    pub example: Option<String>,
}

impl Giveaway {
    pub(super) fn gap(&self) -> f64 {
        (self.share - self.share_elsewhere).abs()
    }
}

/// The sorts of giveaway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A word, in any letter case.
    Word,
    /// A punctuation mark, or a habit of spacing and apostrophes.
    Mark,
    /// The shape of the first words, such as a dateline's.
    Opening,
    /// The number of words.
    Length,
    /// A column's values, taken as categories.
    Values,
    /// The shape of a column's values, such as the way a date is written.
    Spelling,
    /// A column's numbers or dates, above or below a cut.
    Range,
}

/// Rows with the same text, or nearly.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Repeat {
    /// In input order.
    pub ids: Vec<String>,
    /// Whether they differ at most in letter case, spacing and punctuation.
    pub exact: bool,
    /// The labels among them.
    pub labels: Vec<String>,
    /// Whether there is more than one label.
    pub conflicting: bool,
    /// The start of the first text.
    pub excerpt: String,
}
