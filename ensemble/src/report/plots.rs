//! What the ROC, reliability and loss plots show.

use plotters::chart::SeriesLabelPosition;
use plotters::style::RGBColor;

use super::chart::{Axis, BLUE, Chart, GREY, Mark, Point, Series, VERMILION};
use super::tables::{number, range};
use crate::error::Result;
use crate::learned::History;
use crate::training::{HeldOut, Record};

/// Points of a curve that are closer than this, in rates, fall on the same pixel.
const FINEST_STEP: f64 = 0.0005;

pub(crate) struct Plot {
    pub(crate) file: &'static str,
    pub(super) title: String,
    pub(crate) png: Vec<u8>,
}

/// Without test rows there is only the loss to show.
pub(crate) fn plots(record: &Record) -> Result<Vec<Plot>> {
    let mut charts = Vec::new();
    if let Some(held_out) = &record.held_out {
        charts.push(("roc_curve.png", roc(held_out, record.threshold)));
        charts.push(("reliability.png", reliability(held_out, &record.labels[1])));
    }
    charts.push(("loss_vs_epoch.png", loss(&record.history)));
    let draw = |(file, chart): (_, Chart)| Ok(Plot { file, png: chart.png()?, title: chart.title });
    charts.into_iter().map(draw).collect()
}

fn roc(held_out: &HeldOut, threshold: f64) -> Chart {
    let test = &held_out.test;
    let mut curve = held_out.ranked.roc_curve();
    curve.dedup_by(|next, kept| (next.0 - kept.0) + (next.1 - kept.1) < FINEST_STEP);
    let [false_rate, true_rate] =
        test.confusion.grid().map(|[passed, flagged]| flagged as f64 / (passed + flagged) as f64);
    let auc = format!("AUC {} ({})", number(test.figures.auc), range(test.intervals.auc, 3));
    let threshold = format!("Threshold {threshold:.3}");
    Chart {
        title: format!("ROC curve on {} test rows", test.rows),
        x: rate_axis("False positive rate"),
        y: rate_axis("True positive rate"),
        legend: SeriesLabelPosition::LowerRight,
        series: vec![
            diagonal("Chance"),
            series(auc, Mark::Line, BLUE, curve),
            series(threshold, Mark::Dots, VERMILION, vec![(false_rate, true_rate)]),
        ],
    }
}

fn reliability(held_out: &HeldOut, positive: &str) -> Chart {
    let mut all = vec![diagonal("Perfect calibration")];
    let mut points = Vec::new();
    for bin in held_out.ranked.bins() {
        let rows = bin.rows as f64;
        let (x, share) = (bin.probability_sum / rows, bin.positives as f64 / rows);
        all.push(series("", Mark::ThinLine, BLUE, wilson(share, rows).map(|y| (x, y)).to_vec()));
        points.push((x, share));
    }
    all.push(series("Bin, with 95% interval", Mark::Dots, BLUE, points));
    let test = &held_out.test;
    Chart {
        title: format!("Reliability on {} test rows: ECE {}", test.rows, number(test.figures.ece)),
        x: rate_axis(&format!("Mean probability of {positive}")),
        y: rate_axis(&format!("Share labelled {positive}")),
        legend: SeriesLabelPosition::UpperLeft,
        series: all,
    }
}

/// Wilson's 95% interval for a share p of n rows, which stays wide for a bin of few rows:
/// (p + z²/2n ± z sqrt(p(1 - p)/n + z²/4n²)) / (1 + z²/n).
fn wilson(share: f64, rows: f64) -> [f64; 2] {
    let pull = 1.96f64.powi(2) / rows;
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|reach| (share + pull / 2.0 + reach) / (1.0 + pull))
}

fn loss(history: &History) -> Chart {
    let History { best_epoch, training_loss, validation_loss } = history;
    let curve = |losses: &[f64]| (1..).map(f64::from).zip(losses.iter().copied()).collect();
    let losses = || training_loss.iter().chain(validation_loss).copied();
    let (lowest, highest) = (losses().fold(f64::MAX, f64::min), losses().fold(0.0, f64::max));
    // The room above the curves is for the legend.
    let span = (highest - lowest).max(0.01);
    let range = (lowest - 0.08 * span).max(-0.02 * span)..highest + 0.3 * span;
    let best = (*best_epoch as f64, validation_loss[best_epoch - 1]);
    let epochs = validation_loss.len() as f64;
    Chart {
        title: "Training and validation loss".to_owned(),
        x: Axis { name: "Epoch".to_owned(), range: 0.0..1.02 * epochs, is_count: true },
        legend: SeriesLabelPosition::UpperRight,
        series: vec![
            series("", Mark::Dashes, GREY, vec![(best.0, range.start), best]),
            series("Training", Mark::ThinLine, BLUE, curve(training_loss)),
            series("Validation", Mark::Line, VERMILION, curve(validation_loss)),
            series(format!("Best epoch: {best_epoch}"), Mark::Dots, RGBColor(0, 0, 0), vec![best]),
        ],
        y: Axis { name: "Binary cross-entropy".to_owned(), range, is_count: false },
    }
}

/// The margin keeps a curve that runs along 0 or 1 clear of the frame.
fn rate_axis(name: &str) -> Axis {
    Axis { name: name.to_owned(), range: -0.02..1.02, is_count: false }
}

fn diagonal(name: &str) -> Series {
    series(name, Mark::Dashes, GREY, vec![(0.0, 0.0), (1.0, 1.0)])
}

fn series(name: impl Into<String>, mark: Mark, colour: RGBColor, points: Vec<Point>) -> Series {
    Series { name: name.into(), mark, colour, points }
}
