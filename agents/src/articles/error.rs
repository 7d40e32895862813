//! Why input was refused.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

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

    /// A library's refusal. Its words may quote the file at any length.
    pub(super) fn damaged(what: &str, cause: impl Display) -> Self {
        let cause: String =
            cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
        Self(format!("this {what} is damaged, cut short or of a rare kind ({cause})"))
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

/// The libraries for binary formats panic on some damaged files.
pub(super) fn without_panic<T>(what: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(ReadError::damaged(what, "its parser gave up")))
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
