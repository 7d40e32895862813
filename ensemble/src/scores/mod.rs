//! The table that `agents extract` writes, held in memory column by column.

mod excerpts;
mod in_memory;
mod labels;
mod layout;
mod read;
mod shards;
mod stories;

use newsjury_sources::scores::heading;
use newsjury_text::Sketch;

use crate::error::{Error, Result, require};
use crate::features::{FeatureSet, LARGEST_CUE, direction, is_cue};
use crate::identity::Identity;
use crate::matrix::Matrix;
use crate::stats::mean;

pub(crate) use excerpts::join_excerpts;
pub(crate) use labels::{MOST_LABELS, key as label_key, namesake, namesakes};
pub(crate) use stories::{Mark, SPLIT_COLUMNS, SPLIT_FILE, Stories};

/// What to take from scores files. [`Ensemble::read_settings`](crate::Ensemble::read_settings)
/// gives the settings that suit a saved ensemble.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadSettings {
    /// Columns that rows will be grouped or balanced by.
    pub columns: Vec<String>,
    /// The label column's values, in the labels' order (negative first), if not their names.
    pub labels: Option<Vec<String>>,
    /// The score columns by name, in place of the agents and cues that the header implies.
    pub features: Option<Vec<String>>,
    /// Saves memory where the rows are only judged: training and evaluation need the sketches.
    pub without_sketches: bool,
}

/// Rows of scores, all made by one model, panel, readout and probes.
#[derive(Debug, Default)]
pub struct Scores {
    identity: Identity,
    /// The `labels` column's one value, such as `real|fake`.
    declared_labels: String,
    spelling: Option<Vec<String>>,
    /// The agents, then the cues. NaN is a blank.
    numbers: Vec<(String, Vec<f64>)>,
    ids: Texts,
    labels: Texts,
    errors: Texts,
    languages: Texts,
    text_hashes: Texts,
    /// One for each row, or none at all.
    sketches: Vec<Sketch>,
    excerpts: Texts,
    kept: Vec<(String, Texts)>,
    /// The columns by which errors are broken down.
    traits: Vec<(String, Texts)>,
    /// Each row's headline, a line break and its text, if every file has the texts.
    wordings: Option<Texts>,
    probe_folds: Texts,
    tells_probe_folds: bool,
}

impl Scores {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ids.ends.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A row's id. Rows count from 0, and one past the end panics, here and below.
    pub fn id(&self, row: usize) -> &str {
        self.ids.get(row)
    }

    /// A row's label as the file spells it; blank if it has none.
    pub fn label(&self, row: usize) -> &str {
        self.labels.get(row)
    }

    /// The hash of a row's text; blank if the file has none.
    pub fn text_hash(&self, row: usize) -> &str {
        self.text_hashes.get(row)
    }

    /// Why the row has no scores; blank if the file gives no reason.
    pub(crate) fn error(&self, row: usize) -> &str {
        self.errors.get(row)
    }

    /// The start of the row's title or text, where the file kept one.
    pub(crate) fn excerpt(&self, row: usize) -> &str {
        self.excerpts.get(row)
    }

    pub(crate) fn traits(&self) -> &[(String, Texts)] {
        &self.traits
    }

    pub(crate) fn wordings(&self) -> Option<&Texts> {
        self.wordings.as_ref()
    }

    /// Whether the scores say which rows their probes were fitted on.
    pub(crate) fn tells_probe_folds(&self) -> bool {
        self.tells_probe_folds
    }

    /// If the probes were fitted on the row, its fold among theirs.
    pub(crate) fn probe_fold(&self, row: usize) -> Option<u64> {
        parse_number(self.probe_folds.get(row)).map(|fold| fold as u64)
    }

    /// Blank if the file has none.
    pub fn language(&self, row: usize) -> &str {
        self.languages.get(row)
    }

    /// The number of words in the row's text, if `cue_length` has its logarithm.
    pub(crate) fn words(&self, row: usize) -> Option<f64> {
        let (_, lengths) = self.numbers.iter().find(|(name, _)| name == "cue_length")?;
        Some(lengths[row].exp()).filter(|words| *words < LARGEST_CUE)
    }

    /// NaN if there are no agents, or one is blank.
    pub(crate) fn mean_of_agents(&self, row: usize) -> f64 {
        let agents = self.numbers.iter().filter(|(name, _)| !is_cue(name));
        mean(&agents.map(|(_, values)| values[row]).collect::<Vec<_>>())
    }

    /// The columns of text that every table has, the ids first.
    fn texts(&mut self) -> [&mut Texts; 7] {
        let Self { ids, labels, errors, languages, text_hashes, excerpts, probe_folds, .. } = self;
        [ids, labels, errors, languages, text_hashes, excerpts, probe_folds]
    }

    /// What made the scores.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// One of the settings' `columns`, if a name is given.
    pub(crate) fn column(&self, name: Option<&str>) -> Result<Option<&Texts>> {
        let Some(name) = name.map(heading) else { return Ok(None) };
        let found = self.kept.iter().find(|(kept, _)| *kept == name);
        require!(found.is_some(), Scores, "the column `{name}` is not among those that were read");
        Ok(found.map(|(_, texts)| texts))
    }

    /// The names of a set's columns. The default is the agents, or the cues where no model ran.
    pub(crate) fn feature_names(&self, set: Option<FeatureSet>) -> Result<Vec<String>> {
        let (cues, agents): (Vec<_>, Vec<_>) = self.numbers.iter().partition(|c| is_cue(&c.0));
        let no_model = agents.is_empty() && self.identity.model.is_empty();
        let set = set.unwrap_or(if no_model { FeatureSet::Cues } else { FeatureSet::Agents });
        require!(
            set == FeatureSet::Cues || (set == FeatureSet::Signs && no_model) || !agents.is_empty(),
            Scores,
            "there are no agents' scores between `label` and the first cue; move them there, use \
             --features cues, or extract the scores with a model"
        );
        require!(
            set == FeatureSet::Agents || !cues.is_empty(),
            Scores,
            "there are no cue columns; use --features agents"
        );
        let columns = match set {
            FeatureSet::Agents => agents,
            FeatureSet::Cues => cues,
            FeatureSet::Both => [agents, cues].concat(),
            FeatureSet::Signs => agents
                .into_iter()
                .chain(cues.into_iter().filter(|c| direction(&c.0) > 0.0))
                .collect(),
        };
        let (blank, filled): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|(_, values)| values.iter().all(|value| value.is_nan()));
        let reason = Some(self.error(0)).filter(|error| !error.is_empty());
        let reason = reason.map(|error| format!("; the first says {error:?}")).unwrap_or_default();
        require!(!filled.is_empty(), Scores, "no row has scores{reason}");
        if !blank.is_empty() {
            let names: Vec<_> = blank.iter().map(|(name, _)| name.as_str()).collect();
            tracing::warn!("left out, being blank in every row: {}", names.join(", "));
        }
        Ok(filled.into_iter().map(|(name, _)| name.clone()).collect())
    }

    /// Every row's values for these features, of which there is at least one.
    pub(crate) fn matrix(&self, features: &[String]) -> Result<Matrix> {
        let column = |feature: &String| {
            let found = self.numbers.iter().find(|(name, _)| name == feature);
            found.map(|(_, values)| values).ok_or_else(|| {
                let all = features.join(", ");
                Error::Mismatch(format!("the scores lack `{feature}`; the ensemble reads {all}"))
            })
        };
        let columns = features.iter().map(column).collect::<Result<Vec<_>>>()?;
        let cells = (0..self.len()).flat_map(|row| columns.iter().map(move |column| column[row]));
        Ok(Matrix::new(features.len(), cells))
    }
}

/// A column of text in one allocation.
#[derive(Debug, Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub(crate) fn get(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start..self.ends[row]]
    }
}

/// Equal for values of a grouping column that differ only in letter case.
pub(crate) fn group_key(value: &str) -> String {
    value.trim().to_lowercase()
}

/// No score has a thousands separator, so a comma can only be a decimal one.
fn parse_number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").parse()).ok()
}
