//! Which columns an ensemble reads, and what is fixed in advance about each cue.

use serde::Serialize;

use crate::scores::label_key;

/// The columns that an ensemble reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FeatureSet {
    /// The agents' scores.
    Agents,
    /// The seven counted cues.
    Cues,
    /// The agents' scores, then the cues.
    Both,
    /// The agents' scores, if any, then the five cues that point to the positive label. The two
    /// others, length and reporting verbs, follow house styles that differ between countries.
    Signs,
}

/// `cue_politics` is not among them: it says what a text is about, not how it is written.
pub(crate) const CUES: [&str; 7] = [
    "cue_exclamations",
    "cue_shouting",
    "cue_first_person",
    "cue_second_person",
    "cue_sharing",
    "cue_reporting",
    "cue_length",
];

pub(crate) fn is_cue(column: &str) -> bool {
    column.starts_with("cue_")
}

/// Whether the column is blank for a text in a language that has no word lists.
pub(crate) fn needs_word_lists(feature: &str) -> bool {
    matches!(feature, "cue_first_person" | "cue_second_person" | "cue_sharing" | "cue_reporting")
}

/// 1 where a high value points to the positive label, -1 where it points away.
pub(crate) fn direction(feature: &str) -> f64 {
    if matches!(feature, "cue_reporting" | "cue_length") { -1.0 } else { 1.0 }
}

/// For each label, the place of the feature that bears its name; `None` unless every label has one.
pub(crate) fn namesakes(labels: &[String], features: &[String]) -> Option<Vec<usize>> {
    labels.iter().map(|label| namesake(label, features)).collect()
}

/// The place of the one among `names` that is spelt like `name`.
pub(crate) fn namesake(name: &str, names: &[String]) -> Option<usize> {
    names.iter().position(|other| label_key(other) == label_key(name))
}
