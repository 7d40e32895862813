//! Score intervals: the values from which a figure is at most 1.96 of their standard errors away.
//!
//! Resampling shows only what the rows hold, so it finds no doubt about one positive row, or about
//! rows that are all right. These intervals do, and each holds its figure. See Wilson, 1927, and
//! Newcombe, "Confidence intervals for an effect size measure based on the Mann-Whitney statistic",
//! 2006.

use super::{Bin, Choices, Figures, Interval, Ranked, ratio};
use crate::stats::mean;

const Z: f64 = 1.96;
const BISECTIONS: usize = 50;

/// The number of stories for each row: repeats of a story count as one row between them.
#[derive(Clone, Copy)]
pub(super) struct Evidence(pub(super) f64);

impl Evidence {
    pub(super) fn of_two(self, ranked: &Ranked) -> Figures<Interval> {
        let ([[tn, fp], [fn_, tp]], found) = (ranked.confusion().grid(), ranked.figures());
        let each_f1 = [tp, tn].map(|hits| self.f1(hits, fp + fn_));
        let each_f1: Option<Vec<_>> = each_f1.into_iter().collect();
        Figures {
            accuracy: self.share(found.accuracy, tn + fp + fn_ + tp),
            precision: self.share(found.precision, tp + fp),
            recall: self.share(found.recall, tp + fn_),
            f1: self.f1(tp, fp + fn_).map(|(_, interval)| interval),
            macro_f1: each_f1.and_then(|parts| of_mean(&parts)),
            auc: self.auc(ranked).map(|(_, interval)| interval),
            ece: self.calibration_error(ranked),
            detection_at_1_percent: self.share(found.detection_at_1_percent, tp + fn_),
            detection_at_5_percent: self.share(found.detection_at_5_percent, tp + fn_),
        }
    }

    pub(super) fn of_choices(self, choices: &Choices) -> Figures<Interval> {
        let confusion = choices.confusion();
        let (mut precision, mut recall, mut f1) = (Vec::new(), Vec::new(), Vec::new());
        for label in 0..choices.by_label.len() {
            let [hits, rows, chosen] = confusion.counts(label);
            let Some(part) = self.f1(hits, rows + chosen - 2 * hits) else { continue };
            // An undefined part counts as 0 in the figure, and could be anything.
            let of = |whole| {
                let share = ratio(hits, whole);
                share.zip(self.share(share, whole)).unwrap_or((0.0, [0.0, 1.0]))
            };
            precision.push(of(chosen));
            recall.push(of(rows));
            f1.push(part);
        }
        let aucs: Vec<_> = choices.by_label.iter().filter_map(|ranked| self.auc(ranked)).collect();
        Figures {
            accuracy: self.share(choices.figures().accuracy, choices.top.0.len() as u64),
            precision: of_mean(&precision),
            recall: of_mean(&recall),
            f1: of_mean(&f1),
            macro_f1: of_mean(&f1),
            auc: of_mean(&aucs),
            ece: self.calibration_error(&choices.top),
            ..Figures::default()
        }
    }

    /// A share p of n rows has the variance p (1 - p) / n.
    pub(super) fn share(self, share: Option<f64>, rows: u64) -> Interval {
        Some(around(share?, |p| p * (1.0 - p) / self.count(rows)))
    }

    fn count(self, rows: u64) -> f64 {
        (rows as f64 * self.0).max(1.0)
    }

    /// F1 = 2 J / (1 + J), where J is the share of hits among hits and misses.
    fn f1(self, hits: u64, misses: u64) -> Option<(f64, [f64; 2])> {
        let (share, f1) = (ratio(hits, hits + misses), |j: f64| 2.0 * j / (1.0 + j));
        Some((f1(share?), self.share(share, hits + misses)?.map(f1)))
    }

    /// For n and m rows of the labels, with N their mean, an AUC a has the variance
    /// a (1 - a) (1 + (N - 1) ((1 - a) / (2 - a) + a / (1 + a))) / (n m).
    fn auc(self, ranked: &Ranked) -> Option<(f64, [f64; 2])> {
        let auc = ranked.auc()?;
        let [n, m] = ranked.sizes().map(|rows| self.count(rows));
        let shape = |a: f64| 1.0 + (n.midpoint(m) - 1.0) * ((1.0 - a) / (2.0 - a) + a / (1.0 + a));
        Some((auc, around(auc, |a| a * (1.0 - a) * shape(a) / (n * m))))
    }

    /// Noise of deviation s in each bin's weighted gap adds up, whatever its sign: to 0.8 Σs on
    /// average, with a deviation of 0.6 √Σs². So the true ECE may lie far below the one found.
    fn calibration_error(self, ranked: &Ranked) -> Interval {
        let (found, rows) = (ranked.calibration_error()?, ranked.0.len() as f64);
        let noise = ranked.bins().into_iter().filter_map(|bin| {
            let [low, high] = self.share(ratio(bin.positives, bin.rows), bin.rows)?;
            Some(bin.rows as f64 / rows * (high - low) / (2.0 * Z))
        });
        let noise: Vec<_> = noise.collect();
        let joint = length(noise.iter().copied());
        let excess = 0.8 * noise.iter().sum::<f64>() + Z * 0.6 * joint;
        Some([(found - excess).max(0.0), (found + Z * joint).min(1.0)])
    }
}

impl Bin {
    /// Of its share of positives. It stays wide for a bin of few rows.
    pub(crate) fn interval(&self) -> Interval {
        Evidence(1.0).share(ratio(self.positives, self.rows), self.rows)
    }
}

fn around(found: f64, variance: impl Fn(f64) -> f64) -> [f64; 2] {
    [0.0, 1.0].map(|mut outside: f64| {
        let mut inside = found;
        for _ in 0..BISECTIONS {
            let middle = inside.midpoint(outside);
            let is_inside = (middle - found).powi(2) <= Z * Z * variance(middle);
            *(if is_inside { &mut inside } else { &mut outside }) = middle;
        }
        inside
    })
}

/// Of the mean of several figures, each given with its interval: their margins add in squares.
fn of_mean(parts: &[(f64, [f64; 2])]) -> Interval {
    let centre = mean(&parts.iter().map(|part| part.0).collect::<Vec<_>>());
    let margin = |end: usize| length(parts.iter().map(|(found, ends)| ends[end] - found));
    let [below, above] = [0, 1].map(|end| margin(end) / parts.len() as f64);
    (!parts.is_empty()).then(|| [(centre - below).max(0.0), (centre + above).min(1.0)])
}

fn length(sides: impl Iterator<Item = f64>) -> f64 {
    sides.fold(0.0, f64::hypot)
}
