//! The `newsjury` command.

pub mod audit;

use crate::Outcome;

pub fn main() -> anyhow::Result<Outcome> {
    Ok(Outcome::Complete)
}
