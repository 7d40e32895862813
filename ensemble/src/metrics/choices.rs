//! The figures of verdicts among more than two labels.

use serde::Serialize;

use super::{Confusion, Figures, Ranked, ratio};
use crate::stats::{argmax, mean};

/// Labelled rows, each judged to have its likeliest label.
#[derive(Clone, Debug)]
pub(crate) struct Choices {
    /// Each label against the rest.
    pub(crate) by_label: Vec<Ranked>,
    /// The verdicts' probabilities, against whether they were right.
    pub(crate) top: Ranked,
    /// Each row's label and verdict.
    pairs: Vec<[usize; 2]>,
}

/// One label against the rest.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LabelFigures {
    pub(crate) label: String,
    pub(crate) rows: u64,
    pub(crate) precision: Option<f64>,
    pub(crate) recall: Option<f64>,
    pub(crate) f1: Option<f64>,
    pub(crate) auc: Option<f64>,
}

impl Choices {
    pub(super) fn new(rows: &[Vec<f64>], truth: &[usize]) -> Self {
        let pairs: Vec<_> = rows.iter().zip(truth).map(|(row, &t)| [t, argmax(row)]).collect();
        let tops = rows.iter().zip(&pairs).map(|(row, &[t, verdict])| (row[verdict], t == verdict));
        let (confidences, is_right): (Vec<_>, Vec<_>) = tops.unzip();
        let by_label = (0..rows[0].len()).map(|label| Ranked::of_label(label, rows, truth));
        Self { by_label: by_label.collect(), top: Ranked::new(&confidences, &is_right), pairs }
    }

    /// Makes each row count this many times.
    pub(super) fn resample(&mut self, copies: &[u32]) {
        self.by_label.iter_mut().chain([&mut self.top]).for_each(|ranked| ranked.resample(copies));
    }

    pub(super) fn confusion(&self) -> Confusion {
        let mut confusion = Confusion::new(self.by_label.len());
        for row in &self.top.0 {
            let [label, verdict] = self.pairs[row.source];
            confusion.grid[label][verdict] += u64::from(row.copies);
        }
        confusion
    }

    /// Those past the end of `names` are left unnamed.
    pub(super) fn per_label(&self, names: &[String]) -> Vec<LabelFigures> {
        let confusion = self.confusion();
        let figures = self.by_label.iter().enumerate().map(|(label, ranked)| {
            let [hits, rows, chosen] = confusion.counts(label);
            LabelFigures {
                label: names.get(label).cloned().unwrap_or_default(),
                rows,
                precision: ratio(hits, chosen),
                recall: ratio(hits, rows),
                f1: confusion.f1(label),
                auc: ranked.auc(),
            }
        });
        figures.collect()
    }

    /// Precision, recall and F1 are means over the labels that any row or verdict has. There an
    /// undefined one counts as 0, as in scikit-learn: leaving it out would reward never choosing a
    /// hard label. AUC is the mean over the labels for which it is defined.
    pub(super) fn figures(&self) -> Figures {
        let mut labels = self.per_label(&[]);
        labels.retain(|label| label.f1.is_some());
        let average = |values: Vec<f64>| (!values.is_empty()).then(|| mean(&values));
        let over_labels = |figure: fn(&LabelFigures) -> Option<f64>| {
            average(labels.iter().map(|label| figure(label).unwrap_or(0.0)).collect())
        };
        let macro_f1 = self.confusion().macro_f1();
        let [wrong, right] = self.top.sizes();
        Figures {
            accuracy: ratio(right, right + wrong),
            precision: over_labels(|label| label.precision),
            recall: over_labels(|label| label.recall),
            f1: macro_f1,
            macro_f1,
            auc: average(labels.iter().filter_map(|label| label.auc).collect()),
            ece: self.top.calibration_error(),
            ..Figures::default()
        }
    }
}
