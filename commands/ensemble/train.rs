//! `ensemble train`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use newsjury_ensemble::{TrainSettings, train};

use super::options::{Input, LabelFree, Protocol};
use crate::commands::Outcome;
use crate::invocation::arguments;
use crate::newsroom::run_folder::{Folder, provenance};

/// Learn an ensemble from labelled scores, or save label-free statistics
#[derive(Args)]
#[command(mut_group("Protocol", |flags| flags.conflicts_with("label_free")))]
#[command(after_help = "Examples:
  ensemble train scores.csv -o run
  ensemble train scores.csv --group outlet --folds 5 -o run
  ensemble train scores.csv --group year --leave-one-out -o run
  ensemble train scores.csv --threshold fpr=0.01 -o run
  ensemble train scores.csv --label-free --prior 0.3 --per language -o run")]
pub(super) struct Train {
    #[command(flatten)]
    input: Input,
    /// The folder for the ensemble, its figures, plots and report
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    protocol: Protocol,
    #[command(flatten)]
    label_free: LabelFree,
}

#[derive(Args)]
#[command(next_help_heading = "Learning")]
#[group(conflicts_with = "label_free")]
struct Learning {
    /// The most passes over the training rows
    #[arg(long, value_name = "N", default_value_t = TrainSettings::default().epochs)]
    epochs: usize,
    /// Adam's learning rate
    #[arg(long, value_name = "RATE", default_value_t = TrainSettings::default().learning_rate)]
    learning_rate: f64,
    /// Stop after this many epochs without a lower validation loss
    #[arg(long, value_name = "N", default_value_t = TrainSettings::default().patience)]
    patience: usize,
    /// Rows in each step [default: a 32nd of the training rows, and at least 16]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// The share of the rows held out for the figures; with 0 there are none
    #[arg(long, value_name = "SHARE", default_value_t = TrainSettings::default().test_share)]
    test_share: f64,
    /// The share of the other rows that stops training, calibrates and sets the threshold
    #[arg(long, value_name = "SHARE", default_value_t = TrainSettings::default().validation_share)]
    validation_share: f64,
    /// Keep rows with the same value in this column, such as the outlet, in one part of the split
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Give each value of this column, such as the corpus, the same weight
    #[arg(long, value_name = "COLUMN")]
    balance: Option<String>,
    /// Also cross-validate, in this many folds
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// Cross-validate with each value of --group left out in turn, and hold out no other rows
    #[arg(long, requires = "group", conflicts_with_all = ["folds", "test_share"])]
    leave_one_out: bool,
}

impl Train {
    pub(super) fn run(self) -> Result<Outcome> {
        let folder = Folder::claim(&self.output, &self.input.files)?;
        if self.label_free.label_free {
            let (ensemble, _) = self.label_free.fit(&self.input, false)?;
            folder.save(&ensemble, Vec::new())?;
            return Ok(Outcome::Complete);
        }
        ensure!(
            self.label_free.prior.is_none(),
            "training takes --prior only with --label-free; give a learned ensemble its prior in \
             `ensemble predict`"
        );
        let mut settings = self.learning.fill(self.protocol.into_settings());
        settings.features = self.input.features();
        let scores = self.input.read_with(settings.columns(), true)?;
        let training =
            train(&scores, &settings)?.with_provenance(provenance(arguments(), &self.input.files)?);
        folder.save_training(&training, &scores, None)?;
        super::show(training)?;
        Ok(Outcome::Complete)
    }
}

impl Learning {
    fn fill(self, mut settings: TrainSettings) -> TrainSettings {
        settings.epochs = self.epochs;
        settings.learning_rate = self.learning_rate;
        settings.patience = self.patience;
        settings.batch_size = self.batch_size;
        settings.test_share = self.test_share;
        settings.validation_share = self.validation_share;
        settings.group = self.group;
        settings.balance = self.balance;
        settings.folds = self.folds;
        settings.leave_one_out = self.leave_one_out;
        settings
    }
}
