//! Writes the scores, as CSV or JSON Lines. docs/formats.md describes the columns.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use serde_json::{Map, Value};

use crate::output::text_cell;
use crate::scorer::{Scored, Scorer};

const FORMAT: usize = 1;
const ROW_COLUMNS: [&str; 6] = ["language", "cut", "error", "text_hash", "source", "row"];
const RUN_COLUMNS: [&str; 7] = ["shard", "labels", "model", "panel", "readout", "probes", "format"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Csv,
    JsonLines,
}

impl Form {
    pub(crate) fn of(output: Option<&Path>) -> Self {
        let Some(path) = output else { return Self::JsonLines };
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("jsonl" | "ndjson") => Self::JsonLines,
            _ => Self::Csv,
        }
    }
}

enum Sink<'a> {
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    JsonLines(&'a mut dyn Write),
}

#[derive(Clone)]
enum Cell {
    /// From the input, so a spreadsheet must not run it.
    Theirs(String),
    Ours(String),
    Score(Option<f64>),
    Count(usize),
    Flag(bool),
    Names(Vec<String>),
}

impl Cell {
    fn into_csv(self) -> String {
        match self {
            Self::Theirs(text) => text_cell(&text).into_owned(),
            Self::Ours(text) => text,
            Self::Score(score) => score.map_or(String::new(), |score| format!("{score:.6}")),
            Self::Count(count) => count.to_string(),
            Self::Flag(flag) => flag.to_string(),
            Self::Names(names) => names.join("|"),
        }
    }

    fn into_json(self) -> Value {
        match self {
            Self::Theirs(text) | Self::Ours(text) => Some(text).filter(|it| !it.is_empty()).into(),
            // By way of the CSV's digits, so that both forms train the same ensemble.
            Self::Score(_) => self.into_csv().parse::<f64>().ok().into(),
            Self::Count(count) => count.into(),
            Self::Flag(flag) => flag.into(),
            Self::Names(names) => names.into(),
        }
    }
}

pub(crate) struct ScoresFile<'a> {
    sink: Sink<'a>,
    columns: Vec<String>,
    labels: Vec<String>,
    agent_count: usize,
    run_cells: [Cell; RUN_COLUMNS.len()],
}

/// What came of one row: blank where it has no scores.
#[derive(Default)]
struct Findings {
    /// The agents', then the cues'.
    scores: Vec<Option<f64>>,
    language: String,
    is_cut: bool,
    error: String,
    text_hash: String,
}

impl<'a> ScoresFile<'a> {
    pub(crate) fn start(
        sink: &'a mut dyn Write,
        form: Form,
        scorer: &Scorer,
        keep: &[String],
        shard: String,
    ) -> Result<Self> {
        let agents = scorer.agents();
        let columns = columns(&agents, keep)?;
        let sink = match form {
            Form::JsonLines => Sink::JsonLines(sink),
            Form::Csv => {
                let mut writer = csv::Writer::from_writer(sink);
                writer.write_record(columns.iter().map(|name| text_cell(name).into_owned()))?;
                Sink::Csv(Box::new(writer))
            }
        };
        let (labels, identity) = (scorer.panel.labels().to_vec(), scorer.identity.clone());
        let run_cells = [
            Cell::Ours(shard),
            Cell::Names(labels.clone()),
            Cell::Ours(identity.model),
            Cell::Ours(identity.panel),
            Cell::Ours(identity.readout),
            Cell::Ours(identity.probes),
            Cell::Count(FORMAT),
        ];
        Ok(Self { sink, columns, labels, agent_count: agents.len(), run_cells })
    }

    /// `row` is the article's place in the whole input.
    pub(crate) fn add(&mut self, row: usize, scored: &Scored) -> Result<()> {
        let Scored { article, cues, assessment, .. } = scored;
        let assessed = assessment.as_ref().ok().and_then(Option::as_ref);
        let agents = (0..self.agent_count).map(|agent| assessed.map(|it| it.scores[agent]));
        let cue_values = cues.values.map(|value| value.filter(|_| assessment.is_ok()));
        let findings = Findings {
            scores: agents.chain(cue_values).collect(),
            language: cues.language.clone(),
            is_cut: assessed.is_some_and(|assessed| assessed.is_cut),
            error: assessment.as_ref().err().map_or(String::new(), ToString::to_string),
            text_hash: article.text_hash(),
        };
        self.write(row, article, findings)
    }

    /// A row for a line of input that held no article.
    pub(crate) fn add_unread(&mut self, row: usize, article: &Article, error: &str) -> Result<()> {
        let scores = vec![None; self.agent_count + Cues::NAMES.len()];
        self.write(row, article, Findings { scores, error: error.into(), ..Findings::default() })
    }

    fn write(&mut self, row: usize, article: &Article, findings: Findings) -> Result<()> {
        let label = article.label.map_or(String::new(), |label| self.labels[label].clone());
        let row_cells: [Cell; ROW_COLUMNS.len()] = [
            Cell::Ours(findings.language),
            Cell::Flag(findings.is_cut),
            Cell::Ours(findings.error),
            Cell::Ours(findings.text_hash),
            Cell::Theirs(article.source.clone()),
            Cell::Count(row),
        ];
        let cells = [Cell::Theirs(article.id.clone()), Cell::Ours(label)]
            .into_iter()
            .chain(findings.scores.into_iter().map(Cell::Score))
            .chain(article.kept.iter().cloned().map(Cell::Theirs))
            .chain(row_cells)
            .chain(self.run_cells.clone());
        match &mut self.sink {
            Sink::Csv(writer) => writer.write_record(cells.map(Cell::into_csv))?,
            Sink::JsonLines(sink) => {
                let fields = self.columns.iter().cloned().zip(cells.map(Cell::into_json));
                let mut line = serde_json::to_vec(&fields.collect::<Map<_, _>>())?;
                line.push(b'\n');
                sink.write_all(&line)?;
            }
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        match &mut self.sink {
            Sink::Csv(writer) => Ok(writer.flush()?),
            Sink::JsonLines(sink) => Ok(sink.flush()?),
        }
    }
}

fn columns(agents: &[String], keep: &[String]) -> Result<Vec<String>> {
    let own = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
    let before = [own(&["id", "label"]), agents.to_vec(), own(&Cues::NAMES)].concat();
    let after = [own(&ROW_COLUMNS), own(&RUN_COLUMNS)].concat();
    let mut taken: HashSet<_> =
        before.iter().chain(&after).map(|name| name.to_lowercase()).collect();
    let mut kept = Vec::new();
    for name in keep {
        // `source` and `language` are common in corpora, and taken here.
        let clashes =
            taken.contains(&name.to_lowercase()) || name.to_lowercase().starts_with("cue_");
        let column = if clashes { format!("kept_{name}") } else { name.clone() };
        ensure!(taken.insert(column.to_lowercase()), "--keep names {name} more than once");
        if clashes {
            tracing::info!(
                "The scores file has a column `{name}` of its own, so yours is `{column}`."
            );
        }
        kept.push(column);
    }
    Ok([before, kept, after].concat())
}
