//! The `ensemble` command.

fn main() -> std::process::ExitCode {
    newsjury::run(newsjury::ensemble::main)
}
