//! The `newsjury` command.

mod audit;

use clap::Parser;

use crate::Outcome;

/// Tells how far a news text reads like unreliable news, and why
#[derive(Parser)]
#[command(name = "newsjury", version, after_help = "Example:\n  newsjury audit corpus.csv")]
enum Command {
    Audit(audit::Args),
}

pub fn main() -> anyhow::Result<Outcome> {
    match Command::parse() {
        Command::Audit(args) => audit::run(args),
    }
}
