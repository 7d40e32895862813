//! How the running command was started: as a program of its own, or inside a host such as Python.

use std::ffi::OsString;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, io};

struct Hosted {
    program: OsString,
    /// Those that make the program run the command.
    first_arguments: Vec<OsString>,
    arguments: Vec<OsString>,
}

static HOSTED: OnceLock<Hosted> = OnceLock::new();

/// For a host, before it runs a command. `arguments` start with the command's name.
pub fn host(program: OsString, first_arguments: Vec<OsString>, arguments: Vec<OsString>) {
    HOSTED.get_or_init(|| Hosted { program, first_arguments, arguments });
}

/// The command's name, and then its arguments.
pub fn arguments() -> Vec<OsString> {
    HOSTED.get().map_or_else(|| env::args_os().collect(), |it| it.arguments.clone())
}

/// Starts the same command again, as yet without arguments.
pub fn again() -> io::Result<Command> {
    let Some(hosted) = HOSTED.get() else { return env::current_exe().map(Command::new) };
    let mut command = Command::new(&hosted.program);
    command.args(&hosted.first_arguments);
    Ok(command)
}
