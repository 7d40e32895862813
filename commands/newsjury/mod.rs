//! The `newsjury` command.

mod audit;
mod check;
mod claims;
mod submit;
mod triage;

use clap::Parser;

use crate::Outcome;

/// Tells how far a news text reads like unreliable news, and why
#[derive(Parser)]
#[command(name = "newsjury", version, after_help = "Example:\n  newsjury check article.txt")]
enum Command {
    Check(Box<check::Args>),
    Claims(Box<claims::Args>),
    Triage(Box<triage::Args>),
    Submit(Box<submit::Args>),
    Audit(Box<audit::Args>),
}

pub fn main() -> anyhow::Result<Outcome> {
    match Command::parse() {
        Command::Check(args) => check::run(*args),
        Command::Claims(args) => claims::run(*args),
        Command::Triage(args) => triage::run(*args),
        Command::Submit(args) => submit::run(*args),
        Command::Audit(args) => audit::run(*args),
    }
}
