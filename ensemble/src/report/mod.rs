//! Results for people: tables for a terminal, plots, and a page that holds both.

mod canvas;
mod chart;
mod page;
mod plots;
mod tables;

use std::fmt;

use crate::ensemble::pretty_json;
use crate::error::Result;
use crate::evaluation::Evaluation;
use crate::training::Training;

impl Training {
    /// The names and contents of `metrics.json`, the plots and `report.html`.
    pub fn documents(&self) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let plots = plots::plots(&self.record)?;
        let page = page::page(self, &plots);
        let mut documents = vec![("metrics.json", pretty_json(&self.record).into_bytes())];
        documents.extend(plots.into_iter().map(|plot| (plot.file, plot.png)));
        documents.push(("report.html", page.into_bytes()));
        Ok(documents)
    }
}

impl fmt::Display for Training {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        tables::overview(self).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        tables::of_training(&self.record).iter().try_for_each(|table| write!(out, "\n{table}"))
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", tables::threshold_line(&self.labels, self.threshold))?;
        match self.rows.seen.fitted.zip(self.rows.seen.near_repeats) {
            Some((0, 0)) => {}
            Some((fitted, near)) => writeln!(
                out,
                "Left out: {fitted} rows that the ensemble was fitted on, and {near} near-repeats \
                 of such rows."
            )?,
            None => writeln!(
                out,
                "No split.csv names the rows that the ensemble was fitted on, so none were left out."
            )?,
        }
        let tables = tables::of_verdicts("labelled", &self.test, &self.labels, &self.features);
        tables.iter().try_for_each(|table| write!(out, "\n{table}"))
    }
}
