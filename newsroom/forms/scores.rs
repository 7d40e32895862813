//! Writes the scores, as CSV, Parquet or JSON Lines. docs/files.md describes the columns.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::io::Write;

use newsjury_agents::Assessment;
use newsjury_agents::articles::Article;
use newsjury_agents::cues::Cues;
use newsjury_ensemble::Scores;
pub(crate) use newsjury_sources::output::table::Form;
use newsjury_sources::output::table::{Cell, Kind, Table};
use serde::{Deserialize, Serialize};

use crate::newsroom::error::{Result, require};
use crate::newsroom::scorer::{Maker, Scored};

pub(super) const DECIMALS: usize = 6;
/// No agent's name has a dot, so those with one take none that a panel could be using.
const ROW_COLUMNS: [(&str, Kind); 8] = [
    ("language", Kind::Text),
    ("cut", Kind::Flag),
    ("error", Kind::Text),
    ("text_hash", Kind::Text),
    ("text.sketch", Kind::Text),
    ("probes.fold", Kind::Integer),
    ("source", Kind::Text),
    ("row", Kind::Integer),
];
/// Before those of the techniques' names.
const SENTENCE_COLUMNS: [&str; 3] = ["sentences_read", "techniques_own", "techniques_quoted"];
/// Before `format`, which is last.
const RUN_COLUMNS: [&str; 6] = ["shard", "labels", "model", "panel", "readout", "probes"];

pub(crate) struct ScoresFile<'a> {
    table: Table<'a>,
    labels: Vec<String>,
    agent_count: usize,
    /// The names that the kept columns have here.
    pub kept: Vec<String>,
    count_columns: Vec<String>,
    run_cells: [Cell<'static>; RUN_COLUMNS.len()],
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fitted_fold: Option<usize>,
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
                let (fitted_fold, error) =
                    (assessed.as_ref().and_then(|it| it.fitted_fold), String::new());
                Self { scores, language, is_cut, error, text_hash, fitted_fold, counts }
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
        let mut columns = vec![("id", Kind::Text), ("label", Kind::Text)];
        let scores = agents.iter().map(String::as_str).chain(Cues::NAMES);
        columns.extend(scores.map(|name| (name, Kind::Number)));
        let place_of_kept = columns.len();
        columns.extend(ROW_COLUMNS);
        columns.extend(count_columns.iter().map(|name| (name.as_str(), Kind::Integer)));
        columns.extend(RUN_COLUMNS.map(|name| (name, Kind::Text)));
        columns.push(("format", Kind::Integer));
        let kept = kept_names(keep, &columns)?;
        columns
            .splice(place_of_kept..place_of_kept, kept.iter().map(|it| (it.as_str(), Kind::Text)));
        let table = Table::new(form, &columns, sink)?.with_decimals(DECIMALS);
        let (labels, identity) = (labels.clone(), identity.clone());
        let run_cells = [
            text(shard),
            Cell::Names(labels.clone()),
            text(identity.model),
            text(identity.panel),
            text(identity.readout),
            text(identity.probes),
        ];
        Ok(Self { table, labels, agent_count: agents.len(), kept, count_columns, run_cells })
    }

    /// `row` is the article's place in the whole input.
    pub(crate) fn add(
        &mut self,
        row: usize,
        article: &Article,
        mut found: RowScores,
    ) -> Result<()> {
        found.scores.resize(self.agent_count + Cues::NAMES.len(), None);
        let integer =
            |count: Option<usize>| count.map_or(Cell::Empty, |it| Cell::Integer(it as i64));
        let row_cells: [Cell; ROW_COLUMNS.len()] = [
            text(found.language),
            Cell::Flag(found.is_cut),
            text(found.error),
            text(found.text_hash),
            text(article.text_sketch()),
            integer(found.fitted_fold.map(|fold| fold + 1)),
            text(&article.source),
            integer(Some(row)),
        ];
        let count = |column| {
            Some(found.counts.get(column).copied().unwrap_or(0))
                .filter(|_| !found.counts.is_empty())
        };
        let label = article.label.map_or("", |label| &self.labels[label]);
        let cells = [text(&article.id), text(label)]
            .into_iter()
            .chain(found.scores.into_iter().map(|score| score.map_or(Cell::Empty, Cell::Number)))
            .chain(article.kept.iter().map(text))
            .chain(row_cells)
            .chain(self.count_columns.iter().map(count).map(integer))
            .chain(self.run_cells.clone())
            .chain([Cell::Integer(Scores::FORMAT.into())]);
        Ok(self.table.row(&cells.collect::<Vec<_>>())?)
    }

    /// It makes CSV and JSON Lines whole, and more rows may follow.
    pub(crate) fn flush(&mut self) -> Result<()> {
        Ok(self.table.flush()?)
    }

    pub(crate) fn finish(self) -> Result<()> {
        Ok(self.table.finish()?)
    }
}

pub(super) fn text<'a>(text: impl Into<Cow<'a, str>>) -> Cell<'a> {
    Cell::Text(text.into())
}

fn kept_names(keep: &[String], own: &[(&str, Kind)]) -> Result<Vec<String>> {
    let mut taken: HashSet<_> = own.iter().map(|(name, _)| name.to_lowercase()).collect();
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
    Ok(kept)
}
