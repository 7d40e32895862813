//! `newsjury accounts`.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use console::Term;

use crate::commands::Outcome;
use crate::desk::{Account, Accounts, Role, Store, Token};
use crate::newsroom::printable::printable;

/// Manage who may use a shared desk. A running desk follows at once
#[derive(clap::Args)]
#[command(after_help = "Examples:
  newsjury accounts add ada --role editor
  newsjury accounts token ada --for night-script")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    /// The desk's database [default: newsjury/desk.sqlite in your data folder]
    #[arg(long, value_name = "FILE", global = true)]
    database: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make an account. It asks for the password, or reads a line from a pipe
    #[command(after_help = "Example:\n  newsjury accounts add ben --role reviewer")]
    Add {
        /// What the person signs in with, and what their marks show
        name: String,
        /// What they may do
        #[arg(long, ignore_case = true, default_value = "reviewer")]
        role: Role,
    },
    /// Change an account's role or password
    #[command(after_help = "Example:\n  newsjury accounts set ben --password")]
    #[command(group(clap::ArgGroup::new("change").required(true).multiple(true)))]
    Set {
        /// The account
        name: String,
        /// What it may do from now on
        #[arg(long, ignore_case = true, group = "change")]
        role: Option<Role>,
        /// Ask for a new password, and sign the account out of every browser
        #[arg(long, group = "change")]
        password: bool,
    },
    /// Remove an account and its tokens. Its marks stay
    #[command(after_help = "Example:\n  newsjury accounts remove ben")]
    Remove {
        /// The account
        name: String,
    },
    /// Print the accounts and their tokens
    #[command(after_help = "Example:\n  newsjury accounts list")]
    List,
    /// Print a new token, with which a program acts as the account. It is shown only this once
    #[command(after_help = "Example:\n  newsjury accounts token ada --for night-script")]
    Token {
        /// The account
        name: String,
        /// What it is for, as `list` is to show it
        #[arg(long = "for", value_name = "WORDS", default_value = "a program")]
        purpose: String,
    },
    /// Revoke a token
    #[command(after_help = "Example:\n  newsjury accounts revoke 3")]
    Revoke {
        /// The token's number, as `list` shows it
        number: i64,
    },
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let path = Store::path(args.database)?;
    ensure!(
        path.exists() || matches!(args.command, Command::Add { .. }),
        "there is no desk at {}; `newsjury accounts add` starts one",
        path.display()
    );
    let database = Store::open(&path)?;
    let accounts = Accounts(&database);
    match args.command {
        Command::Add { name, role } => {
            accounts.add(&name, role, password)?;
            tracing::info!(
                "{} has the role {} in {}.",
                printable(&name),
                role.name(),
                path.display()
            );
        }
        Command::Set { name, role, password: is_new } => {
            is_new.then(|| accounts.set_password(&name, password)).transpose()?;
            role.map(|role| accounts.set_role(&name, role)).transpose()?;
        }
        Command::Remove { name } => accounts.remove(&name)?,
        Command::List => list(&accounts)?,
        Command::Token { name, purpose } => {
            writeln!(stdout(), "{}", accounts.issue_token(&name, Some(&purpose))?)?;
        }
        Command::Revoke { number } => accounts.revoke(number)?,
    }
    Ok(Outcome::Complete)
}

/// It is never a flag, which other users of the machine could read.
fn password() -> Result<String> {
    if !stdin().is_terminal() {
        return Ok(stdin().lines().next().context("pipe the password in as one line")??);
    }
    let ask =
        |prompt| Term::stderr().write_str(prompt).and_then(|()| Term::stderr().read_secure_line());
    let typed = ask("Password: ")?;
    ensure!(typed == ask("Once more: ")?, "the two passwords differ");
    Ok(typed)
}

fn list(accounts: &Accounts) -> Result<()> {
    let (tokens, mut out) = (accounts.tokens()?, stdout().lock());
    for Account { name, role } in accounts.all()? {
        writeln!(out, "{name} ({})", role.name())?;
        for Token { id, purpose, made_at, .. } in tokens.iter().filter(|it| it.account == name) {
            writeln!(out, "  token {id}, for {}, made {made_at}", printable(purpose))?;
        }
    }
    Ok(())
}
