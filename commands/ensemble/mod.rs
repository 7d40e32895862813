//! The `ensemble` command.

use crate::Outcome;

pub fn main() -> anyhow::Result<Outcome> {
    Ok(Outcome::Complete)
}
