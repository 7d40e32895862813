//! The figures as tables, which the terminal and the page both show.

use std::fmt;

use crate::evaluation::FeatureFigures;
use crate::metrics::{Assessment, Breakdown, Interval, LabelFigures, TwoByTwo, shown_figures};
use crate::training::{Record, Training};

pub(super) struct Table {
    pub(super) title: String,
    /// The first is the header. The first cell of each names it.
    pub(super) rows: Vec<Vec<String>>,
    /// Lines to read under it.
    pub(super) notes: Vec<String>,
}

impl Table {
    pub(super) fn new(
        title: impl Into<String>,
        header: &[impl AsRef<str>],
        body: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(|cell| cell.as_ref().to_owned()).collect();
        let rows = [header].into_iter().chain(body).collect();
        Self { title: title.into(), rows, notes: Vec::new() }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.title)?;
        let length = |cell: &String| cell.chars().count();
        let width = |column: usize| self.rows.iter().map(|row| length(&row[column])).max();
        for row in &self.rows {
            for (column, cell) in row.iter().enumerate() {
                let padding = " ".repeat(width(column).unwrap_or_default() - length(cell));
                match column {
                    0 => write!(out, "  {cell}{padding}")?,
                    _ => write!(out, "  {padding}{cell}")?,
                }
            }
            writeln!(out)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "  {note}"))
    }
}

pub(super) fn overview(training: &Training) -> Vec<String> {
    let Record { rows, history, labels, threshold, cross_validation, probes, .. } =
        &training.record;
    let mut lines = vec![format!("Features: {}.", training.ensemble().features().join(", "))];
    match cross_validation.as_ref().filter(|_| rows.test == 0) {
        Some(tested) => lines.extend([
            format!(
                "Rows: {} tested in {} folds, each by an ensemble and a threshold from the other rows.",
                tested.pooled.test.rows,
                tested.folds.len()
            ),
            format!(
                "The saved ensemble is fitted on {} rows. {}",
                rows.training + rows.validation,
                threshold_line(labels, *threshold)
            ),
        ]),
        None => lines.extend([
            format!(
                "Rows: {} training, {} validation, {} test.",
                rows.training, rows.validation, rows.test
            ),
            match (history.best_epoch, history.validation_loss.len()) {
                (0, epochs) => {
                    format!("Kept the linear start: none of {epochs} epochs clearly beat it.")
                }
                (best, epochs) => format!("Kept epoch {best} of {epochs}."),
            },
            threshold_line(labels, *threshold),
        ]),
    }
    lines.extend(probes.iter().flat_map(|probes| probes.sentences()));
    if training.record.tested().next().is_none() {
        lines.push("With no test rows there are no test figures.".to_owned());
    }
    lines
}

pub(super) fn threshold_line(labels: &[String], threshold: Option<f64>) -> String {
    match threshold {
        Some(from) => format!("Threshold: {} from a probability of {from:.3}.", labels[1]),
        None => format!("Verdict: the likeliest of {} labels.", labels.len()),
    }
}

/// `kind` says which rows these are.
pub(super) fn of_verdicts(
    kind: &str,
    test: &Assessment,
    labels: &[String],
    features: &[FeatureFigures],
) -> Vec<Table> {
    let (values, intervals) = (test.figures.list(), test.intervals.list());
    let figures = shown_figures(labels.len()).into_iter().map(|(figure, name)| {
        vec![name.to_owned(), number(values[figure]), range(intervals[figure], 3)]
    });
    let title = format!("Figures on {} {kind} rows", test.rows);
    let mut tables = vec![Table::new(title, &["figure", "value", "95% interval"], figures)];
    match &test.breakdown {
        Breakdown::Two { confusion, confusion_intervals } => {
            tables.push(two_by_two(confusion, confusion_intervals, labels));
        }
        Breakdown::Many { confusion, per_label } => {
            tables.extend([by_label(per_label), grid(confusion, labels)]);
        }
    }
    tables.extend((!features.is_empty()).then(|| by_feature(features)));
    tables
}

fn by_label(labels: &[LabelFigures]) -> Table {
    let rows = labels.iter().map(|of| {
        let figures = [of.precision, of.recall, of.f1, of.auc].map(number);
        [of.label.clone(), of.rows.to_string()].into_iter().chain(figures).collect()
    });
    Table::new("Each label", &["label", "rows", "precision", "recall", "F1", "AUC"], rows)
}

/// Verdicts go by their label's number, so that many labels still fit across.
fn grid(counts: &[Vec<u64>], labels: &[String]) -> Table {
    let numbers: Vec<_> = (1..=labels.len()).map(|number| number.to_string()).collect();
    let header: Vec<_> = ["label"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
    let rows = numbers.iter().zip(labels).zip(counts).map(|((number, label), counts)| {
        [format!("{number}. {label}")]
            .into_iter()
            .chain(counts.iter().map(u64::to_string))
            .collect()
    });
    Table::new("Confusion matrix (verdicts across)", &header, rows)
}

fn two_by_two(counts: &TwoByTwo, intervals: &TwoByTwo<Interval>, labels: &[String]) -> Table {
    let (counts, intervals) = (counts.grid(), intervals.grid());
    let row = |label: usize| {
        let cell = |v: usize| format!("{} ({})", counts[label][v], range(intervals[label][v], 0));
        vec![labels[label].clone(), cell(0), cell(1)]
    };
    let [negative, positive] = [0, 1].map(|verdict| format!("judged {}", labels[verdict]));
    Table::new("Confusion matrix (95% interval)", &["label", &negative, &positive], (0..2).map(row))
}

fn by_feature(features: &[FeatureFigures]) -> Table {
    let mut header = vec!["feature"];
    header.extend(features.iter().find_map(|feature| feature.label.as_ref()).map(|_| "for label"));
    header.push("AUC alone");
    header.extend(features.iter().find_map(|feature| feature.contribution).map(|_| "contribution"));
    let rows = features.iter().map(|feature| {
        let contribution = feature.contribution.map(|value| number(Some(value)));
        let names = [feature.name.clone()].into_iter().chain(feature.label.clone());
        names.chain([number(feature.auc)]).chain(contribution).collect()
    });
    Table::new("Each feature", &header, rows)
}

pub(super) fn number(value: Option<f64>) -> String {
    value.map_or("undefined".to_owned(), |value| format!("{value:.3}"))
}

pub(super) fn range(interval: Interval, decimals: usize) -> String {
    interval.map_or(number(None), |[low, high]| format!("{low:.decimals$} to {high:.decimals$}"))
}
