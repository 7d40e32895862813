//! What can go wrong with a model at work: in a whole run, or with one text.

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault that stops a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Of a model in this process.
    #[error("{0}")]
    Engine(String),
    /// Of a server.
    #[error("{0}")]
    Remote(String),
    /// Of the caller's [`Store`](crate::Store).
    #[error(transparent)]
    Store(Box<dyn std::error::Error + Send + Sync>),
}

/// Why one article has no scores. The rest of the run goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unscored {
    #[error("the text is empty")]
    Empty,
    #[error("the text holds no words, once links, credits and tags are left out")]
    NoWords,
    /// The reader's own reason for a row that has no text.
    #[error("{0}")]
    Unread(String),
    #[error("the model's answer to {0} is not a score")]
    OffList(String),
    #[error("the model's arithmetic overflowed")]
    NotFinite,
    #[error("the model gave no usable answer: {0}")]
    Unanswered(String),
    #[error("the model cannot be asked this: {0}")]
    Unaskable(String),
}
