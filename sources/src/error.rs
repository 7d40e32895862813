//! Why input was refused.

use std::cell::Cell;
use std::fmt::Display;
use std::io;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use newsjury_text::first_characters;

use crate::choices::Choices;

/// A refusal, with the file, the line where there is one, and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    message: String,
    cause: Cause,
    choices: Box<Choices>,
}

#[derive(Debug, PartialEq)]
enum Cause {
    Fault,
    NoArticles,
    OtherKind,
}

pub(crate) type Result<T> = std::result::Result<T, ReadError>;

impl ReadError {
    pub(crate) fn new(problem: impl Display) -> Self {
        Self { message: problem.to_string(), cause: Cause::Fault, choices: Box::default() }
    }

    pub(crate) fn no_articles() -> Self {
        Self { cause: Cause::NoArticles, ..Self::new("there are no articles to read") }
    }

    /// The sheets and columns that another try could name.
    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    /// Whether the input was sound and held no articles.
    pub fn is_empty(&self) -> bool {
        self.cause == Cause::NoArticles
    }

    pub(crate) fn offering(mut self, fill: impl FnOnce(&mut Choices)) -> Self {
        fill(&mut self.choices);
        self
    }

    pub(crate) fn at(line: usize, problem: impl Display) -> Self {
        Self::new(format!("line {line}: {problem}"))
    }

    /// A library's refusal. Its words may quote the file at any length.
    pub(crate) fn damaged(what: &str, cause: impl Display) -> Self {
        let cause: String =
            cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
        Self::new(format!(
            "this {what} is damaged, cut short or of a rare kind ({cause}); copy or save it again"
        ))
    }

    pub(crate) fn in_file(self, name: &str) -> Self {
        self.within(name)
    }

    pub(crate) fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {self}"), ..self }
    }

    /// Says that the file is sound and holds no articles, so that a folder can do without it.
    pub(crate) fn of_other_kind(self) -> Self {
        Self { cause: Cause::OtherKind, ..self }
    }

    pub(crate) fn is_of_other_kind(&self) -> bool {
        self.cause == Cause::OtherKind
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::new(format!("cannot be read: {error}"))
    }
}

thread_local! {
    static EXPECTS_PANIC: Cell<bool> = const { Cell::new(false) };
    /// The place of one that was expected, for the fuzzer.
    #[cfg(test)]
    pub(crate) static FIRST_PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// The libraries for binary formats panic on some damaged files. Any other panic still reaches the
/// hook that was there before.
pub(crate) fn without_panic<T>(what: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    static HUSHED: Once = Once::new();
    HUSHED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            #[cfg(test)]
            FIRST_PANIC.set(FIRST_PANIC.take().or(panic.location().map(ToString::to_string)));
            if !EXPECTS_PANIC.get() {
                earlier(panic);
            }
        }));
    });
    let outer = EXPECTS_PANIC.replace(true);
    let result = catch_unwind(AssertUnwindSafe(read));
    EXPECTS_PANIC.set(outer);
    result.unwrap_or_else(|_| Err(ReadError::damaged(what, "its parser gave up")))
}

/// The first few of users' values for a message, quoted so that control characters are not obeyed.
pub fn listed(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 20;
    let mut values = values.into_iter();
    let mut shown: Vec<_> = values.by_ref().take(SHOWN).map(|it| quoted(it.as_ref())).collect();
    shown.extend(values.next().map(|_| "...".to_owned()));
    shown.join(", ")
}

/// The start of a user's value for a message.
pub(crate) fn quoted(value: &str) -> String {
    let start = first_characters(value, 60);
    format!("{start:?}{}", if start.len() < value.len() { "..." } else { "" })
}
