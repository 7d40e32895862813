//! The ensemble beside its baselines, as tables for people.

use super::tables::{Table, number, of_verdicts, range};
use crate::metrics::{Figures, Lead};
use crate::predictions::{Method, Methods, Standing};
use crate::training::{CrossValidation, Fold, Record};

/// Those that get a column in the tables of folds.
const MAIN: [Method; 5] =
    [Method::Network, Method::Majority, Method::Cues, Method::Mean, Method::TfIdf];
const LEAD_NOTE: &str =
    "A lead is the ensemble's figure less the other's, with a paired 95% interval.";
const POOLED_NOTE: &str =
    "Each fold has its own calibration, which can lower a fitted method's AUC over all of them.";

pub(super) fn of_training(record: &Record) -> Vec<Table> {
    let (mut tables, labels) = (Vec::new(), &record.labels);
    if let Some(held_out) = &record.held_out {
        tables.extend(of_verdicts("test", &held_out.tested.test, labels, &held_out.features));
        tables.push(baselines(
            "Baselines on the same test rows",
            &held_out.tested.comparison,
            None,
        ));
    }
    if let Some(all @ CrossValidation { mean, deviation, folds, pooled }) = &record.cross_validation
    {
        tables.extend([ranking(record, all), verdicts(record, all)]);
        let title = format!("Cross-validation in {} folds: mean ± deviation", folds.len());
        let mut means = baselines(&title, mean, Some(deviation));
        if folds.iter().any(|fold| fold.auc_interval.is_none()) {
            means.notes.push("A fold with one label counts in the accuracy alone.".into());
        }
        let mut together = baselines("All folds' rows together", &pooled.comparison, None);
        together.notes.push(POOLED_NOTE.into());
        tables.extend([means, together]);
        if record.held_out.is_none() {
            tables.extend(of_verdicts("out-of-fold", &pooled.test, labels, &[]));
        }
    }
    tables
}

fn baselines(title: &str, methods: &Methods<Standing>, spread: Option<&Methods<Figures>>) -> Table {
    let rows = methods.measured().map(|(method, Standing { figures, lead: leads })| {
        let spread = spread.and_then(|all| all.get(method));
        let cell = |figure: fn(&Figures) -> Option<f64>| match spread.and_then(figure) {
            Some(spread) => format!("{} ± {spread:.3}", brief(figure(figures))),
            None => brief(figure(figures)),
        };
        let leads = leads.unwrap_or_default();
        vec![
            method.name(),
            cell(|it| it.auc),
            lead(leads.auc),
            cell(|it| it.accuracy),
            lead(leads.accuracy),
            brief(figures.macro_f1),
            brief(figures.ece),
        ]
    });
    let header = ["method", "AUC", "lead", "accuracy", "lead", "macro-F1", "ECE"];
    Table { notes: vec![LEAD_NOTE.into()], ..Table::new(title, &header, rows) }
}

/// Those of [`MAIN`] that were fitted in every fold.
pub(super) fn main_methods(all: &CrossValidation) -> Vec<Method> {
    let is_measured = |method: &Method| all.mean.measured().any(|it| it.0 == *method);
    MAIN.into_iter().filter(is_measured).collect()
}

fn title(record: &Record, figures: &str) -> String {
    format!("Each {} left out: {figures}", record.fold_word())
}

fn ranking(record: &Record, all: &CrossValidation) -> Table {
    let mut methods = main_methods(all);
    methods.retain(Method::has_probabilities);
    // The strongest of those that read no agent.
    let rival = [Method::TfIdf, Method::Cues].into_iter().find(|it| methods.contains(it));
    let mut header = vec![record.fold_word().to_owned(), "rows".into()];
    header.extend(methods.iter().map(Method::name));
    header.insert(3, "95% interval".into());
    header.extend(rival.iter().map(|it| format!("lead over {}", it.name())));
    let line = |start: [String; 2], aucs: Vec<String>, interval, own: &Methods<Standing>| {
        let mut line = [start.to_vec(), aucs].concat();
        line.insert(3, interval);
        line.extend(rival.iter().map(|it| lead(own.get(it).and_then(|it| it.lead?.auc))));
        line
    };
    let aucs = |own: &Methods<Standing>| -> Vec<_> {
        methods.iter().map(|it| brief(own.get(it).and_then(|it| it.figures.auc))).collect()
    };
    let of_fold = |fold: &Fold| {
        let borrowed = fold.auc_against_other_folds.as_ref().map(|all| {
            let starred =
                |it| all.get(it).copied().flatten().map_or(brief(None), |it| format!("*{it:.3}"));
            methods.iter().map(starred).collect()
        });
        let interval = fold.auc_interval.map(|it| range(Some(it), 3)).unwrap_or_default();
        let start = [fold.name.clone(), fold.rows.to_string()];
        line(start, borrowed.unwrap_or_else(|| aucs(&fold.methods)), interval, &fold.methods)
    };
    let mixed: Vec<_> = all.folds.iter().filter(|fold| fold.auc_interval.is_some()).collect();
    let start = [
        format!("mean of {}", mixed.len()),
        mixed.iter().map(|it| it.rows).sum::<usize>().to_string(),
    ];
    let mean = (mixed.len() > 1).then(|| line(start, aucs(&all.mean), String::new(), &all.mean));
    let mut table =
        Table::new(title(record, "AUC"), &header, all.folds.iter().map(of_fold).chain(mean));
    if all.folds.iter().any(|fold| fold.auc_against_other_folds.is_some()) {
        table.notes.push(
            "* It has one label, and is held against the other label's rows in the other folds."
                .into(),
        );
        table.notes.push("No mean counts such an AUC.".into());
    }
    table
}

fn verdicts(record: &Record, all: &CrossValidation) -> Table {
    let methods = main_methods(all);
    let labels = if record.labels.len() == 2 { &record.labels[..] } else { &[] };
    let mut header = vec![record.fold_word().to_owned()];
    header.extend(methods.iter().map(Method::name));
    header.extend(labels.iter().map(|label| format!("{label} misjudged")));
    let line = |fold: &Fold| {
        let accuracy = |it| brief(fold.methods.get(it).and_then(|it| it.figures.accuracy));
        let errors =
            (0..labels.len()).map(|it| part(fold.errors_by_label[it], fold.rows_by_label[it]));
        [fold.name.clone()].into_iter().chain(methods.iter().map(accuracy)).chain(errors).collect()
    };
    let mut table = Table::new(title(record, "accuracy"), &header, all.folds.iter().map(line));
    let withheld =
        all.folds.iter().map(|fold| fold.repeats_withheld).max().filter(|&most| most > 0);
    table.notes.extend(withheld.map(|most| {
        format!("No fold learned from other groups' repeats of its stories, of which it had up to {most}.")
    }));
    table
}

/// In a table with many figures.
pub(super) fn brief(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), |_| number(value))
}

pub(super) fn part(count: u64, whole: u64) -> String {
    match whole {
        0 => brief(None),
        _ => format!("{count} of {whole}, {:.0}%", 100.0 * count as f64 / whole as f64),
    }
}

fn lead(lead: Option<Lead>) -> String {
    let words = |Lead { difference, interval: [low, high] }| {
        format!("{difference:+.3} ({low:+.3} to {high:+.3})")
    };
    lead.map(words).unwrap_or_default()
}
