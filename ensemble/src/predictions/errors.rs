//! Where the ensemble errs: by each kind of text, and on which rows most confidently.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::Predictions;
use crate::metrics::{Bin, Interval};
use crate::scores::{Scores, group_key};

/// Rarer values are taken together. So a column of links or dates has one value, and is not shown.
const LEAST_ROWS: usize = 5;
const RARE: &str = "(rarer values)";
pub(crate) const BLANK: &str = "(blank)";
/// Each band of length ends before this many words.
const LENGTHS: [(f64, &str); 5] = [
    (100.0, "under 100"),
    (300.0, "100 to 299"),
    (600.0, "300 to 599"),
    (900.0, "600 to 899"),
    (f64::INFINITY, "900 or more"),
];

/// The errors by the values of one column.
#[derive(Debug, Serialize)]
pub(crate) struct Trait {
    pub(crate) column: String,
    pub(crate) values: Vec<Slice>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Slice {
    pub(crate) value: String,
    pub(crate) rows: usize,
    /// The share of the rows that were misjudged.
    pub(crate) error_rate: f64,
    pub(crate) interval: Interval,
    pub(crate) auc: Option<f64>,
    pub(crate) rows_by_label: Vec<u64>,
    pub(crate) errors_by_label: Vec<u64>,
}

#[derive(Debug)]
pub(crate) struct Mistake {
    pub(crate) place: usize,
    pub(crate) id: String,
    pub(crate) excerpt: String,
    /// Whether a repeat of its story has the label that it was given as a verdict.
    pub(crate) is_disputed: bool,
}

type Part = (String, Vec<usize>);

impl Predictions {
    /// A column that divides the rows as the folds do, or as an earlier column does, is left out.
    pub(crate) fn errors_by(&self, scores: &Scores) -> Vec<Trait> {
        let columns = scores.traits().iter().map(|(name, texts)| {
            (name.clone(), by_value(self.rows.iter().map(|&row| texts.get(row))))
        });
        let folds: Vec<_> = self.folds.iter().map(usize::to_string).collect();
        let outline = |parts: &[Part]| {
            let mut places: Vec<_> = parts.iter().map(|part| part.1.clone()).collect();
            places.sort_unstable();
            places
        };
        let mut shown = HashSet::from([outline(&by_value(folds.iter().map(String::as_str)))]);
        let all = columns.chain([("words".to_owned(), self.by_length(scores))]);
        let telling = all.filter(|(_, parts)| parts.len() > 1 && shown.insert(outline(parts)));
        let slices = |parts: Vec<Part>| parts.into_iter().map(|part| self.slice(part)).collect();
        telling.map(|(column, parts)| Trait { column, values: slices(parts) }).collect()
    }

    fn by_length(&self, scores: &Scores) -> Vec<Part> {
        let mut parts = LENGTHS.map(|(_, name)| (name.to_owned(), Vec::new()));
        for (place, &row) in self.rows.iter().enumerate() {
            let Some(words) = scores.words(row) else { continue };
            parts[LENGTHS.partition_point(|band| band.0 <= words.round())].1.push(place);
        }
        parts.into_iter().filter(|part| !part.1.is_empty()).collect()
    }

    fn slice(&self, (value, places): Part) -> Slice {
        let errors_by_label = self.count(places.iter().filter(|&&place| self.is_wrong(place)));
        let (rows, errors) = (places.len(), errors_by_label.iter().sum());
        Slice {
            value,
            rows,
            error_rate: errors as f64 / rows as f64,
            interval: Bin { rows: rows as u64, positives: errors, ..Bin::default() }.interval(),
            auc: self.judged(&self.ours, &places).figures().auc,
            rows_by_label: self.count(&places),
            errors_by_label,
        }
    }

    pub(crate) fn is_wrong(&self, place: usize) -> bool {
        self.ours.verdicts[place] != self.truth[place]
    }

    /// The misjudged rows, from the one whose label was held least likely.
    pub(crate) fn mistakes(&self, scores: &Scores) -> Vec<Mistake> {
        let labelled: HashSet<_> = self.stories.iter().zip(&self.truth).collect();
        let of_label = |&place: &usize| self.ours.probabilities[place][self.truth[place]];
        let mut wrong = self.all();
        wrong.retain(|&place| self.is_wrong(place));
        wrong.sort_by(|a, b| of_label(a).total_cmp(&of_label(b)));
        let mistake = |place: usize| Mistake {
            place,
            id: scores.id(self.rows[place]).to_owned(),
            excerpt: scores.excerpt(self.rows[place]).to_owned(),
            is_disputed: labelled.contains(&(&self.stories[place], &self.ours.verdicts[place])),
        };
        wrong.into_iter().map(mistake).collect()
    }
}

/// The places of each value, the most common first. Letter case does not count.
fn by_value<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<Part> {
    let mut parts = BTreeMap::<_, Part>::new();
    for (place, cell) in cells.enumerate() {
        let name = if cell.is_empty() { BLANK } else { cell };
        parts.entry(group_key(cell)).or_insert_with(|| (name.to_owned(), Vec::new())).1.push(place);
    }
    let (mut common, rare): (Vec<_>, Vec<_>) =
        parts.into_values().partition(|part| part.1.len() >= LEAST_ROWS);
    common.sort_by_key(|part| Reverse(part.1.len()));
    let rare: Vec<_> = rare.into_iter().flat_map(|part| part.1).collect();
    common.extend((!rare.is_empty()).then(|| (RARE.to_owned(), rare)));
    common
}
