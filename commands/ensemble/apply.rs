//! `ensemble predict` and `ensemble evaluate`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use newsjury_ensemble::{Ensemble, ReadSettings, Scores};
use newsjury_sources::output::table::Form;
use newsjury_sources::output::write_output;

use super::options::{Input, LabelFree};
use crate::commands::Outcome;
use crate::newsroom::forms::verdicts::{write_run, write_table};
use crate::newsroom::{run_folder, shipped};

/// Give each row of scores a verdict
#[derive(Args)]
#[command(after_help = "Examples:
  ensemble predict scores.csv -o verdicts.csv
  ensemble predict scores.parquet --ensemble run -o verdicts.parquet
  ensemble predict scores.csv --ensemble run --prior 0.05 -o verdicts.csv
  ensemble predict scores.csv --ensemble run --run-id team-run1 -o run.tsv
  ensemble predict scores.csv --label-free --prior 0.3 -o verdicts.csv")]
pub(super) struct Predict {
    /// The verdicts: CSV, or what a name in .xlsx, .parquet or .jsonl says; - is CSV on stdout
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
  ensemble evaluate scores.csv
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
    /// A folder that `ensemble train` wrote [default: the ensemble that ships for these scores]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["features", "per"])]
    ensemble: Option<PathBuf>,
    #[command(flatten)]
    label_free: LabelFree,
}

struct Loaded {
    ensemble: Ensemble,
    scores: Scores,
    /// Those that get a verdict. Empty for any.
    languages: Vec<String>,
}

impl Judge {
    /// Only figures need to know which rows are near-repeats.
    fn load(&self, for_figures: bool) -> Result<Loaded> {
        let mut loaded = match &self.ensemble {
            None if self.label_free.label_free => {
                let (ensemble, scores) = self.label_free.fit(&self.input, for_figures)?;
                return Ok(Loaded { ensemble, scores, languages: Vec::new() });
            }
            None => self.shipped(for_figures)?,
            Some(folder) => {
                let ensemble = Ensemble::load(folder)?;
                ensure!(
                    ensemble.is_label_free() || !self.label_free.label_free,
                    "{} holds a learned ensemble; leave out --label-free",
                    folder.display()
                );
                let scores = self.input.read(ensemble.read_settings(), for_figures)?;
                Loaded { languages: run_folder::languages(folder, &ensemble), ensemble, scores }
            }
        };
        if let Some(prior) = self.label_free.prior {
            loaded.ensemble = loaded.ensemble.with_prior(prior)?;
        }
        Ok(loaded)
    }

    fn shipped(&self, for_figures: bool) -> Result<Loaded> {
        ensure!(
            self.input.features().is_none(),
            "--features goes with --label-free, since a learned ensemble has its own"
        );
        let scores = self.input.read(ReadSettings::default(), for_figures)?;
        let fitted = shipped::fitted_on(scores.identity())?.context(
            "no ensemble ships for the model, panel, readout and probes of these scores; give \
             either --ensemble DIR or --label-free",
        )?;
        let band =
            fitted.undecided_from.map(|_| ", also one that `newsjury check` would leave undecided");
        tracing::info!(
            "Using the shipped ensemble {}. It judges every row{}.",
            fitted.name,
            band.unwrap_or_default()
        );
        let ensemble = fitted.ensemble()?.trained_with_its_probes();
        Ok(Loaded { ensemble, scores, languages: fitted.languages.clone() })
    }
}

impl Predict {
    pub(super) fn run(self) -> Result<Outcome> {
        let Loaded { ensemble, scores, languages } = self.judge.load(false)?;
        let verdicts = ensemble.judge_all(&scores)?;
        let mut inputs = self.judge.input.files.clone();
        inputs.extend(self.judge.ensemble.as_deref().map(run_folder::files).unwrap_or_default());
        let forms = if self.run_id.is_some() { &["tsv"] } else { Form::EXTENSIONS };
        let form = Form::named(&self.output).unwrap_or(Form::Csv);
        let failures = write_output(&self.output, forms, &inputs, |file| {
            anyhow::Ok(match &self.run_id {
                Some(name) => write_run(file, name, ensemble.labels(), &scores, verdicts),
                None => write_table(file, form, ensemble.labels(), &languages, &scores, verdicts),
            }?)
        })
        .context("cannot save the verdicts")?;
        Ok(Outcome::with_failures(failures))
    }
}

impl Evaluate {
    pub(super) fn run(self) -> Result<Outcome> {
        let Loaded { ensemble, scores, .. } = self.judge.load(true)?;
        let evaluation = ensemble.evaluate(&scores)?;
        super::show(if self.json { evaluation.to_json() } else { evaluation.to_string() })?;
        Ok(Outcome::with_failures(evaluation.unscored()))
    }
}
