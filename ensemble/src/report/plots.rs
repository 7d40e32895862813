//! What the ROC, reliability and loss plots show.

use plotters::chart::SeriesLabelPosition;
use plotters::style::RGBColor;

use super::chart::{
    Axis, BLUE, Chart, GREY, Mark, PALE, PALETTE, Point, Series, Ticks, VERMILION, series,
};
use super::fold_plot;
use super::tables::{number, range};
use crate::error::Result;
use crate::learned::History;
use crate::metrics::{Assessment, Choices, Judged, Ranked};
use crate::training::{Record, Tested};

/// Points of a curve that are closer than this, in rates, fall on the same pixel.
const FINEST_STEP: f64 = 0.0005;
/// A longer name would push the legend over the curves.
const LEGEND_CHARS: usize = 22;

pub(super) struct Plot {
    /// For the PNG and the SVG.
    pub(super) files: [&'static str; 2],
    pub(super) title: String,
    pub(super) png: Vec<u8>,
    pub(super) svg: Vec<u8>,
}

/// The curves are of the test rows, or else of the folds. With neither there is only the loss to show.
pub(super) fn plots(record: &Record) -> Result<Vec<Plot>> {
    let mut charts =
        Vec::from_iter(fold_plot::chart(record).map(|it| (["folds.png", "folds.svg"], it)));
    let labels = &record.labels;
    if let Some((kind, Tested { test, predictions, .. })) = record.tested().next() {
        let rows = format!("{} {kind} rows", test.rows);
        let (curves, calibration) = match &predictions.judged(&predictions.ours, &predictions.all())
        {
            Judged::Two(ranked) => {
                let axes =
                    ["Mean probability of", "Share labelled"].map(|s| format!("{s} {}", labels[1]));
                let threshold = record.threshold.filter(|_| record.held_out.is_some());
                (roc(test, &rows, ranked, threshold), reliability(test, &rows, ranked, axes))
            }
            Judged::Many(choices) => {
                let axes = ["Mean probability of the verdict", "Share of verdicts that are right"];
                // The lowest bins hold a row or two, which may well be right.
                let legend = SeriesLabelPosition::LowerRight;
                let chart = reliability(test, &rows, &choices.top, axes.map(Into::into));
                (roc_by_label(test, &rows, choices, labels), Chart { legend, ..chart })
            }
        };
        charts.push((["roc_curve.png", "roc_curve.svg"], curves));
        charts.push((["reliability.png", "reliability.svg"], calibration));
    }
    charts.push((["loss_vs_epoch.png", "loss_vs_epoch.svg"], loss(&record.history)));
    let draw = |(files, chart): (_, Chart)| {
        Ok(Plot { files, png: chart.png()?, svg: chart.svg()?, title: chart.title })
    };
    charts.into_iter().map(draw).collect()
}

/// Folds have no one `threshold`.
fn roc(test: &Assessment, rows: &str, ranked: &Ranked, threshold: Option<f64>) -> Chart {
    let [false_rate, true_rate] = ranked
        .confusion()
        .grid()
        .map(|[passed, flagged]| flagged as f64 / (passed + flagged) as f64);
    let auc = format!("AUC {} ({})", number(test.figures.auc), range(test.intervals.auc, 3));
    let threshold =
        threshold.map_or("The folds' verdicts".into(), |it| format!("Threshold {it:.3}"));
    let mut all = vec![diagonal("Chance")];
    if test.figures.auc.is_some() {
        all.push(series(auc, Mark::Line, BLUE, curve(ranked)));
        all.push(series(threshold, Mark::Dots, VERMILION, vec![(false_rate, true_rate)]));
    }
    roc_chart(format!("ROC curve on {rows}"), all)
}

/// Each label against the rest. Where there are more labels than colours, the weakest get them.
fn roc_by_label(test: &Assessment, rows: &str, choices: &Choices, labels: &[String]) -> Chart {
    let named =
        choices.by_label.iter().zip(labels).map(|(ranked, name)| (ranked.auc(), ranked, name));
    let mut named: Vec<_> = named.filter(|label| label.0.is_some()).collect();
    named.sort_by(|a, b| a.0.unwrap_or_default().total_cmp(&b.0.unwrap_or_default()));
    let others = named.split_off(named.len().min(PALETTE.len()));
    let mut all = vec![diagonal("")];
    for (place, (_, ranked, _)) in others.iter().enumerate() {
        let name = (place == 0).then(|| format!("{} more, with higher AUC", others.len()));
        all.push(series(name.unwrap_or_default(), Mark::ThinLine, PALE, curve(ranked)));
    }
    for ((auc, ranked, name), colour) in named.into_iter().zip(PALETTE).rev() {
        let name = format!("{name:.LEGEND_CHARS$}: {}", number(auc));
        all.push(series(name, Mark::Line, colour, curve(ranked)));
    }
    roc_chart(format!("ROC on {rows}: macro AUC {}", number(test.figures.auc)), all)
}

fn roc_chart(title: String, series: Vec<Series>) -> Chart {
    let (x, y) = (rate_axis("False positive rate"), rate_axis("True positive rate"));
    Chart { title, x, y, legend: SeriesLabelPosition::LowerRight, series }
}

fn curve(ranked: &Ranked) -> Vec<Point> {
    let mut curve = ranked.roc_curve();
    curve.dedup_by(|next, kept| (next.0 - kept.0) + (next.1 - kept.1) < FINEST_STEP);
    curve
}

fn reliability(test: &Assessment, rows: &str, ranked: &Ranked, [x, y]: [String; 2]) -> Chart {
    let mut all = vec![diagonal("Perfect calibration")];
    let mut points = Vec::new();
    for bin in ranked.bins() {
        let rows = bin.rows as f64;
        let (x, share) = (bin.probability_sum / rows, bin.positives as f64 / rows);
        let ends = bin.interval().into_iter().flatten().map(|y| (x, y)).collect();
        all.push(series("", Mark::ThinLine, BLUE, ends));
        points.push((x, share));
    }
    all.push(series("Bin, with 95% interval", Mark::Dots, BLUE, points));
    Chart {
        title: format!("Reliability on {rows}: ECE {}", number(test.figures.ece)),
        x: rate_axis(&x),
        y: rate_axis(&y),
        legend: SeriesLabelPosition::UpperLeft,
        series: all,
    }
}

fn loss(history: &History) -> Chart {
    let History { best_epoch, starting_loss, training_loss, validation_loss } = history;
    let curve =
        |losses: &[f64]| -> Vec<_> { (1..).map(f64::from).zip(losses.iter().copied()).collect() };
    let losses = || training_loss.iter().chain(validation_loss).chain(starting_loss).copied();
    let (lowest, highest) = (losses().fold(f64::MAX, f64::min), losses().fold(0.0, f64::max));
    // The room above the curves is for the legend.
    let span = (highest - lowest).max(0.01);
    let range = (lowest - 0.08 * span).max(-0.02 * span)..highest + 0.3 * span;
    let start = starting_loss.map(|loss| (0.0, loss));
    let validation = start.into_iter().chain(curve(validation_loss)).collect::<Vec<_>>();
    let best = validation[best_epoch - usize::from(start.is_none())];
    let (kept, loss) = match start {
        Some(_) => ("Kept epoch", "Cross-entropy"),
        None => ("Best epoch", "Binary cross-entropy"),
    };
    let epochs = validation_loss.len() as f64;
    Chart {
        title: "Training and validation loss".to_owned(),
        x: Axis { name: "Epoch".to_owned(), range: 0.0..1.02 * epochs, ticks: Ticks::Counts },
        legend: SeriesLabelPosition::UpperRight,
        series: vec![
            series("", Mark::Dashes, GREY, vec![(best.0, range.start), best]),
            series("Training", Mark::ThinLine, BLUE, curve(training_loss)),
            series("Validation", Mark::Line, VERMILION, validation),
            series(format!("{kept}: {best_epoch}"), Mark::Dots, RGBColor(0, 0, 0), vec![best]),
        ],
        y: Axis { name: loss.to_owned(), range, ticks: Ticks::Numbers },
    }
}

/// The margin keeps a curve that runs along 0 or 1 clear of the frame.
fn rate_axis(name: &str) -> Axis {
    Axis { name: name.to_owned(), range: -0.02..1.02, ticks: Ticks::Numbers }
}

fn diagonal(name: &str) -> Series {
    series(name, Mark::Dashes, GREY, vec![(0.0, 0.0), (1.0, 1.0)])
}
