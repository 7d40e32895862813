//! What the three binaries share. This is no public API: programs use the two libraries.
#![doc(hidden)]

pub mod agents;
mod checker;
mod checkthat;
mod claims;
mod completions;
mod desk;
pub mod ensemble;
#[cfg(test)]
mod examples;
mod input;
pub mod newsjury;
mod newsroom;
mod output;
mod progress;
mod scorer;
mod scores_file;
mod shard;
mod shipped;
mod span;
mod terminal;
mod wording;

pub use terminal::{Outcome, run};
