//! The files that `ensemble predict` writes. Each writer gives the number of rows with no verdict.

use std::io::Write;

use newsjury_ensemble::{Error, Scores, Verdict};
use newsjury_sources::output::table::{Cell, Form, Kind, Table};
use newsjury_sources::output::text_cell;

use super::checkthat::RunFile;
use super::scores::{DECIMALS, text};
use crate::newsroom::error::Result;

const COLUMNS: [(&str, Kind); 7] = [
    ("id", Kind::Text),
    ("verdict", Kind::Text),
    ("probability", Kind::Number),
    ("confidence", Kind::Number),
    ("label", Kind::Text),
    ("note", Kind::Text),
    ("error", Kind::Text),
];
const FOREIGN: &str = "neither the probes nor the ensemble were fitted on its language";

/// The table of verdicts. A row in none of the `languages`, if there are any, gets a note and no verdict.
pub(crate) fn write_table(
    file: &mut dyn Write,
    form: Form,
    labels: &[String],
    languages: &[String],
    scores: &Scores,
    verdicts: impl Iterator<Item = Result<Verdict, Error>>,
) -> Result<usize> {
    // Of two labels, `probability` says it all.
    let listed = if labels.len() > 2 { labels } else { &[] };
    let more: Vec<_> = listed.iter().map(|label| format!("probability_{label}")).collect();
    let columns = COLUMNS.into_iter().chain(more.iter().map(|name| (name.as_str(), Kind::Number)));
    let mut table = Table::new(form, &columns.collect::<Vec<_>>(), file)?.with_decimals(DECIMALS);
    let (mut counts, mut noted, mut failures) = (vec![0; labels.len()], 0, 0);
    for (row, verdict) in verdicts.enumerate() {
        let error = verdict.as_ref().err().map(ToString::to_string).unwrap_or_default();
        let language = scores.language(row);
        let is_foreign = verdict.is_ok()
            && !(languages.is_empty() || ["", "und"].contains(&language))
            && !languages.iter().any(|covered| covered == language);
        let verdict = verdict.as_ref().ok().filter(|_| !is_foreign);
        let label = verdict.map_or("", |verdict| &verdict.label);
        let note = verdict.and_then(|verdict| verdict.note.as_deref());
        let note = note.unwrap_or(if is_foreign { FOREIGN } else { "" });
        let number =
            |of: &dyn Fn(&Verdict) -> f64| verdict.map(of).map_or(Cell::Empty, Cell::Number);
        let mut cells = vec![text(input_id(scores.id(row))), text(label)];
        cells.extend([number(&|it| it.probability), number(&|it| it.confidence)]);
        cells.extend([scores.label(row), note, &error].map(text));
        cells.extend((0..listed.len()).map(|label| number(&|it| it.probabilities[label])));
        table.row(&cells)?;
        counts
            .iter_mut()
            .zip(labels)
            .for_each(|(count, name)| *count += usize::from(name == label));
        noted += usize::from(!note.is_empty());
        failures += usize::from(!error.is_empty());
    }
    table.finish()?;
    let rows = scores.len();
    let told = labels.iter().zip(counts).skip(usize::from(listed.is_empty()));
    let told: Vec<_> = told.map(|(label, count)| format!("{label}: {count}")).collect();
    tracing::info!("Judged {} of {} rows.", told.join(", "), rows - failures);
    if noted > 0 {
        tracing::warn!(
            "{noted} of {rows} rows were judged on less, or not at all; see the `note` column"
        );
    }
    if failures > 0 {
        tracing::warn!("{failures} of {rows} rows have no verdict; see the `error` column");
    }
    Ok(failures)
}

/// A CheckThat! run.
pub(crate) fn write_run(
    file: &mut dyn Write,
    name: &str,
    labels: &[String],
    scores: &Scores,
    verdicts: impl Iterator<Item = Result<Verdict, Error>>,
) -> Result<usize> {
    let mut run = RunFile::start(file, name, labels)?;
    for (row, verdict) in verdicts.enumerate() {
        let verdict = verdict.map(|verdict| verdict.label).map_err(|error| error.to_string());
        run.add(input_id(scores.id(row)), verdict.as_deref().map_err(String::as_str))?;
    }
    if let Some(id) = (0..scores.len()).map(|row| scores.id(row)).find(|id| is_rounded(id)) {
        tracing::warn!("the id {id} looks rounded by a spreadsheet, and will then match no other");
    }
    run.finish()
}

/// The id without the apostrophe that the scores file puts before a would-be formula.
fn input_id(id: &str) -> &str {
    id.strip_prefix('\'').filter(|rest| text_cell(rest) == id).unwrap_or(id)
}

/// As a tweet's 19 digits become 1.25475E+18.
fn is_rounded(id: &str) -> bool {
    id.contains('+') && id.contains('.') && id.parse::<f64>().is_ok()
}
