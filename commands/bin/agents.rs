//! The `agents` command.

fn main() -> std::process::ExitCode {
    newsjury::commands::run(newsjury::commands::agents::main)
}
