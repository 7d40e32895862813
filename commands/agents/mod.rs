//! The `agents` command.

mod bench;
mod compare;
mod extract;
mod fit;
mod pull;
mod show;

use clap::{CommandFactory, Parser};

use crate::commands::{Outcome, completions};

/// Scores articles with a panel of agents on a local language model
#[derive(Parser)]
#[command(name = "agents", version)]
#[command(after_help = "Example:\n  agents extract --real True.csv --fake Fake.csv -o scores.csv")]
enum Command {
    Extract(extract::Args),
    Fit(fit::Args),
    Compare(compare::Args),
    Show(show::Args),
    Pull(pull::Args),
    Bench(bench::Args),
    #[command(after_help = completions::examples("agents"))]
    Completions(completions::Args),
}

pub(crate) fn definition() -> clap::Command {
    Command::command()
}

pub fn main() -> anyhow::Result<Outcome> {
    match Command::parse_from(crate::invocation::arguments()) {
        Command::Extract(args) => extract::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Show(args) => show::run(args),
        Command::Pull(args) => pull::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Completions(args) => completions::run(args, definition()),
    }
}
