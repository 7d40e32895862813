//! The `newsjury` command.

fn main() -> std::process::ExitCode {
    newsjury::commands::run(newsjury::commands::newsjury::main)
}
