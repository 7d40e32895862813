//! The `completions` subcommand, which all three commands have.

use std::io::{Write, stdout};

use anyhow::Result;
use clap_complete::Shell;

use crate::commands::Outcome;

/// Print the script with which a shell completes this command's subcommands and flags
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that is to read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn examples(name: &str) -> String {
    format!(
        "Examples:
  {name} completions bash > ~/.local/share/bash-completion/completions/{name}
  {name} completions zsh > ~/.zfunc/_{name}
  {name} completions fish > ~/.config/fish/completions/{name}.fish"
    )
}

pub(crate) fn run(args: Args, mut command: clap::Command) -> Result<Outcome> {
    // The generator panics where a write fails, as on a closed pipe, so it writes to memory.
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(args.shell, &mut command, name, &mut script);
    stdout().lock().write_all(&script)?;
    Ok(Outcome::Complete)
}
