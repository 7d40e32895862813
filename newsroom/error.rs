//! What stops a run. An article that cannot be judged does not: its finding says why.

use std::io;
use std::path::PathBuf;

use newsjury_agents::articles::ReadError;
use newsjury_agents::cues::WordListError;
use newsjury_agents::models::ModelError;

use super::database::DatabaseError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings do not go together, or name something that is not there.
    #[error("{0}")]
    Config(String),
    /// The model's answers mean nothing.
    #[error("{0}")]
    Trial(String),
    /// The rows or their labels do not suit the task.
    #[error("{0}")]
    Rows(String),
    #[error("cannot read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    #[error("cannot use {}", .0.display())]
    Use(PathBuf, #[source] newsjury_agents::Error),
    #[error("cannot write in {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
    #[error("cannot use the archive {}", .0.display())]
    Archive(PathBuf, #[source] DatabaseError),
    #[error(transparent)]
    Input(#[from] ReadError),
    #[error(transparent)]
    Output(#[from] io::Error),
    #[error(transparent)]
    WordList(#[from] WordListError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Agents(#[from] newsjury_agents::Error),
    #[error(transparent)]
    Ensemble(#[from] newsjury_ensemble::Error),
}

impl From<csv::Error> for Error {
    /// The kind is kept, since a closed pipe and a full disk are told by it.
    fn from(error: csv::Error) -> Self {
        match error.kind() {
            csv::ErrorKind::Io(cause) => Self::Output(io::Error::new(cause.kind(), error)),
            _ => Self::Output(error.into()),
        }
    }
}

/// Returns an error of this kind, with a formatted message, unless the condition holds.
macro_rules! require {
    ($holds:expr, $kind:ident, $($message:tt)+) => {
        if !$holds {
            return Err($crate::newsroom::error::Error::$kind(format!($($message)+)));
        }
    };
}
pub(crate) use require;
