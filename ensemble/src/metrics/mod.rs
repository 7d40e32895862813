//! How good probabilities and their verdicts are. A figure that is undefined is `None`, never 0.

mod bootstrap;
mod chance;
mod choices;
mod confusion;
mod paired;
mod ranked;
mod score;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub(crate) use bootstrap::{Assessment, Breakdown};
pub(crate) use chance::chance_error;
pub use chance::contradicts;
pub(crate) use choices::{Choices, LabelFigures};
pub use confusion::Confusion;
pub(crate) use paired::{Lead, Leads, Resampled};
pub use ranked::auc;
pub(crate) use ranked::{Bin, Ranked};

/// `None` where the figure is undefined.
pub(crate) type Interval = Option<[f64; 2]>;

/// One value for each figure that we report.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Figures<T = Option<f64>> {
    pub(crate) accuracy: T,
    pub(crate) precision: T,
    pub(crate) recall: T,
    pub(crate) f1: T,
    pub(crate) macro_f1: T,
    pub(crate) auc: T,
    pub(crate) ece: T,
    pub(crate) detection_at_1_percent: T,
    pub(crate) detection_at_5_percent: T,
}

/// As `metrics.json` and the CSV files spell them.
pub(crate) const FIGURE_KEYS: [&str; 9] = [
    "accuracy",
    "precision",
    "recall",
    "f1",
    "macro_f1",
    "auc",
    "ece",
    "detection_at_1_percent",
    "detection_at_5_percent",
];

const FIGURE_NAMES: [&str; 9] = [
    "accuracy",
    "precision",
    "recall",
    "F1",
    "macro-F1",
    "AUC",
    "ECE",
    "detection at 1% FPR",
    "detection at 5% FPR",
];

/// The figures worth showing for this many labels: their places in [`Figures::list`], and names.
pub(crate) fn shown_figures(labels: usize) -> Vec<(usize, &'static str)> {
    match labels {
        2 => FIGURE_NAMES.into_iter().enumerate().collect(),
        _ => vec![
            (0, "accuracy"),
            (1, "macro precision"),
            (2, "macro recall"),
            (4, "macro-F1"),
            (5, "macro AUC"),
            (6, "top-label ECE"),
        ],
    }
}

impl<T: Copy> Figures<T> {
    /// In the order of [`FIGURE_NAMES`].
    pub(crate) fn list(&self) -> [T; 9] {
        let Self { accuracy, precision, recall, f1, macro_f1, auc, ece, .. } = *self;
        let (at_1, at_5) = (self.detection_at_1_percent, self.detection_at_5_percent);
        [accuracy, precision, recall, f1, macro_f1, auc, ece, at_1, at_5]
    }

    /// Sums up each figure over several runs, from the runs in which it is defined.
    pub(crate) fn across(runs: &[Figures], summary: impl Fn(Vec<f64>) -> T) -> Self {
        Self::from_fn(|figure| summary(runs.iter().filter_map(|run| run.list()[figure]).collect()))
    }

    /// `value` gets each place in [`list`](Self::list).
    fn from_fn(value: impl FnMut(usize) -> T) -> Self {
        let [accuracy, precision, recall, f1, macro_f1, auc, ece, at_1, at_5] =
            std::array::from_fn(value);
        Self {
            accuracy,
            precision,
            recall,
            f1,
            macro_f1,
            auc,
            ece,
            detection_at_1_percent: at_1,
            detection_at_5_percent: at_5,
        }
    }
}

/// Labelled rows with their probabilities and verdicts.
#[derive(Clone, Debug)]
pub(crate) enum Judged {
    Two(Ranked),
    Many(Choices),
}

impl Judged {
    /// There is at least one row, and each has every label's probability. Among more than two
    /// labels, its verdict is taken to be the likeliest.
    pub(crate) fn new(rows: &[Vec<f64>], truth: &[usize], verdicts: &[usize]) -> Self {
        match rows[0].len() {
            2 => Self::Two(Ranked::of_label(1, rows, truth).flag(|row| verdicts[row.source] == 1)),
            _ => Self::Many(Choices::new(rows, truth)),
        }
    }

    pub(crate) fn figures(&self) -> Figures {
        match self {
            Self::Two(ranked) => ranked.figures(),
            Self::Many(choices) => choices.figures(),
        }
    }

    /// `stories` has a number for each row, which its repeats share.
    pub(crate) fn assess(&self, labels: &[String], stories: &[usize]) -> Assessment {
        match self {
            Self::Two(ranked) => Assessment::of(ranked, stories),
            Self::Many(choices) => Assessment::of_choices(choices, labels, stories),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TwoByTwo<T = u64> {
    pub(crate) true_negatives: T,
    pub(crate) false_positives: T,
    pub(crate) false_negatives: T,
    pub(crate) true_positives: T,
}

impl<T: Copy> TwoByTwo<T> {
    /// Indexed by label, then by verdict.
    pub(crate) fn grid(&self) -> [[T; 2]; 2] {
        [[self.true_negatives, self.false_positives], [self.false_negatives, self.true_positives]]
    }

    fn from_grid(grid: [[T; 2]; 2]) -> Self {
        let [[true_negatives, false_positives], [false_negatives, true_positives]] = grid;
        Self { true_negatives, false_positives, false_negatives, true_positives }
    }
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
