//! `newsjury study`.

use std::path::PathBuf;

use anyhow::Result;
use newsjury_ensemble::FeatureSet;

use crate::commands::Outcome;
use crate::commands::ensemble::options::{Features, Protocol};
use crate::commands::ensemble::show;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::ScorerArgs;
use crate::commands::progress::Bar;
use crate::invocation::arguments;
use crate::newsroom::run_folder::{Folder, provenance};
use crate::newsroom::study::{Scoring, Study, kept_columns};

/// Measure the method on labelled corpora, each left out in turn, beside baselines
///
/// The probes, the ensemble and every baseline are fitted anew without each file, and without the
/// repeats of its stories. A single corpus is divided into 5 folds. With --probes or another
/// --readout, the agents stay as they are.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury study corpora/*.csv -o study
  newsjury study corpus.csv --group year --keep outlet,topic -o study
  newsjury study corpus.csv --group outlet --folds 10 -o study")]
pub(super) struct Args {
    /// The folder for the report, its tables and plots, and an ensemble and probes of all rows
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Leave out each value of this column, such as the outlet, topic or year [default: each file]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Make this many folds instead, of whole groups if there is a --group
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// A column by which to break down the errors; may be repeated
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    keep: Vec<String>,
    /// What the ensemble reads [default: agents]
    #[arg(long, value_name = "SET")]
    features: Option<Features>,
    /// The share of a fold's other rows that stops training, calibrates and sets the threshold
    #[arg(long, value_name = "SHARE", default_value_t = VALIDATION_SHARE)]
    validation_share: f64,
    /// A contrast set, which tells the agents apart [default: the built-in panel's, if its agents are the same]
    #[arg(long, value_name = "FILE")]
    contrast: Option<PathBuf>,
    /// Fit the probes without one, which saves reading it
    #[arg(long, conflicts_with = "contrast")]
    no_contrast: bool,
    #[command(flatten)]
    protocol: Protocol,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: ScorerArgs,
}

/// The probes and TF-IDF learn from these rows too, and a threshold needs more than 49 weights do.
const VALIDATION_SHARE: f64 = 0.5;

pub(super) fn run(args: Args) -> Result<Outcome> {
    let mut settings = args.protocol.into_settings();
    (settings.group, settings.folds) = (args.group, args.folds);
    settings.validation_share = args.validation_share;
    settings.features = args.features.map(FeatureSet::from);

    let (plan, files) = (args.scorer.plan()?, args.input.paths());
    let inputs = [files.clone(), plan.paths(), Vec::from_iter(args.contrast.clone())].concat();
    let folder = Folder::claim(&args.output, &inputs)?;
    let columns = kept_columns(&args.keep, &settings);
    let input = args.input.open(plan.panel.labels(), &columns)?;
    let provenance = provenance(arguments(), &files)?;
    let mut study = Study::new(plan, (input.len(), input.articles()), columns, settings)?;
    if !args.no_contrast {
        study.add_contrast(args.contrast.as_deref())?;
    }
    let Scoring { scores, probes, failures } = {
        let bar = Bar::new(study.texts());
        study.score(&folder.probes()?, &bar.advance())?
    };
    let training = study.measure(&scores)?.with_provenance(provenance);
    folder.save_training(&training, &scores, probes)?;
    show(training)?;
    Ok(Outcome::with_failures(failures))
}
