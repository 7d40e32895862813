//! The `ensemble` command.

fn main() -> std::process::ExitCode {
    newsjury::commands::run(newsjury::commands::ensemble::main)
}
