//! The `newsjury` command.

fn main() -> std::process::ExitCode {
    newsjury::run(newsjury::newsjury::main)
}
