//! The `ensemble` command: from scores to verdicts, with labels or without.

mod apply;
pub(crate) mod options;
mod train;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::commands::{Outcome, completions};
use crate::newsroom::printable::printable;

/// Turns the scores of `agents extract` into verdicts
#[derive(Parser)]
#[command(name = "ensemble", version, after_help = EXAMPLES)]
enum Command {
    Train(train::Train),
    Predict(apply::Predict),
    Evaluate(apply::Evaluate),
    #[command(after_help = completions::examples("ensemble"))]
    Completions(completions::Args),
}

const EXAMPLES: &str = "Examples:
  ensemble train scores.csv -o run
  ensemble predict new-scores.csv --ensemble run -o verdicts.csv
  ensemble predict scores.csv --label-free --prior 0.3 -o verdicts.csv";

pub(crate) fn definition() -> clap::Command {
    Command::command()
}

pub fn main() -> Result<Outcome> {
    match Command::parse_from(crate::invocation::arguments()) {
        Command::Train(command) => command.run(),
        Command::Predict(command) => command.run(),
        Command::Evaluate(command) => command.run(),
        Command::Completions(args) => completions::run(args, definition()),
    }
}

/// Prints results, in which names of labels and columns are users' text.
pub(crate) fn show(results: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    for line in results.to_string().lines() {
        writeln!(stdout, "{}", printable(line))?;
    }
    Ok(())
}
