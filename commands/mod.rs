//! The three commands. Each parses its flags, calls the library and prints.

pub mod agents;
mod completions;
pub mod ensemble;
#[cfg(test)]
mod examples;
mod input;
mod model_flags;
pub mod newsjury;
mod progress;
mod server_flags;
mod terminal;

pub use terminal::{Outcome, exit_status, run};
