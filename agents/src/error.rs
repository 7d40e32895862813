//! What can go wrong: with a whole run, or with one article.

use std::path::PathBuf;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault that stops a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Panel(String),
    #[error("{0}")]
    Probes(String),
    #[error("{0}")]
    Engine(String),
    #[error("{0}")]
    Remote(String),
    #[error(
        "cannot use the cache of readings {}: {reason}. If its disk is full, make room. If it \
         is damaged, delete it; NEWSJURY_CACHE names another folder for it",
        path.display()
    )]
    Cache { path: PathBuf, reason: String },
}

/// Why one article has no scores. The rest of the run goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unscored {
    #[error("the text is empty")]
    Empty,
    #[error("the text holds no words, once links, credits and tags are left out")]
    NoWords,
    #[error("the model's answer to {0} is not a score")]
    OffList(String),
    #[error("the model's arithmetic overflowed")]
    NotFinite,
    #[error("the model gave no usable answer: {0}")]
    Unanswered(String),
    #[error("the model cannot be asked this: {0}")]
    Unaskable(String),
}
