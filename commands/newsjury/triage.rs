//! `newsjury triage`.

use std::path::PathBuf;

use anyhow::Result;
use newsjury_sources::output::write_output;

use crate::Newsroom;
use crate::commands::Outcome;
use crate::commands::ensemble::options::Features;
use crate::commands::input::InputArgs;
use crate::commands::model_flags::NewsroomArgs;
use crate::commands::progress::Bar;
use crate::newsroom::room::parse_share;
use crate::triage::{self, Options, Row, Veracity};

/// Give every article six fields, with no labels: veracity, type, target, confidence, harm and
/// whether it needs a fact-check
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury triage queue.csv -o triage.csv
  newsjury triage queue.csv --prior 0.3 --readout cues --long -o submission.csv")]
pub(super) struct Args {
    /// The table; - is stdout
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write RowId,Prediction, six rows to an article
    #[arg(long)]
    long: bool,
    /// Rank the rows against each other, and call this share of them fake [default: each row is
    /// judged alone]
    #[arg(long, value_name = "P", conflicts_with = "ensemble", value_parser = parse_share)]
    prior: Option<f64>,
    /// What is summed for that ranking [default: agents for English, signs for other languages]
    #[arg(long, value_name = "SET", requires = "prior")]
    features: Option<Features>,
    /// Who chooses type, target and harm [default: the model if its answers are read, else the rules]
    #[arg(long, value_name = "WHO", ignore_case = true)]
    fields: Option<Who>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    scorer: NewsroomArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Who {
    /// The rules on the cues, and the satire agent where the model has one
    Rules,
    /// A generating model, from a few-shot prompt
    Model,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = args.scorer.plan()?;
    let input = args.input.open(&[], plan.needed_column().as_slice())?;
    let inputs = [args.input.paths(), plan.paths()].concat();
    let options = Options {
        prior: args.prior,
        features: args.features.map(Into::into),
        by_model: args.fields.map(|who| who == Who::Model),
    };
    let rows = write_output(&args.output, &["csv"], &inputs, |file| -> Result<_> {
        let bar = Bar::new(input.len());
        let pass = || {
            bar.0.reset();
            input.articles()
        };
        let rows = triage::triage(&mut Newsroom::planned(plan)?, options, pass, &bar.advance())?;
        if args.long { triage::write_long(file, &rows) } else { triage::write_wide(file, &rows) }?;
        Ok(rows)
    })?;
    Ok(Outcome::with_failures(report(&rows)))
}

/// Gives the number of rows that could not be scored.
fn report(rows: &[Row]) -> usize {
    let count = |is_fake| rows.iter().filter(|row| row.veracity.is_fake() == is_fake).count();
    let [unreliable, reliable, neither] = [Some(true), Some(false), None].map(count);
    tracing::info!(
        "Of {} rows, {unreliable} read as unreliable and {reliable} as reliable, and of {neither} we \
         cannot tell.",
        rows.len()
    );
    let refuted = rows.iter().filter(|row| row.is_refuted()).count();
    if refuted > 0 {
        tracing::info!("Counted as unreliable for asserting a refuted claim: {refuted}.");
    }
    let failed: Vec<_> =
        rows.iter().filter(|it| matches!(it.veracity, Veracity::Failed(_))).collect();
    if let Some(first) = failed.first() {
        let (count, [_, error]) = (failed.len(), first.remarks());
        tracing::warn!("{count} rows could not be scored; the first is id {:?}: {error}", first.id);
    }
    failed.len()
}
