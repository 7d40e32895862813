//! Which columns an ensemble reads, and what is fixed in advance about each cue.

use serde::Serialize;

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

/// Far above any cue, and low enough that sums of squares cannot overflow.
pub(crate) const LARGEST_CUE: f64 = 1e15;

/// Why a column cannot hold this value, if it cannot.
pub(crate) fn fault_of_value(column: &str, value: f64) -> Option<String> {
    let cause = match is_cue(column) {
        _ if !value.is_finite() => "which is no score; leave it blank if it has none",
        true if value > LARGEST_CUE => "which is beyond the limit of 1e15",
        true if value < 0.0 => "but no cue is below 0",
        false if !(0.0..=1.0).contains(&value) => {
            "but an agent's score lies between 0 and 1; divide percentages by 100, see that no \
             spreadsheet misread the decimal point, and move any other column before `label`"
        }
        _ => return None,
    };
    Some(format!("`{column}` is \"{value:?}\", {cause}"))
}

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
