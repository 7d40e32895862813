//! What can go wrong. Each message names the cause and, where there is one, the remedy.

use std::io;
use std::path::PathBuf;

use newsjury_sources::scores::TableError;

/// Why scores could not be read, learned from or judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    /// A scores file is malformed, or lacks what was asked of it.
    #[error("{0}")]
    Scores(String),
    /// Scores were made by another model, panel, readout or probes.
    #[error("{0}")]
    Mismatch(String),
    /// Nothing can be fitted to these rows with these settings.
    #[error("{0}")]
    Fit(String),
    /// A saved ensemble is missing, damaged or from a newer release.
    #[error("{0}")]
    Saved(String),
    /// One row cannot be given a verdict.
    #[error("{0}")]
    Unscored(String),
    /// A plot could not be drawn.
    #[error("cannot draw a plot: {0}")]
    Plot(String),
}

impl From<TableError> for Error {
    fn from(error: TableError) -> Self {
        match error {
            TableError::Read(path, cause) => Self::Read(path, cause),
            TableError::Malformed(problem) => Self::Scores(problem),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Returns the given kind of error, with a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$kind(format!($($message)+)));
        }
    }};
}
pub(crate) use require;
