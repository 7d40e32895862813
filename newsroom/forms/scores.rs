//! Writes the scores, as CSV or JSON Lines. docs/files.md describes the columns.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::Path;

use newsjury_agents::Assessment;
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_sources::output::text_cell;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::newsroom::error::{Result, require};
use crate::newsroom::scorer::{Maker, Scored};

const FORMAT: usize = 1;
/// No agent's name has a dot, so `text.sketch` takes none that a panel could be using.
const ROW_COLUMNS: [&str; 7] =
    ["language", "cut", "error", "text_hash", "text.sketch", "source", "row"];
/// Before those of the techniques' names.
const SENTENCE_COLUMNS: [&str; 3] = ["sentences_read", "techniques_own", "techniques_quoted"];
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
    Count(Option<usize>),
    Flag(bool),
    Names(Vec<String>),
}

impl Cell {
    fn into_csv(self) -> String {
        match self {
            Self::Theirs(text) => text_cell(&text).into_owned(),
            Self::Ours(text) => text,
            Self::Score(score) => score.map_or(String::new(), |score| format!("{score:.6}")),
            Self::Count(count) => count.map_or(String::new(), |count| count.to_string()),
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
    count_columns: Vec<String>,
    run_cells: [Cell; RUN_COLUMNS.len()],
}

/// What came of one row. The review desk stores it as JSON.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct RowScores {
    /// The agents', then the cues'. Empty where there is an error.
    scores: Vec<Option<f64>>,
    language: String,
    is_cut: bool,
    error: String,
    text_hash: String,
    /// By column, without those that are 0. Empty where techniques were not looked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    counts: BTreeMap<String, usize>,
}

impl RowScores {
    pub(crate) fn of(Scored { article, cues, assessment }: &Scored) -> Self {
        let (language, text_hash) = (cues.language.clone(), article.text_hash());
        match assessment {
            Ok(assessed) => {
                let agents = assessed.iter().flat_map(|it| &it.scores).copied().map(Some);
                let is_cut = assessed.as_ref().is_some_and(|it| it.is_cut);
                let scores = agents.chain(cues.values).collect();
                let counts = assessed.as_ref().map(counts).unwrap_or_default();
                Self { scores, language, is_cut, error: String::new(), text_hash, counts }
            }
            Err(reason) => Self { language, text_hash, ..Self::unread(&reason.to_string()) },
        }
    }

    pub(crate) fn unread(error: &str) -> Self {
        Self { error: error.into(), ..Self::default() }
    }
}

fn technique_column(name: &str) -> String {
    format!("technique_{name}")
}

/// A name counts only where the words are the writer's own.
fn counts(Assessment { marks, sentences, .. }: &Assessment) -> BTreeMap<String, usize> {
    let Some(marks) = marks else { return BTreeMap::new() };
    let [all, own, quoted] = SENTENCE_COLUMNS.map(String::from);
    let marked =
        marks.chunk_by(|a, b| (a.is_headline, &a.characters) == (b.is_headline, &b.characters));
    let sides = marked.map(|it| if it[0].is_quoted { quoted.clone() } else { own.clone() });
    let names = marks.iter().filter(|it| !it.is_quoted).map(|it| technique_column(&it.name));
    let mut counts = BTreeMap::from([(all, *sentences)]);
    sides.chain(names).for_each(|column| *counts.entry(column).or_default() += 1);
    counts
}

impl<'a> ScoresFile<'a> {
    pub(crate) fn start(
        sink: &'a mut dyn Write,
        form: Form,
        Maker { identity, labels, agents, techniques }: &Maker,
        keep: &[String],
        shard: String,
    ) -> Result<Self> {
        let totals =
            SENTENCE_COLUMNS.map(String::from).into_iter().filter(|_| !techniques.is_empty());
        let count_columns: Vec<_> =
            totals.chain(techniques.iter().map(|it| technique_column(it))).collect();
        let columns = columns(agents, keep, &count_columns)?;
        let sink = match form {
            Form::JsonLines => Sink::JsonLines(sink),
            Form::Csv => {
                let mut writer = csv::Writer::from_writer(sink);
                writer.write_record(columns.iter().map(|name| text_cell(name).into_owned()))?;
                Sink::Csv(Box::new(writer))
            }
        };
        let (labels, identity) = (labels.clone(), identity.clone());
        let run_cells = [
            Cell::Ours(shard),
            Cell::Names(labels.clone()),
            Cell::Ours(identity.model),
            Cell::Ours(identity.panel),
            Cell::Ours(identity.readout),
            Cell::Ours(identity.probes),
            Cell::Count(Some(FORMAT)),
        ];
        Ok(Self { sink, columns, labels, agent_count: agents.len(), count_columns, run_cells })
    }

    /// `row` is the article's place in the whole input.
    pub(crate) fn add(
        &mut self,
        row: usize,
        article: &Article,
        mut found: RowScores,
    ) -> Result<()> {
        found.scores.resize(self.agent_count + Cues::NAMES.len(), None);
        let label = article.label.map_or(String::new(), |label| self.labels[label].clone());
        let row_cells: [Cell; ROW_COLUMNS.len()] = [
            Cell::Ours(found.language),
            Cell::Flag(found.is_cut),
            Cell::Ours(found.error),
            Cell::Ours(found.text_hash),
            Cell::Ours(article.text_sketch()),
            Cell::Theirs(article.source.clone()),
            Cell::Count(Some(row)),
        ];
        let count = |column| {
            Some(found.counts.get(column).copied().unwrap_or(0))
                .filter(|_| !found.counts.is_empty())
        };
        let cells = [Cell::Theirs(article.id.clone()), Cell::Ours(label)]
            .into_iter()
            .chain(found.scores.into_iter().map(Cell::Score))
            .chain(article.kept.iter().cloned().map(Cell::Theirs))
            .chain(row_cells)
            .chain(self.count_columns.iter().map(count).map(Cell::Count))
            .chain(self.run_cells.clone());
        match &mut self.sink {
            Sink::Csv(writer) => writer.write_record(cells.map(Cell::into_csv))?,
            Sink::JsonLines(sink) => {
                let fields = self.columns.iter().cloned().zip(cells.map(Cell::into_json));
                let mut line = serde_json::to_vec(&fields.collect::<Map<_, _>>())
                    .map_err(std::io::Error::from)?;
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

fn columns(agents: &[String], keep: &[String], counts: &[String]) -> Result<Vec<String>> {
    let own = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
    let before = [own(&["id", "label"]), agents.to_vec(), own(&Cues::NAMES)].concat();
    let after = [own(&ROW_COLUMNS), counts.to_vec(), own(&RUN_COLUMNS)].concat();
    let mut taken: HashSet<_> =
        before.iter().chain(&after).map(|name| name.to_lowercase()).collect();
    let mut kept = Vec::new();
    for name in keep {
        // `source` and `language` are common in corpora, and taken here.
        let clashes =
            taken.contains(&name.to_lowercase()) || name.to_lowercase().starts_with("cue_");
        let column = if clashes { format!("kept_{name}") } else { name.clone() };
        require!(taken.insert(column.to_lowercase()), Config, "--keep names {name} more than once");
        if clashes {
            tracing::info!(
                "The scores file has a column `{name}` of its own, so yours is `{column}`."
            );
        }
        kept.push(column);
    }
    Ok([before, kept, after].concat())
}
