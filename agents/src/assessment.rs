//! What the agents made of an article.

use std::ops::Range;

/// What the agents made of one article.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// One for each of the [jury's agents](crate::Jury::agent_names), from 0 to 1.
    pub scores: Vec<f64>,
    /// Whether only the start of the article was read.
    pub is_cut: bool,
    /// Whether the text lies far from all that the probes were fitted on. Other readouts cannot tell.
    pub is_unfamiliar: bool,
    /// From 0 to 1, where the probes have a [screen](crate::Probes::screened_by).
    pub screen_score: Option<f64>,
    /// Characters of the text that stand out so far from the rest that the scores are theirs.
    pub worst_passage: Option<Range<usize>>,
    /// Per agent, every sentence that its score rests on, the one that raised it most first.
    /// Filled by [`explain`](crate::Jury::explain) with the probe readout, and otherwise empty.
    pub evidence: Vec<Vec<Evidence>>,
    /// In the order of the text, where the probes have a [marker](crate::Probes::marked_by).
    pub marks: Option<Vec<Mark>>,
    /// How many the probes were given, the headline among them. Other readouts do not count them.
    pub sentences: usize,
    /// The tokens that the model computed for it: 0 if the reading came from the cache.
    pub computed_tokens: usize,
    /// If the probes were fitted on this text, its fold, from 0. Weights fitted without that fold
    /// scored it.
    pub fitted_fold: Option<usize>,
}

/// What one sentence did to one agent's score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// Whether `characters` counts in the article's title, and not in its text.
    pub is_headline: bool,
    /// Unicode characters of the article as it was given, from 0.
    pub characters: Range<usize>,
    /// The score, less what it is with this sentence's tokens left out of the mean state.
    pub effect: f64,
}

/// A technique in one sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    pub name: String,
    /// In plain words.
    pub meaning: String,
    /// The agent of the article's panel that it belongs to.
    pub agent: Option<String>,
    pub probability: f64,
    /// As in [`Evidence`].
    pub is_headline: bool,
    pub characters: Range<usize>,
    /// Whether most of the sentence stands in quotation marks.
    pub is_quoted: bool,
}
