//! `ensemble predict` and `ensemble evaluate`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use newsjury_ensemble::{Ensemble, Scores};
use newsjury_sources::output::write_output;

use super::options::{Input, LabelFree};
use crate::commands::Outcome;
use crate::newsroom::forms::verdicts::{write_run, write_table};
use crate::newsroom::run_folder;

/// Give each row of scores a verdict
#[derive(Args)]
#[command(after_help = "Examples:
  ensemble predict scores.csv --ensemble run -o verdicts.csv
  ensemble predict scores.csv --ensemble run --prior 0.05 -o verdicts.csv
  ensemble predict scores.csv --ensemble run --run-id team-run1 -o run.tsv
  ensemble predict scores.csv --label-free --prior 0.3 -o verdicts.csv")]
pub(super) struct Predict {
    /// The CSV file of verdicts; - is stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write a CheckThat! run of this name instead: tab-separated id, class_label and run_id
    #[arg(long, value_name = "NAME")]
    run_id: Option<String>,
    #[command(flatten)]
    judge: Judge,
}

/// Compare the verdicts on labelled scores with their labels
#[derive(Args)]
#[command(after_help = "Examples:
  ensemble evaluate other-scores.csv --ensemble run
  ensemble evaluate scores.csv --label-free --prior 0.3 --features cues --json")]
pub(super) struct Evaluate {
    /// Print JSON, with the names of metrics.json
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judge: Judge,
}

#[derive(Args)]
struct Judge {
    #[command(flatten)]
    input: Input,
    /// A folder that `ensemble train` wrote
    #[arg(long, value_name = "DIR", conflicts_with_all = ["features", "per"])]
    ensemble: Option<PathBuf>,
    #[command(flatten)]
    label_free: LabelFree,
}

impl Judge {
    /// Only figures need to know which rows are near-repeats.
    fn load(&self, for_figures: bool) -> Result<(Ensemble, Scores)> {
        let Some(folder) = &self.ensemble else {
            ensure!(self.label_free.label_free, "give either --ensemble DIR or --label-free");
            return self.label_free.fit(&self.input, for_figures);
        };
        let mut ensemble = Ensemble::load(folder)?;
        ensure!(
            ensemble.is_label_free() || !self.label_free.label_free,
            "{} holds a learned ensemble; leave out --label-free",
            folder.display()
        );
        if let Some(prior) = self.label_free.prior {
            ensemble = ensemble.with_prior(prior)?;
        }
        let scores = self.input.read(ensemble.read_settings(), for_figures)?;
        Ok((ensemble, scores))
    }
}

impl Predict {
    pub(super) fn run(self) -> Result<Outcome> {
        let (ensemble, scores) = self.judge.load(false)?;
        let verdicts = ensemble.judge_all(&scores)?;
        let mut inputs = self.judge.input.files.clone();
        inputs.extend(self.judge.ensemble.as_deref().map(run_folder::files).unwrap_or_default());
        let covered = self.judge.ensemble.as_deref().map(|it| run_folder::languages(it, &ensemble));
        let covered = covered.unwrap_or_default();
        let form = if self.run_id.is_some() { "tsv" } else { "csv" };
        let failures = write_output(&self.output, &[form], &inputs, |file| {
            anyhow::Ok(match &self.run_id {
                Some(name) => write_run(file, name, ensemble.labels(), &scores, verdicts),
                None => write_table(file, ensemble.labels(), &covered, &scores, verdicts),
            }?)
        })
        .context("cannot save the verdicts")?;
        Ok(Outcome::with_failures(failures))
    }
}

impl Evaluate {
    pub(super) fn run(self) -> Result<Outcome> {
        let (ensemble, scores) = self.judge.load(true)?;
        let evaluation = ensemble.evaluate(&scores)?;
        super::show(if self.json { evaluation.to_json() } else { evaluation.to_string() })?;
        Ok(Outcome::with_failures(evaluation.unscored()))
    }
}
