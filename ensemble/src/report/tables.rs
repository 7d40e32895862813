//! The figures as tables, which the terminal and the page both show.

use std::fmt;

use crate::evaluation::FeatureFigures;
use crate::metrics::{Assessment, FIGURE_NAMES, Figures, Interval};
use crate::training::{CrossValidation, METHOD_NAMES, Methods, Record, Training};

pub(super) struct Table {
    pub(super) title: String,
    /// The first is the header. The first cell of each names it.
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn new(
        title: impl Into<String>,
        header: &[&str],
        body: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(|&cell| cell.to_owned()).collect();
        Self { title: title.into(), rows: [header].into_iter().chain(body).collect() }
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
        Ok(())
    }
}

pub(super) fn overview(training: &Training) -> Vec<String> {
    let Record { rows, history, labels, threshold, .. } = &training.record;
    let mut lines = vec![
        format!("Features: {}.", training.ensemble().features().join(", ")),
        format!(
            "Rows: {} training, {} validation, {} test.",
            rows.training, rows.validation, rows.test
        ),
        format!("Kept epoch {} of {}.", history.best_epoch, history.validation_loss.len()),
        threshold_line(labels, *threshold),
    ];
    lines.extend(
        (rows.test == 0).then(|| "With no test rows there are no test figures.".to_owned()),
    );
    lines
}

pub(super) fn threshold_line(labels: &[String], threshold: f64) -> String {
    format!("Threshold: {} from a probability of {threshold:.3}.", labels[1])
}

pub(super) fn of_training(record: &Record) -> Vec<Table> {
    let mut tables = Vec::new();
    if let Some(held_out) = &record.held_out {
        tables.extend(of_verdicts("test", &held_out.test, &record.labels, &held_out.features));
        let comparison = &held_out.comparison;
        tables.push(by_method("Other methods on the same test rows", |method, figure| {
            number(comparison.list()[method].list()[figure])
        }));
    }
    if let Some(CrossValidation { mean, deviation, folds }) = &record.cross_validation {
        let title = format!("Cross-validation in {} folds: mean ± deviation", folds.len());
        tables.push(by_method(&title, |method, figure| {
            let cell = |of: &Methods<Figures>| number(of.list()[method].list()[figure]);
            format!("{} ± {}", cell(mean), cell(deviation))
        }));
    }
    tables
}

/// `kind` says which rows these are.
pub(super) fn of_verdicts(
    kind: &str,
    test: &Assessment,
    labels: &[String],
    features: &[FeatureFigures],
) -> [Table; 3] {
    let figures = FIGURE_NAMES.iter().zip(test.figures.list()).zip(test.intervals.list());
    let figures = figures
        .map(|((name, value), interval)| vec![name.to_string(), number(value), range(interval, 3)]);
    let title = format!("Figures on {} {kind} rows", test.rows);
    [
        Table::new(title, &["figure", "value", "95% interval"], figures),
        confusion(test, labels),
        by_feature(features),
    ]
}

fn confusion(test: &Assessment, labels: &[String]) -> Table {
    let (counts, intervals) = (test.confusion.grid(), test.confusion_intervals.grid());
    let row = |label: usize| {
        let cell = |v: usize| format!("{} ({})", counts[label][v], range(intervals[label][v], 0));
        vec![labels[label].clone(), cell(0), cell(1)]
    };
    let [negative, positive] = [0, 1].map(|verdict| format!("judged {}", labels[verdict]));
    Table::new("Confusion matrix (95% interval)", &["label", &negative, &positive], (0..2).map(row))
}

fn by_feature(features: &[FeatureFigures]) -> Table {
    let mut header = vec!["feature", "AUC alone"];
    header.extend(features.iter().find_map(|feature| feature.contribution).map(|_| "contribution"));
    let rows = features.iter().map(|feature| {
        let contribution = feature.contribution.map(|value| number(Some(value)));
        [feature.name.clone(), number(feature.auc)].into_iter().chain(contribution).collect()
    });
    Table::new("Each feature", &header, rows)
}

fn by_method(title: &str, cell: impl Fn(usize, usize) -> String) -> Table {
    let rows = FIGURE_NAMES.iter().enumerate().map(|(figure, name)| {
        let cells = (0..METHOD_NAMES.len()).map(|method| cell(method, figure));
        [name.to_string()].into_iter().chain(cells).collect()
    });
    Table::new(title, &[&["figure"], &METHOD_NAMES[..]].concat(), rows)
}

pub(super) fn number(value: Option<f64>) -> String {
    value.map_or("undefined".to_owned(), |value| format!("{value:.3}"))
}

pub(super) fn range(interval: Interval, decimals: usize) -> String {
    interval.map_or(number(None), |[low, high]| format!("{low:.decimals$} to {high:.decimals$}"))
}
