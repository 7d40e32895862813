//! The `newsjury` command.

mod accounts;
mod archive;
mod audit;
mod check;
mod claims;
mod serve;
mod study;
mod submit;
mod triage;

use clap::{CommandFactory, Parser};

use crate::commands::{Outcome, completions};

/// Tells how far a news text reads like unreliable news, and why
#[derive(Parser)]
#[command(name = "newsjury", version, after_help = "Example:\n  newsjury check article.txt")]
enum Command {
    Check(Box<check::Args>),
    Claims(Box<claims::Args>),
    Archive(Box<archive::Args>),
    Serve(Box<serve::Args>),
    Accounts(accounts::Args),
    Triage(Box<triage::Args>),
    Submit(Box<submit::Args>),
    Audit(Box<audit::Args>),
    Study(Box<study::Args>),
    #[command(after_help = completions::examples("newsjury"))]
    Completions(completions::Args),
}

pub(crate) fn definition() -> clap::Command {
    Command::command()
}

pub fn main() -> anyhow::Result<Outcome> {
    match Command::parse_from(crate::invocation::arguments()) {
        Command::Check(args) => check::run(*args),
        Command::Claims(args) => claims::run(*args),
        Command::Archive(args) => archive::run(*args),
        Command::Serve(args) => serve::run(*args),
        Command::Accounts(args) => accounts::run(args),
        Command::Triage(args) => triage::run(*args),
        Command::Submit(args) => submit::run(*args),
        Command::Audit(args) => audit::run(*args),
        Command::Study(args) => study::run(*args),
        Command::Completions(args) => completions::run(args, definition()),
    }
}
