//! Why input was refused.

use std::fmt::Display;
use std::io;

/// A refusal, with the file, the line where there is one, and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(String);

pub(super) type Result<T> = std::result::Result<T, ReadError>;

impl ReadError {
    pub(super) fn new(problem: impl Display) -> Self {
        Self(problem.to_string())
    }

    pub(super) fn at(line: usize, problem: impl Display) -> Self {
        Self(format!("line {line}: {problem}"))
    }

    pub(super) fn in_file(self, name: &str) -> Self {
        Self(format!("{name}: {self}"))
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self(format!("cannot be read: {error}"))
    }
}

/// The first few of users' values for a message, quoted so that control characters are not obeyed.
pub(crate) fn listed(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 20;
    let mut values = values.into_iter();
    let mut shown: Vec<_> = values.by_ref().take(SHOWN).map(|it| quoted(it.as_ref())).collect();
    shown.extend(values.next().map(|_| "...".to_owned()));
    shown.join(", ")
}

/// The start of a user's value for a message.
pub(super) fn quoted(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}
