//! How good probabilities and their verdicts are. A figure that is undefined is `None`, never 0.

mod bootstrap;
mod chance;
mod choices;
mod confusion;
mod score;
#[cfg(test)]
mod tests;

use serde::Serialize;

use crate::stats::having;
pub(crate) use bootstrap::{Assessment, Breakdown};
pub(crate) use chance::chance_error;
pub use chance::contradicts;
pub(crate) use choices::{Choices, LabelFigures};
pub use confusion::Confusion;

const CALIBRATION_BINS: usize = 10;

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
#[derive(Debug)]
pub(crate) enum Judged {
    Two { ranked: Ranked, threshold: f64 },
    Many(Choices),
}

impl Judged {
    /// There is at least one row, each has every label's probability, and only two labels have a
    /// threshold.
    pub(crate) fn new(rows: &[Vec<f64>], truth: &[usize], threshold: Option<f64>) -> Self {
        match threshold {
            Some(threshold) => Self::Two { ranked: Ranked::of_label(1, rows, truth), threshold },
            None => Self::Many(Choices::new(rows, truth)),
        }
    }

    pub(crate) fn figures(&self) -> Figures {
        match self {
            Self::Two { ranked, threshold } => ranked.figures(*threshold),
            Self::Many(choices) => choices.figures(),
        }
    }

    /// `stories` has a number for each row, which its repeats share.
    pub(crate) fn assess(&self, labels: &[String], stories: &[usize]) -> Assessment {
        match self {
            Self::Two { ranked, threshold } => Assessment::of(ranked, *threshold, stories),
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

/// One of the equally wide ranges of probability, each closed at its upper end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bin {
    pub(crate) rows: u64,
    pub(crate) positives: u64,
    pub(crate) probability_sum: f64,
}

/// The chance that a row that is `true` scores above one that is not, a tie counting half. It is
/// `None` unless there are rows of both kinds.
pub fn auc(scores: &[f64], truth: &[bool]) -> Option<f64> {
    Ranked::new(scores, truth).auc()
}

/// Labelled rows by ascending score. They are sorted once, and every figure then takes one pass.
#[derive(Clone, Debug)]
pub(crate) struct Ranked(Vec<Row>);

#[derive(Clone, Copy, Debug)]
struct Row {
    score: f64,
    is_positive: bool,
    /// How often the row counts: once, except in a bootstrap resample.
    copies: u32,
    /// Its place before sorting.
    source: usize,
}

impl Ranked {
    pub(crate) fn new(scores: &[f64], truth: &[bool]) -> Self {
        let row = |(source, (&score, &is_positive))| Row { score, is_positive, copies: 1, source };
        let mut rows: Vec<_> = scores.iter().zip(truth).enumerate().map(row).collect();
        rows.sort_by(|a, b| a.score.total_cmp(&b.score).then(a.is_positive.cmp(&b.is_positive)));
        Self(rows)
    }

    /// One label against the rest, by its probability.
    fn of_label(label: usize, rows: &[Vec<f64>], truth: &[usize]) -> Self {
        Self::new(&rows.iter().map(|row| row[label]).collect::<Vec<_>>(), &having(label, truth))
    }

    /// The negatives and the positives at each distinct score, ascending.
    fn ties(&self) -> impl DoubleEndedIterator<Item = [u64; 2]> {
        self.0.chunk_by(|a, b| a.score == b.score).map(|tied| {
            let mut counts = [0; 2];
            tied.iter()
                .for_each(|row| counts[usize::from(row.is_positive)] += u64::from(row.copies));
            counts
        })
    }

    /// AUC = P(a positive scores above a negative) + P(they tie) / 2.
    pub(crate) fn auc(&self) -> Option<f64> {
        let (mut negatives, mut positives, mut doubled_wins) = (0, 0, 0);
        for [tied_negatives, tied_positives] in self.ties() {
            doubled_wins += tied_positives * (2 * negatives + tied_negatives);
            negatives += tied_negatives;
            positives += tied_positives;
        }
        ratio(doubled_wins, 2 * positives * negatives)
    }

    /// (false positive rate, true positive rate) from (0, 0) to (1, 1). It needs both labels.
    pub(crate) fn roc_curve(&self) -> Vec<(f64, f64)> {
        let mut flagged = (0.0, 0.0);
        let mut curve = vec![flagged];
        for [negatives, positives] in self.ties().rev() {
            flagged = (flagged.0 + negatives as f64, flagged.1 + positives as f64);
            curve.push(flagged);
        }
        curve.iter().map(|point| (point.0 / flagged.0, point.1 / flagged.1)).collect()
    }

    /// The highest true positive rate of any threshold that flags at most this percentage of the
    /// negatives.
    fn detection(&self, percent: u64, [negatives, positives]: [u64; 2]) -> Option<f64> {
        let flagged = self.ties().rev().scan([0; 2], |sums, tied| {
            *sums = [sums[0] + tied[0], sums[1] + tied[1]];
            Some(*sums)
        });
        let allowed = flagged.take_while(|[wrongly, _]| 100 * wrongly <= percent * negatives);
        ratio(allowed.last().map_or(0, |[_, caught]| caught), positives).filter(|_| negatives > 0)
    }

    /// ECE = the sum over bins of (its share of rows) * |share of positives - mean probability|.
    fn calibration_error(&self) -> Option<f64> {
        let bins = self.bins();
        let rows: u64 = bins.iter().map(|bin| bin.rows).sum();
        let gaps = bins.iter().map(|bin| (bin.positives as f64 - bin.probability_sum).abs());
        (rows > 0).then(|| gaps.sum::<f64>() / rows as f64)
    }

    /// The bins that hold any rows.
    pub(crate) fn bins(&self) -> Vec<Bin> {
        let mut bins = [Bin::default(); CALIBRATION_BINS];
        for row in &self.0 {
            let upper = (row.score * CALIBRATION_BINS as f64).ceil() as usize;
            let bin = &mut bins[upper.clamp(1, CALIBRATION_BINS) - 1];
            bin.rows += u64::from(row.copies);
            bin.positives += u64::from(row.copies) * u64::from(row.is_positive);
            bin.probability_sum += f64::from(row.copies) * row.score;
        }
        bins.into_iter().filter(|bin| bin.rows > 0).collect()
    }

    pub(crate) fn confusion(&self, threshold: f64) -> TwoByTwo {
        let mut grid = [[0; 2]; 2];
        for row in &self.0 {
            let is_flagged = row.score >= threshold;
            grid[usize::from(row.is_positive)][usize::from(is_flagged)] += u64::from(row.copies);
        }
        TwoByTwo::from_grid(grid)
    }

    pub(crate) fn figures(&self, threshold: f64) -> Figures {
        self.figures_of(&self.confusion(threshold))
    }

    /// Macro-F1 is the mean of both labels' F1.
    fn figures_of(&self, confusion: &TwoByTwo) -> Figures {
        let [[tn, fp], [fn_, tp]] = confusion.grid();
        let rows = tn + fp + fn_ + tp;
        let f1 = |hits| confusion::f1(hits, fp + fn_);
        Figures {
            accuracy: ratio(tp + tn, rows),
            precision: ratio(tp, tp + fp),
            recall: ratio(tp, tp + fn_),
            f1: f1(tp),
            macro_f1: f1(tp).zip(f1(tn)).map(|(positive, negative)| positive.midpoint(negative)),
            auc: self.auc(),
            ece: self.calibration_error(),
            detection_at_1_percent: self.detection(1, [tn + fp, fn_ + tp]),
            detection_at_5_percent: self.detection(5, [tn + fp, fn_ + tp]),
        }
    }
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
