//! The flags that the subcommands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use newsjury_ensemble::{
    Ensemble, FeatureSet, LabelFreeSettings, ReadSettings, Scores, ThresholdRule, TrainSettings,
};
use newsjury_sources::output::spare_from_stdout;

#[derive(Args)]
pub(super) struct Input {
    /// Files that `agents extract` wrote, all with one model and panel; - is stdin
    #[arg(required = true, value_name = "SCORES")]
    pub(super) files: Vec<PathBuf>,
    /// The columns to use [default: agents, or cues where no model ran]
    #[arg(long, value_name = "SET")]
    features: Option<Features>,
    /// The label column's values in the labels' order (real, then fake), if they are not their names
    #[arg(long, value_name = "VALUE,VALUE,...", value_delimiter = ',')]
    labels: Option<Vec<String>>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Features {
    Agents,
    Cues,
    Both,
    /// The agents, and the five cues that point to fake
    Signs,
}

impl From<Features> for FeatureSet {
    fn from(features: Features) -> Self {
        match features {
            Features::Agents => Self::Agents,
            Features::Cues => Self::Cues,
            Features::Both => Self::Both,
            Features::Signs => Self::Signs,
        }
    }
}

/// What `ensemble train` and `newsjury study` both take.
#[derive(Args)]
pub(crate) struct Protocol {
    /// Where groups are left out, a column that says `train` for rows that are only to be learned
    /// from, and `test` for rows that are only to be measured
    #[arg(long, value_name = "COLUMN", conflicts_with = "folds")]
    role: Option<String>,
    /// Sets the threshold between two labels: youden, f1, or a false-positive rate such as fpr=0.01
    /// [default: youden]
    #[arg(long, value_name = "RULE")]
    threshold: Option<ThresholdRule>,
    /// Of the negative rows, let only these set the threshold, as in genre=report
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = parse_condition)]
    threshold_on: Option<(String, String)>,
    /// Fixes the split, the starting weights and the order of the rows
    #[arg(long, value_name = "N", default_value_t = TrainSettings::default().seed)]
    seed: u64,
}

fn parse_condition(condition: &str) -> Result<(String, String), &'static str> {
    let (column, value) =
        condition.split_once('=').ok_or("write COLUMN=VALUE, as in genre=report")?;
    Ok((column.to_owned(), value.to_owned()))
}

impl Protocol {
    pub(crate) fn into_settings(self) -> TrainSettings {
        let mut settings = TrainSettings::default();
        (settings.role, settings.seed) = (self.role, self.seed);
        (settings.threshold, settings.threshold_on) = (self.threshold, self.threshold_on);
        settings
    }
}

#[derive(Args)]
#[command(next_help_heading = "Without labels")]
pub(super) struct LabelFree {
    /// Use no labels: sum the features' robust z-scores, or among more than two labels choose the
    /// one whose agent scores highest
    #[arg(long)]
    pub(super) label_free: bool,
    /// The share of the rows that you expect to have the positive label, such as fake. With
    /// --label-free that share is flagged; with --ensemble only the probabilities move
    #[arg(long, value_name = "P")]
    pub(super) prior: Option<f64>,
    /// Keep separate statistics for each value of this column, such as language
    #[arg(long, value_name = "COLUMN", requires = "label_free")]
    per: Option<String>,
}

impl Input {
    pub(super) fn features(&self) -> Option<FeatureSet> {
        self.features.map(FeatureSet::from)
    }

    pub(super) fn read(&self, mut settings: ReadSettings, for_figures: bool) -> Result<Scores> {
        settings.without_sketches = !for_figures;
        spare_from_stdout(&self.files)?;
        settings.labels.clone_from(&self.labels);
        Ok(Scores::read(&self.files, &settings)?)
    }

    /// Reads the scores, and these `columns` too.
    pub(super) fn read_with(&self, columns: Vec<String>, for_figures: bool) -> Result<Scores> {
        let mut settings = ReadSettings::default();
        settings.columns = columns;
        self.read(settings, for_figures)
    }
}

impl LabelFree {
    pub(super) fn fit(&self, input: &Input, for_figures: bool) -> Result<(Ensemble, Scores)> {
        let scores = input.read_with(Vec::from_iter(self.per.clone()), for_figures)?;
        let mut settings = LabelFreeSettings::default();
        settings.features = input.features();
        settings.prior = self.prior;
        settings.per.clone_from(&self.per);
        let ensemble = Ensemble::fit_label_free(&scores, &settings)?;
        match (ensemble.labels().len(), self.prior) {
            (2, _) => tracing::info!(
                "Summing {} (--features changes that).",
                ensemble.features().join(", ")
            ),
            (_, prior) => tracing::info!(
                "Choosing the label whose agent {}. The probabilities are not calibrated.",
                if prior.is_some() { "stands out most among these rows" } else { "scores highest" }
            ),
        }
        Ok((ensemble, scores))
    }
}
