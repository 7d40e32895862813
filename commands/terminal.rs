//! How every command talks: results on stdout, notices on stderr, and the exit status.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use tracing_subscriber::prelude::*;

use crate::notices::notices_to;

const NO_ROOM: [ErrorKind; 3] =
    [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];

/// How a command that ran to its end went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit 0.
    Complete,
    /// Exit 1: some rows could not be scored.
    Partial,
}

impl Outcome {
    pub(crate) fn with_failures(failures: usize) -> Self {
        if failures == 0 { Self::Complete } else { Self::Partial }
    }
}

/// Runs a command as a program's `main`.
pub fn run(command: fn() -> anyhow::Result<Outcome>) -> ExitCode {
    exit_status(command).into()
}

/// Runs a command, once in a process. An error means that nothing was done: exit 2.
pub fn exit_status(command: fn() -> anyhow::Result<Outcome>) -> u8 {
    notices_to(io::stderr).init();
    match command() {
        Ok(Outcome::Complete) => 0,
        Ok(Outcome::Partial) => 1,
        Err(error) if is_caused_by(&error, &[ErrorKind::BrokenPipe]) => 0,
        Err(error) => {
            let is_full = is_caused_by(&error, &NO_ROOM);
            let remedy = if is_full { "; make room, then run the command again" } else { "" };
            let _ = writeln!(io::stderr(), "error: {error:#}{remedy}");
            2
        }
    }
}

fn is_caused_by(error: &anyhow::Error, kinds: &[ErrorKind]) -> bool {
    error.chain().any(|cause| {
        let written = match cause.downcast_ref() {
            Some(crate::Error::Output(error)) => Some(error),
            _ => cause.downcast_ref::<io::Error>(),
        };
        written.is_some_and(|error| kinds.contains(&error.kind()))
    })
}
