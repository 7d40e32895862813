//! The kinds of text that an ensemble was fitted on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Ensemble;
use crate::scores::{Scores, group_key};
use crate::stats::Sorted;

/// A language needs this many rows, or a tenth of them all.
const ROWS_OF_A_LANGUAGE: usize = 10;
/// A few stubs in a corpus say nothing about texts of their length.
const SHORTEST_SHARE: f64 = 0.02;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Coverage {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    languages: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    least_words: Option<usize>,
}

impl Coverage {
    pub(super) fn of(scores: &Scores, rows: &[usize]) -> Self {
        let mut counts = BTreeMap::<_, usize>::new();
        rows.iter()
            .for_each(|&row| *counts.entry(group_key(scores.language(row))).or_default() += 1);
        counts.retain(|language, count| {
            let is_common = *count >= ROWS_OF_A_LANGUAGE || 10 * *count >= rows.len();
            is_common && !matches!(language.as_str(), "" | "und")
        });
        let words = Sorted::new(rows.iter().filter_map(|&row| scores.words(row)).collect());
        let least_words = words.map(|words| words.quantile(SHORTEST_SHARE).round() as usize);
        Self { languages: counts.into_keys().collect(), least_words }
    }
}

impl Ensemble {
    /// The languages that at least 10 of the rows it was fitted on had, or a tenth of them. Empty
    /// if its file does not say.
    pub fn languages(&self) -> &[String] {
        &self.stored.coverage.languages
    }

    /// The number of words that 98% of the rows it was fitted on reached, if its file says.
    pub fn least_words(&self) -> Option<usize> {
        self.stored.coverage.least_words
    }
}
