//! Results for people: tables for a terminal, plots, and a page that holds both.

mod canvas;
mod chart;
mod comparisons;
mod errors;
mod fold_plot;
mod page;
mod plots;
mod sheets;
mod tables;

use std::fmt;

use crate::ensemble::pretty_json;
use crate::error::Result;
use crate::evaluation::Evaluation;
use crate::training::Training;
pub use sheets::Sheet;

const MISTAKES_PRINTED: usize = 5;

impl Training {
    /// The names and contents of `metrics.json`, `provenance.json`, each plot as PNG and as SVG, and `report.html`.
    pub fn documents(&self) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let plots = plots::plots(&self.record)?;
        let page = page::page(self, &plots);
        let mut documents = vec![("metrics.json", pretty_json(&self.record).into_bytes())];
        documents.push((
            "provenance.json",
            self.provenance.json(&self.record.identity, &self.record.settings).into_bytes(),
        ));
        documents.extend(
            plots.into_iter().flat_map(|plot| plot.files.into_iter().zip([plot.png, plot.svg])),
        );
        documents.push(("report.html", page.into_bytes()));
        Ok(documents)
    }
}

impl fmt::Display for Training {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        tables::overview(self).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        comparisons::of_training(&self.record)
            .iter()
            .try_for_each(|table| write!(out, "\n{table}"))?;
        let folds = self.record.cross_validation.iter().filter(|it| !it.pooled.mistakes.is_empty());
        folds.into_iter().try_for_each(|folds| {
            write!(out, "\n{}", errors::mistakes_in_brief(&self.record, folds, MISTAKES_PRINTED))
        })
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
            None if self.rows.seen.is_by_probes => writeln!(
                out,
                "These scores do not say which rows the ensemble was fitted on, so none were left \
                 out; extract them again."
            )?,
            None => writeln!(
                out,
                "No split.csv names the rows that the ensemble was fitted on, so none were left out."
            )?,
        }
        if self.rows.seen.is_by_probes && self.rows.seen.fitted > Some(0) {
            writeln!(
                out,
                "The other rows may have the same sources, which would flatter it. `newsjury study` \
                 fits anew without each corpus."
            )?;
        }
        let mut tables = tables::of_verdicts("labelled", &self.test, &self.labels, &self.features);
        tables.extend(self.errors_by.iter().map(|it| errors::by_trait(it, &self.labels)));
        tables.iter().try_for_each(|table| write!(out, "\n{table}"))
    }
}
