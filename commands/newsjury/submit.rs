//! `newsjury submit`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use newsjury_sources::output::write_output;

use crate::commands::Outcome;
use crate::commands::input::InputArgs;
use crate::commands::progress::Bar;
use crate::newsroom::forms::submission::{self, PANELS, SUBTASK_COLUMN};

/// Answer a test table of authorship and topic rows, as subtaskID,datapointID,answer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury submit test.csv -o output.csv
  newsjury submit test.csv --authorship run -o output.csv")]
pub(super) struct Args {
    /// The answers; - is stdout
    #[arg(short, long, value_name = "FILE", default_value = "output.csv")]
    output: PathBuf,
    /// Your own ensemble for subtask 1, from `ensemble train` [default: the shipped one]
    #[arg(long, value_name = "DIR")]
    authorship: Option<PathBuf>,
    /// Your own ensemble for subtask 2 [default: the shipped one]
    #[arg(long, value_name = "DIR")]
    topic: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let plan = |subtask, ensemble| {
        submission::plan(subtask, ensemble)
            .with_context(|| format!("cannot use --{}", PANELS[subtask]))
    };
    let plans = [plan(0, args.authorship)?, plan(1, args.topic)?];
    let inputs = [args.input.paths(), plans[0].paths(), plans[1].paths()].concat();
    let input = args.input.open(&[], &[SUBTASK_COLUMN.to_owned()])?;
    let rows = input.articles().collect::<Result<Vec<_>, _>>()?;
    let failures = write_output(&args.output, &["csv"], &inputs, |file| -> Result<_> {
        Ok(submission::write(file, plans, &rows, &Bar::new(rows.len()).advance())?)
    })?;
    tracing::info!("Answered {} of {} rows.", rows.len() - failures, rows.len());
    Ok(Outcome::with_failures(failures))
}
