//! The `agents` command.

fn main() -> std::process::ExitCode {
    newsjury::run(newsjury::agents::main)
}
