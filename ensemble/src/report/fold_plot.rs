//! The plot of each group that was left out: the ensemble's AUC, beside the baselines that read no agent.

use newsjury_text::first_characters;
use plotters::chart::SeriesLabelPosition;

use super::chart::{Axis, BLUE, Chart, GREY, Mark, Ticks, VERMILION, series};
use super::comparisons::main_methods;
use crate::predictions::Method;
use crate::training::{Fold, Record};

/// More would not leave a line of text for each.
const MOST_FOLDS: usize = 18;
const NAME_CHARS: usize = 22;

pub(super) fn chart(record: &Record) -> Option<Chart> {
    let all = record.cross_validation.as_ref().filter(|_| record.settings.leave_one_out)?;
    let folds: Vec<_> =
        all.folds.iter().rev().filter(|it| auc(it, &Method::Network).is_some()).collect();
    if !(1..=MOST_FOLDS).contains(&folds.len()) {
        return None;
    }
    let placed = || (0..).map(f64::from).zip(&folds);
    let intervals =
        placed().filter_map(|(y, fold)| Some(fold.auc_interval?.map(|x| (x, y)).to_vec()));
    let mut lines: Vec<_> = intervals.map(|ends| series("", Mark::ThinLine, BLUE, ends)).collect();
    let shown = main_methods(all);
    for (method, colour, shift) in [
        (Method::Network, BLUE, 0.0),
        (Method::TfIdf, VERMILION, -0.17),
        (Method::Cues, GREY, -0.34),
    ] {
        let points = placed().filter_map(|(y, fold)| Some((auc(fold, &method)?, y + shift)));
        lines.extend(
            shown
                .contains(&method)
                .then(|| series(method.name(), Mark::Dots, colour, points.collect())),
        );
    }
    let lowest = lines.iter().flat_map(|it| &it.points).map(|point| point.0).fold(0.5, f64::min);
    let count = folds.len() as f64;
    lines.insert(0, series("", Mark::Dashes, GREY, vec![(0.5, -0.6), (0.5, count - 0.5)]));
    let name = |fold: &&Fold| {
        let star = if fold.auc_against_other_folds.is_some() { "*" } else { "" };
        format!("{}{star}", first_characters(&fold.name, NAME_CHARS))
    };
    let names: Vec<_> = folds.iter().map(name).collect();
    let has_star = folds.iter().any(|fold| fold.auc_against_other_folds.is_some());
    let x = if has_star { "AUC (* one label, against other folds)" } else { "AUC" };
    Some(Chart {
        title: format!("Each {} left out", first_characters(record.fold_word(), NAME_CHARS)),
        x: Axis { name: x.into(), range: lowest - 0.03..1.02, ticks: Ticks::Numbers },
        // The room above the folds is for the legend.
        y: Axis {
            name: String::new(),
            range: -0.6..1.25 * count - 0.35,
            ticks: Ticks::Names(names),
        },
        legend: SeriesLabelPosition::UpperRight,
        series: lines,
    })
}

fn auc(fold: &Fold, method: &Method) -> Option<f64> {
    let borrowed = || *fold.auc_against_other_folds.as_ref()?.get(method)?;
    fold.methods.get(method)?.figures.auc.or_else(borrowed)
}
