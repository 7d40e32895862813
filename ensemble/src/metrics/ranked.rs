//! The figures of one label against the rest.

use super::{Figures, TwoByTwo, confusion, ratio};
use crate::stats::having;

const CALIBRATION_BINS: usize = 10;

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
pub(crate) struct Ranked(pub(super) Vec<Row>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) score: f64,
    pub(super) is_positive: bool,
    /// Whether its verdict is the positive label.
    is_flagged: bool,
    /// How often the row counts: once, except in a bootstrap resample.
    pub(super) copies: u32,
    /// Its place before sorting.
    pub(super) source: usize,
}

impl Ranked {
    pub(crate) fn new(scores: &[f64], truth: &[bool]) -> Self {
        let row = |(source, (&score, &is_positive))| Row {
            score,
            is_positive,
            is_flagged: false,
            copies: 1,
            source,
        };
        let mut rows: Vec<_> = scores.iter().zip(truth).enumerate().map(row).collect();
        rows.sort_by(|a, b| a.score.total_cmp(&b.score).then(a.is_positive.cmp(&b.is_positive)));
        Self(rows)
    }

    /// Gives the rows their verdicts. Until then none is flagged.
    pub(super) fn flag(mut self, is_flagged: impl Fn(&Row) -> bool) -> Self {
        self.0.iter_mut().for_each(|row| row.is_flagged = is_flagged(row));
        self
    }

    /// Makes each row count this many times.
    pub(super) fn resample(&mut self, copies: &[u32]) {
        self.0.iter_mut().for_each(|row| row.copies = copies[row.source]);
    }

    /// One label against the rest, by its probability.
    pub(super) fn of_label(label: usize, rows: &[Vec<f64>], truth: &[usize]) -> Self {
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
    pub(super) fn detection(&self, percent: u64, [negatives, positives]: [u64; 2]) -> Option<f64> {
        let flagged = self.ties().rev().scan([0; 2], |sums, tied| {
            *sums = [sums[0] + tied[0], sums[1] + tied[1]];
            Some(*sums)
        });
        let allowed = flagged.take_while(|[wrongly, _]| 100 * wrongly <= percent * negatives);
        ratio(allowed.last().map_or(0, |[_, caught]| caught), positives).filter(|_| negatives > 0)
    }

    /// ECE = the sum over bins of (its share of rows) * |share of positives - mean probability|.
    pub(super) fn calibration_error(&self) -> Option<f64> {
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

    pub(crate) fn confusion(&self) -> TwoByTwo {
        let mut grid = [[0; 2]; 2];
        for row in &self.0 {
            grid[usize::from(row.is_positive)][usize::from(row.is_flagged)] +=
                u64::from(row.copies);
        }
        TwoByTwo::from_grid(grid)
    }

    /// The negative rows and the positive ones.
    pub(super) fn sizes(&self) -> [u64; 2] {
        self.confusion().grid().map(|[passed, flagged]| passed + flagged)
    }

    pub(crate) fn figures(&self) -> Figures {
        let sizes = self.sizes();
        Figures {
            ece: self.calibration_error(),
            detection_at_1_percent: self.detection(1, sizes),
            detection_at_5_percent: self.detection(5, sizes),
            ..self.main_figures()
        }
    }

    /// The AUC, and those of the verdicts. Macro-F1 is the mean of both labels' F1.
    pub(super) fn main_figures(&self) -> Figures {
        let [[tn, fp], [fn_, tp]] = self.confusion().grid();
        let f1 = |hits| confusion::f1(hits, fp + fn_);
        Figures {
            accuracy: ratio(tp + tn, tn + fp + fn_ + tp),
            precision: ratio(tp, tp + fp),
            recall: ratio(tp, tp + fn_),
            f1: f1(tp),
            macro_f1: f1(tp).zip(f1(tn)).map(|(positive, negative)| positive.midpoint(negative)),
            auc: self.auc(),
            ..Figures::default()
        }
    }
}
