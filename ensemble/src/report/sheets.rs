//! The tables for programs and spreadsheets: one value in each cell, unrounded, and a blank where a
//! figure is undefined. docs/files.md describes the columns.

use std::iter::once;

use crate::metrics::{Breakdown, FIGURE_KEYS, Interval};
use crate::predictions::{Guesses, Method, Standing};
use crate::scores::Scores;
use crate::training::{CrossValidation, Record, Tested, Training};

type Row = Vec<String>;

/// A file's name, and its header followed by its rows.
pub type Sheet<'a> = (&'static str, Box<dyn Iterator<Item = Row> + 'a>);

impl Training {
    /// Each table that has anything to say. `scores` are those that it was trained on.
    pub fn sheets<'a>(&'a self, scores: &'a Scores) -> Vec<Sheet<'a>> {
        let record = &self.record;
        let Some((_, widest)) = record.tested().last() else { return Vec::new() };
        let mistakes = widest.mistakes.iter().map(move |it| {
            let start = self.identified(scores, widest, it.place);
            start.into_iter().chain([it.is_disputed.to_string(), it.excerpt.clone()]).collect()
        });
        let mut sheets = vec![
            figures(record),
            baselines(record),
            confusion(record),
            errors(record),
            sheet("mistakes.csv", names(&format!("{ROW_NAMES} disputed text")), mistakes),
        ];
        sheets.extend(record.held_out.iter().map(|held_out| {
            let rows = held_out.features.iter().map(|it| {
                vec![
                    it.name.clone(),
                    it.label.clone().unwrap_or_default(),
                    cell(it.auc),
                    cell(it.contribution),
                ]
            });
            sheet("features.csv", names("feature label auc contribution"), rows)
        }));
        if let Some(all) = &record.cross_validation {
            sheets.extend([folds(record, all), self.predictions(scores, &all.pooled)]);
        }
        sheets
    }

    /// Under [`ROW_NAMES`].
    fn identified(&self, scores: &Scores, tested: &Tested, place: usize) -> Row {
        let (all, Record { labels, cross_validation, .. }) = (&tested.predictions, &self.record);
        vec![
            scores.id(all.rows[place]).to_owned(),
            cross_validation
                .as_ref()
                .map_or("test", |it| &it.folds[all.folds[place]].name)
                .to_owned(),
            format!("{:.6}", all.ours.probability(place)),
            labels[all.ours.verdicts[place]].clone(),
            labels[all.truth[place]].clone(),
            (all.rows[place] + 1).to_string(),
        ]
    }

    fn predictions<'a>(&'a self, scores: &'a Scores, tested: &'a Tested) -> Sheet<'a> {
        let (all, labels) = (&tested.predictions, &self.record.labels);
        let listed = if labels.len() > 2 { &labels[..] } else { &[] };
        let baselines =
            || all.baselines.0.iter().filter_map(|(method, it)| Some((method, it.as_ref()?)));
        let of_labels =
            |prefix: String| listed.iter().map(move |it| format!("{prefix}probability_{it}"));
        let mut header = names(&format!("{ROW_NAMES} story"));
        header.extend(of_labels(String::new()));
        header.extend(self.ensemble().features().iter().map(|name| format!("score.{name}")));
        for (method, _) in baselines() {
            header.push(format!("{}.verdict", method.key()));
            if method.has_probabilities() {
                header.push(format!("{}.probability", method.key()));
                header.extend(of_labels(format!("{}.", method.key())));
            }
        }
        for (name, _) in scores.traits() {
            header.push(if header.contains(name) { format!("kept_{name}") } else { name.clone() });
        }
        let mut places = all.all();
        places.sort_by_key(|&place| all.rows[place]);
        let row = move |place: usize| {
            let each = |it: &'a Guesses| {
                it.probabilities[place][..listed.len()].iter().map(|p| format!("{p:.6}"))
            };
            let mut cells = self.identified(scores, tested, place);
            cells.push((all.stories[place] + 1).to_string());
            cells.extend(each(&all.ours).chain(all.values.row(place).iter().map(f64::to_string)));
            for (method, guesses) in baselines() {
                cells.push(labels[guesses.verdicts[place]].clone());
                if method.has_probabilities() {
                    cells.extend(
                        once(format!("{:.6}", guesses.probability(place))).chain(each(guesses)),
                    );
                }
            }
            cells.extend(scores.traits().iter().map(|(_, it)| it.get(all.rows[place]).to_owned()));
            cells
        };
        sheet("predictions.csv", header, places.into_iter().map(row))
    }
}

const ROW_NAMES: &str = "id fold probability verdict label row";

fn figures(record: &Record) -> Sheet<'_> {
    let rows = record.tested().flat_map(|(kind, Tested { test, .. })| {
        let found = FIGURE_KEYS.into_iter().zip(test.figures.list()).zip(test.intervals.list());
        found.map(move |((name, value), interval)| {
            [kind.into(), name.into(), cell(value)].into_iter().chain(ends(interval)).collect()
        })
    });
    sheet("figures.csv", names("part figure value low high"), rows)
}

fn baselines(record: &Record) -> Sheet<'_> {
    let means = record.cross_validation.iter().map(|it| ("mean of folds", &it.mean));
    let parts = record.tested().map(|(kind, it)| (kind, &it.comparison)).chain(means);
    let rows = parts.flat_map(|(kind, all)| {
        all.measured().map(move |it| [vec![kind.into()], standing(it)].concat())
    });
    sheet("baselines.csv", [names("part"), standing_names()].concat(), rows)
}

fn folds<'a>(record: &Record, all: &'a CrossValidation) -> Sheet<'a> {
    let rows = all.folds.iter().flat_map(|fold| {
        fold.methods.measured().map(move |own| {
            let borrowed = fold.auc_against_other_folds.as_ref().and_then(|it| *it.get(&own.0)?);
            let counts = once(fold.rows as u64).chain(fold.rows_by_label.iter().copied());
            let start = once(fold.name.clone()).chain(counts.map(|it| it.to_string()));
            start.chain(standing(own)).chain([cell(borrowed)]).collect()
        })
    });
    let header = [
        names("fold rows"),
        per_label("rows", record),
        standing_names(),
        names("auc_against_other_folds"),
    ];
    sheet("folds.csv", header.concat(), rows)
}

fn confusion(record: &Record) -> Sheet<'_> {
    let rows = record.tested().flat_map(|(kind, tested)| {
        let grid = match &tested.test.breakdown {
            Breakdown::Two { confusion, .. } => confusion.grid().map(Vec::from).to_vec(),
            Breakdown::Many { confusion, .. } => confusion.clone(),
        };
        record.labels.iter().zip(grid).map(move |(label, counts)| {
            [kind.into(), label.clone()]
                .into_iter()
                .chain(counts.iter().map(u64::to_string))
                .collect()
        })
    });
    sheet("confusion.csv", [names("part label"), per_label("judged", record)].concat(), rows)
}

fn errors(record: &Record) -> Sheet<'_> {
    let traits =
        record.tested().flat_map(|(kind, it)| it.errors_by.iter().map(move |it| (kind, it)));
    let rows = traits.flat_map(|(kind, by)| {
        by.values.iter().map(move |it| {
            let start = [
                kind.into(),
                by.column.clone(),
                it.value.clone(),
                it.rows.to_string(),
                cell(Some(it.error_rate)),
            ];
            let counts = it.rows_by_label.iter().chain(&it.errors_by_label).map(u64::to_string);
            start.into_iter().chain(ends(it.interval)).chain([cell(it.auc)]).chain(counts).collect()
        })
    });
    let start = names("part column value rows error_rate low high auc");
    sheet(
        "errors.csv",
        [start, per_label("rows", record), per_label("errors", record)].concat(),
        rows,
    )
}

fn standing_names() -> Row {
    let leads =
        ["auc", "accuracy", "macro_f1"].map(|it| format!("{it}_lead {it}_lead_low {it}_lead_high"));
    names(&format!("method {} {}", FIGURE_KEYS.join(" "), leads.join(" ")))
}

fn standing((method, Standing { figures, lead }): &(Method, Standing)) -> Row {
    let leads = lead.unwrap_or_default();
    let leads = [leads.auc, leads.accuracy, leads.macro_f1].into_iter().flat_map(|lead| {
        once(cell(lead.map(|it| it.difference))).chain(ends(lead.map(|it| it.interval)))
    });
    once(method.key()).chain(figures.list().map(cell)).chain(leads).collect()
}

fn sheet<'a>(name: &'static str, header: Row, rows: impl Iterator<Item = Row> + 'a) -> Sheet<'a> {
    (name, Box::new(once(header).chain(rows)))
}

fn names(spaced: &str) -> Row {
    spaced.split(' ').map(String::from).collect()
}

fn per_label(prefix: &str, record: &Record) -> Row {
    record.labels.iter().map(|label| format!("{prefix}_{label}")).collect()
}

fn cell(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn ends(interval: Interval) -> [String; 2] {
    [0, 1].map(|end| cell(interval.map(|it| it[end])))
}
